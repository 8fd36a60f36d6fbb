//! A datum as JSON.

use std::fmt::Write;

use avro_model::{Graph, Json, Logical, Node, NodeId, quote};

use super::walk::{Build, Scalar, walk};
use crate::codec::Body;
use crate::datum::FIRST_CAPACITY;
use crate::logical::unscaled::{Unscaled, self_scaled};
use crate::{Error, Limits, Result, Schema};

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
    walk::<ToJson<true>>(schema.graph(), schema.root(), Body::datum(datum), limits)
}

/// A datum as a schema spells a default.
pub(crate) fn default_json(graph: &Graph, ty: NodeId, datum: &[u8]) -> Result<Json> {
    let text = walk::<ToJson<false>>(graph, ty, Body::datum(datum), &Limits::new())?;
    Json::parse(&text).map_err(Error::value)
}

/// The text so far. A comma follows each value, and is taken back where nothing comes after it.
pub(crate) struct ToJson<const LOGICAL: bool>(String);

impl<const LOGICAL: bool> ToJson<LOGICAL> {
    #[inline(always)]
    fn close(&mut self, ending: &str) {
        if self.0.ends_with(',') {
            self.0.pop();
        }
        self.0.push_str(ending);
    }
}

impl<const LOGICAL: bool> Build for ToJson<LOGICAL> {
    type Value = ();
    type Key = ();
    type Output = String;

    fn new() -> Self {
        Self(String::with_capacity(FIRST_CAPACITY))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, node: &Node, scalar: Scalar<'_>) -> Result<()> {
        let out = &mut self.0;
        match scalar {
            Scalar::Null => out.push_str("null"),
            Scalar::Boolean(value) => out.push_str(if value { "true" } else { "false" }),
            Scalar::Int(value) => integer(out, value),
            Scalar::Long(value) => integer(out, value),
            Scalar::Float(value) => float(out, value),
            Scalar::Double(value) => float(out, value),
            Scalar::String(text) | Scalar::Symbol(_, text) => string(out, text),
            Scalar::Bytes(content) => bytes(out, content, node.logical.filter(|_| LOGICAL))?,
        }
        out.push(',');
        Ok(())
    }

    fn open_array(&mut self) {
        self.0.push('[');
    }

    fn open_entries(&mut self) {
        self.0.push('{');
    }

    #[inline]
    fn key(&mut self, key: &str) {
        string(&mut self.0, key);
        self.0.push(':');
    }

    fn array(&mut self, _: Vec<()>) {
        self.close("],");
    }

    fn map(&mut self, _: Vec<((), ())>) {
        self.close("},");
    }

    fn record(&mut self, _: Vec<((), ())>) {
        self.close("},");
    }

    fn branch(_: usize, (): ()) {}

    fn finish(mut self, (): ()) -> String {
        self.close("");
        self.0
    }
}

#[inline(never)]
fn string(out: &mut String, text: &str) {
    // Without an early exit, the compiler checks many bytes at once.
    let is_special = |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    if text.bytes().fold(false, |found, byte| found | is_special(byte)) {
        return out.push_str(&quote(text));
    }
    out.push('"');
    out.push_str(text);
    out.push('"');
}

#[inline(never)]
fn integer(out: &mut String, value: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(value));
}

#[inline(never)]
fn float(out: &mut String, value: impl zmij::Float + Into<f64> + Copy) {
    match value.into() {
        wide if wide.is_finite() => out.push_str(zmij::Buffer::new().format_finite(value)),
        f64::INFINITY => string(out, "Infinity"),
        f64::NEG_INFINITY => string(out, "-Infinity"),
        _ => string(out, "NaN"),
    }
}

#[inline(never)]
fn bytes(out: &mut String, bytes: &[u8], logical: Option<Logical>) -> Result<()> {
    match logical {
        Some(Logical::Decimal { scale, .. }) => {
            decimal(out, (Unscaled::from_bytes(bytes)?, scale.cast_signed()))
        }
        Some(Logical::BigDecimal) => decimal(out, self_scaled(bytes)?),
        Some(Logical::Uuid) => uuid(out, bytes),
        _ => string(out, &String::from_iter(bytes.iter().copied().map(char::from))),
    }
    Ok(())
}

fn decimal(out: &mut String, (value, scale): (Unscaled, i32)) {
    let start = out.len();
    match value {
        Unscaled::Small(value) => integer(out, value),
        #[cfg(feature = "decimal")]
        Unscaled::Large(value) => _ = write!(out, "{value}"),
    }
    let first_digit = start + usize::from(out[start..].starts_with('-'));
    match usize::try_from(scale) {
        Ok(0) => {}
        Ok(places @ ..=100) => {
            let missing = (places + 1).saturating_sub(out.len() - first_digit);
            out.insert_str(first_digit, &"0".repeat(missing));
            out.insert(out.len() - places, '.');
        }
        _ => _ = write!(out, "e{}", -i64::from(scale)),
    }
}

fn uuid(out: &mut String, bytes: &[u8]) {
    out.push('"');
    for (index, byte) in bytes.iter().enumerate() {
        _ = write!(out, "{}{byte:02x}", if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" });
    }
    out.push('"');
}
