//! A datum as JSON.

use std::fmt::{Debug, Write};

use avro_model::{Graph, Json, Logical, Node, NodeId};

use super::walk::{Build, Scalar, walk};
use crate::codec::Body;
use crate::logical::unscaled::{Unscaled, self_scaled};
use crate::{Limits, Result, Schema};

/// A datum as plain JSON, for people and for tools such as `jq`.
///
/// A union is its value, a decimal a number, and a UUID its text. Other bytes are a string of the
/// code points 0 to 255, as in Avro's own JSON; times are their wire values; and a float that is not
/// finite is the string `NaN`, `Infinity` or `-Infinity`.
///
/// ```
/// use avro_runtime::{Limits, Schema, to_json};
///
/// let schema = Schema::parse(r#"{"type": "map", "values": ["null", "int"]}"#)?;
/// assert_eq!(to_json(&schema, b"\x02\x02a\x02\x0e\0", &Limits::new())?, r#"{"a":7}"#);
/// # Ok::<(), avro_runtime::Error>(())
/// ```
pub fn to_json(schema: &Schema, datum: &[u8], limits: &Limits) -> Result<String> {
    Ok(walk::<ToJson<true>>(schema.graph(), schema.root(), Body::datum(datum), limits)?.to_string())
}

/// A datum as a schema spells a default.
pub(crate) fn default_json(graph: &Graph, ty: NodeId, datum: &[u8]) -> Result<Json> {
    walk::<ToJson<false>>(graph, ty, Body::datum(datum), &Limits::new())
}

pub(crate) struct ToJson<const LOGICAL: bool>;

impl<const LOGICAL: bool> Build for ToJson<LOGICAL> {
    type Value = Json;
    type Key = String;

    fn scalar(node: &Node, scalar: Scalar<'_>) -> Result<Json> {
        Ok(match scalar {
            Scalar::Null => Json::Null,
            Scalar::Boolean(value) => Json::Bool(value),
            Scalar::Int(value) => Json::number(value),
            Scalar::Long(value) => Json::number(value),
            Scalar::Float(value) => float(value),
            Scalar::Double(value) => float(value),
            Scalar::String(text) | Scalar::Symbol(_, text) => text.into(),
            Scalar::Bytes(bytes) => match node.logical.filter(|_| LOGICAL) {
                Some(Logical::Decimal { scale, .. }) => {
                    decimal((Unscaled::from_bytes(bytes)?, scale.cast_signed()))
                }
                Some(Logical::BigDecimal) => decimal(self_scaled(bytes)?),
                Some(Logical::Uuid) => uuid(bytes),
                _ => Json::String(bytes.iter().copied().map(char::from).collect()),
            },
        })
    }

    fn key(key: &str) -> String {
        key.to_owned()
    }

    fn array(items: Vec<Json>) -> Json {
        Json::Array(items)
    }

    fn map(entries: Vec<(String, Json)>) -> Json {
        Json::Object(entries)
    }

    fn record(fields: Vec<(String, Json)>) -> Json {
        Json::Object(fields)
    }

    fn branch(_: usize, value: Json) -> Json {
        value
    }
}

fn float(value: impl Into<f64> + Debug + Copy) -> Json {
    match value.into() {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        wide if wide.is_nan() => "NaN".into(),
        _ => Json::Number(format!("{value:?}")),
    }
}

fn decimal((value, scale): (Unscaled, i32)) -> Json {
    let text = match value {
        Unscaled::Small(value) => value.to_string(),
        #[cfg(feature = "decimal")]
        Unscaled::Large(value) => value.to_string(),
    };
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    Json::Number(match usize::try_from(scale) {
        Ok(0) => text,
        Ok(places @ ..=100) => {
            let digits = format!("{digits:0>width$}", width = places + 1);
            let (whole, fraction) = digits.split_at(digits.len() - places);
            format!("{sign}{whole}.{fraction}")
        }
        _ => format!("{text}e{}", -i64::from(scale)),
    })
}

fn uuid(bytes: &[u8]) -> Json {
    let mut text = String::new();
    for (index, byte) in bytes.iter().enumerate() {
        let _ =
            write!(text, "{}{byte:02x}", if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" });
    }
    Json::String(text)
}
