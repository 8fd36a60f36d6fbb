//! Each kind of change between a writer's schema and the reader's.

use avro_runtime::Schema;
use serde_json::{Value, json};

use crate::corpus::{Corpus, MESSAGES, Message};
use crate::timing::{race, row, table};
use crate::workloads::{Batch, Cart, Order, Tick, Wide};

/// What has happened to the record since the writer's version.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// Its last field with a default is new.
    Add,
    /// It had a string in the middle.
    Drop,
    /// Its first plain double or long was a float or an int.
    Promote,
    /// Its first field was the last.
    Move,
    /// Its fields were in reverse order.
    Reorder,
}

/// A change that the record has no field for is left out.
pub(crate) fn earlier_schema(current: &Schema, changes: &[Change]) -> Schema {
    let mut schema: Value = serde_json::from_str(current.json()).unwrap();
    // A record that only wraps an array of records changes in its items.
    let items = "/fields/0/type/items/fields";
    let is_wrapper = schema["fields"][1].is_null() && schema.pointer(items).is_some();
    let fields = schema.pointer_mut(if is_wrapper { items } else { "/fields" });
    let fields = fields.and_then(Value::as_array_mut).unwrap();
    for change in changes {
        match change {
            Change::Add => {
                if let Some(at) = fields.iter().rposition(|field| field.get("default").is_some()) {
                    fields.remove(at);
                }
            }
            Change::Drop => {
                fields.insert(fields.len() / 2, json!({ "name": "retired", "type": "string" }))
            }
            Change::Move => fields.rotate_left(1),
            Change::Reorder => fields.reverse(),
            Change::Promote => {
                if let Some(field) = fields
                    .iter_mut()
                    .find(|field| field["type"] == "double" || field["type"] == "long")
                {
                    *field = json!({ "name": field["name"], "type": if field["type"] == "long" { "int" } else { "float" } });
                }
            }
        }
    }
    Schema::parse(&schema.to_string()).unwrap()
}

fn measure<T: Message>(name: &str, count: usize) {
    let same = Corpus::<T>::new(count);
    let cells =
        [Change::Add, Change::Drop, Change::Promote, Change::Move, Change::Reorder].map(|change| {
            let evolved = Corpus::<T>::written_as(earlier_schema(&same.schema, &[change]), count);
            let [ours, fast, unchanged] =
                race([evolved.our_resolve(), evolved.fast_decode(), same.our_decode()]);
            format!("{:.1}x ({:.2})", fast / ours, ours / unchanged)
        });
    row(name, cells);
}

pub(crate) fn run() {
    let title = "Decoding after one change: speed over serde_avro_fast, and our time over same-schema decoding";
    table(
        title,
        &[
            "workload",
            "field added",
            "field dropped",
            "number promoted",
            "field moved",
            "fields reversed",
        ],
    );
    measure::<Order>("order", MESSAGES);
    measure::<Tick>("tick", MESSAGES);
    measure::<Wide>("wide", MESSAGES);
    measure::<Cart>("cart", MESSAGES);
    measure::<Batch>("batch", 1);
}
