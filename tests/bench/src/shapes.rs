//! Shapes beyond the six workloads: real projects' schemas, and large or unusual messages.

use crate::corpus::{Corpus, MESSAGES, Message};
use crate::timing::{row, speedup, table};
use crate::workloads;

#[cfg(schema_sets)]
mod sets {
    pub(super) mod debezium {
        avro_runtime::include_schemas!("debezium");
    }
    pub(super) mod fineract {
        avro_runtime::include_schemas!("fineract");
    }
    pub(super) mod ztf {
        avro_runtime::include_schemas!("fink-ztf-v2");
    }
    pub(super) mod venice {
        avro_runtime::include_schemas!("venice-v2");
    }
}

fn measure<T: Message>(name: &str, count: usize) {
    let corpus = Corpus::<T>::new(count);
    let [encode, fast_encode, decode, fast_decode] = corpus.against_fast();
    row(
        &format!("{name} ({} B)", corpus.mean_bytes()),
        [speedup(encode, fast_encode), speedup(decode, fast_decode)],
    );
}

pub(crate) fn run() {
    table(
        "Other shapes: speed over serde_avro_fast, and our time",
        &["shape", "encode", "decode, owned"],
    );
    #[cfg(schema_sets)]
    {
        measure::<sets::debezium::fullfillment::test1::person::Envelope>(
            "Debezium envelope",
            MESSAGES,
        );
        measure::<sets::ztf::TopLevelRecord>("ZTF alert", MESSAGES / 2);
        measure::<sets::fineract::org::apache::fineract::avro::loan::v1::LoanSchedulePeriodDataV1>(
            "Fineract schedule period",
            MESSAGES,
        );
        measure::<sets::venice::com::linkedin::venice::compute::protocol::request::ComputeRequestV4>(
            "Venice compute request",
            MESSAGES,
        );
    }
    measure::<workloads::Tags>("map of 30 strings", MESSAGES / 2);
    measure::<workloads::Ids>("16 UUIDs", MESSAGES / 2);
    measure::<workloads::Article>("long non-ASCII text", MESSAGES / 2);
    measure::<workloads::Batch>("480,000 records in one message", 1);
}
