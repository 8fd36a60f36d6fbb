//! Shapes beyond the six workloads: real projects' schemas, and large or unusual messages.

use crate::corpus::MESSAGES;
use crate::operations::{self, Times, Workload, borrowed};
use crate::workloads::{Article, ArticleView, Batch, BatchView, Ids, Tags, TagsView};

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

#[cfg(schema_sets)]
fn real_projects() -> Vec<Times> {
    use sets::debezium::fullfillment::test1::person::{Envelope, EnvelopeView};
    use sets::fineract::org::apache::fineract::avro::loan::v1::{
        LoanSchedulePeriodDataV1 as Period, LoanSchedulePeriodDataV1View as PeriodView,
    };
    use sets::venice::com::linkedin::venice::compute::protocol::request::{
        ComputeRequestV4 as Request, ComputeRequestV4View as RequestView,
    };
    use sets::ztf::{TopLevelRecord as Alert, TopLevelRecordView as AlertView};

    vec![
        Workload::<Envelope>::new(MESSAGES).time("Debezium envelope", borrowed!(EnvelopeView)),
        Workload::<Alert>::new(MESSAGES / 2).time("ZTF alert", borrowed!(AlertView)),
        Workload::<Period>::new(MESSAGES).time("Fineract schedule period", borrowed!(PeriodView)),
        Workload::<Request>::new(MESSAGES).time("Venice compute request", borrowed!(RequestView)),
    ]
}

#[cfg(not(schema_sets))]
fn real_projects() -> Vec<Times> {
    Vec::new()
}

pub(crate) fn run() {
    let mut all = real_projects();
    all.extend([
        Workload::<Tags>::new(MESSAGES / 2).time("map of 30 strings", borrowed!(TagsView)),
        Workload::<Ids>::new(MESSAGES / 2).time("16 UUIDs", borrowed!(Ids)),
        Workload::<Article>::new(MESSAGES / 2).time("long non-ASCII text", borrowed!(ArticleView)),
        Workload::<Batch>::new(1).time("batch", borrowed!(BatchView)),
    ]);
    operations::print("Other shapes: speed over serde_avro_fast, and our time", &all);
}
