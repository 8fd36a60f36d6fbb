//! Checks a datum against a schema without building a value.

use avro_model::{Logical, Node, is_uuid};

use super::walk::{Build, Scalar, walk};
use crate::codec::Body;
use crate::logical::unscaled::{Unscaled, self_scaled};
use crate::{Error, Limits, Result, Schema};

/// Checks that `datum` is one valid value of `schema`, down to its UTF-8, its UUIDs and the digits
/// of its decimals. It allocates nothing.
///
/// ```
/// use avro_runtime::{Limits, Schema, validate};
///
/// let schema = Schema::parse(r#"{"type": "array", "items": "boolean"}"#)?;
/// let error = validate(&schema, &[4, 1, 7, 0], &Limits::new()).unwrap_err();
/// assert_eq!(error.to_string(), "a boolean must be 0 or 1, not 7 (in `[1]`, at byte 2)");
/// # Ok::<(), avro_runtime::Error>(())
/// ```
pub fn validate(schema: &Schema, datum: &[u8], limits: &Limits) -> Result<()> {
    walk::<Validate>(schema.graph(), schema.root(), Body::datum(datum), limits)
}

pub(crate) struct Validate;

impl Build for Validate {
    type Value = ();
    type Key = ();
    type Output = ();

    const TAKES_FLOATS: bool = false;

    fn new() -> Self {
        Self
    }

    #[inline(always)]
    fn scalar(&mut self, node: &Node, scalar: Scalar<'_>) -> Result<()> {
        match (node.logical, scalar) {
            (Some(logical @ Logical::Uuid), Scalar::String(text)) => {
                check_logical(logical, text.as_bytes())
            }
            (
                Some(logical @ (Logical::Decimal { .. } | Logical::BigDecimal)),
                Scalar::Bytes(bytes),
            ) => check_logical(logical, bytes),
            _ => Ok(()),
        }
    }

    fn key(&mut self, _: &str) {}
    fn array(&mut self, _: Vec<()>) {}
    fn map(&mut self, _: Vec<((), ())>) {}
    fn record(&mut self, _: Vec<((), ())>) {}
    fn branch(_: usize, (): ()) {}
    fn finish(self, (): ()) {}
}

/// Checks the bytes of a decimal, or the text of a UUID.
pub(crate) fn check_logical(logical: Logical, bytes: &[u8]) -> Result<()> {
    match logical {
        Logical::Decimal { precision, .. } => {
            Unscaled::from_bytes(bytes)?.rescale(0, precision).map(drop)
        }
        Logical::BigDecimal => self_scaled(bytes).map(drop),
        Logical::Uuid if !is_uuid(bytes) => Err(Error::value("a string is not a UUID")),
        _ => Ok(()),
    }
}
