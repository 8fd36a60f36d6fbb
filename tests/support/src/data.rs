//! Random data for any schema, encoded without the runtime.

use std::collections::BTreeSet;

use avro_model::{Attributes, Graph, Json, Kind, Logical, NodeId, Schema};
use fastrand::Rng;

/// Below this many records, unions take their first branch and collections are empty.
const MAX_DEPTH: usize = 4;

/// Makes seeded data. A field can shape its own with these attributes, each a `[least, most]` pair
/// unless noted: `range` for numbers, `length` for text and bytes, `items` for collections, `keys`
/// (a list to draw map keys from) and `alphabet` (a string).
pub struct Sampler {
    rng: Rng,
    /// Whether to aim at the extremes of each type instead of at ordinary values.
    is_harsh: bool,
}

impl Sampler {
    /// Ordinary values, as a benchmark wants them.
    pub fn typical(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), is_harsh: false }
    }

    /// Numbers of every width and text of every script, as a test wants them.
    pub fn harsh(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), is_harsh: true }
    }

    /// One datum, with each collection in one block and map keys in order.
    pub fn datum(&mut self, schema: &Schema) -> Vec<u8> {
        let mut out = Vec::new();
        self.value(schema.graph(), schema.root(), &Attributes::default(), 0, &mut out);
        out
    }

    fn within(&mut self, hints: &Attributes, key: &str, (least, most): (i64, i64)) -> i64 {
        match hints.get(key) {
            Some(Json::Array(pair)) => self
                .rng
                .i64(pair[0].as_number().unwrap_or(least)..=pair[1].as_number().unwrap_or(most)),
            _ => self.rng.i64(least..=most),
        }
    }

    /// Spread evenly over magnitudes, so that varints of every length occur.
    fn integer(&mut self, hints: &Attributes, bits: u32) -> i64 {
        let magnitude = match self.is_harsh {
            true => self.rng.i64(..) >> (64 - self.rng.u32(1..=bits)),
            false => (self.rng.u64(..) >> (64 - self.rng.u32(1..=bits * 5 / 8))).cast_signed(),
        };
        self.within(hints, "range", (magnitude, magnitude))
    }

    fn text(&mut self, hints: &Attributes) -> String {
        let usual = if self.is_harsh {
            "abcXYZ 09\0\"é注🦀"
        } else {
            "abcdefghijklmnopqrstuvwxyz0123456789-"
        };
        let alphabet: Vec<char> = hints.text("alphabet").unwrap_or(usual).chars().collect();
        let longest = if self.rng.u8(..8) == 0 { 90 } else { 12 };
        let length =
            self.within(hints, "length", if self.is_harsh { (0, longest) } else { (4, 24) });
        let ascii = if self.is_harsh && self.rng.bool() { 8 } else { alphabet.len() };
        (0..length).map(|_| alphabet[self.rng.usize(..ascii.min(alphabet.len()))]).collect()
    }

    fn decimal(&mut self, precision: u32, size: Option<usize>) -> Vec<u8> {
        let digits = self.rng.u32(1..=precision.min(if self.is_harsh { 38 } else { 12 }));
        let value = self.rng.i128(1 - 10i128.pow(digits)..10i128.pow(digits));
        let needed = (1..16).find(|bytes| value >> (8 * bytes - 1) == value >> 127).unwrap_or(16);
        (0..size.unwrap_or(needed)).rev().map(|byte| (value >> (8 * byte).min(127)) as u8).collect()
    }

    fn count(&mut self, hints: &Attributes, depth: usize) -> i64 {
        if depth >= MAX_DEPTH { 0 } else { self.within(hints, "items", (0, 3)) }
    }

    fn value(
        &mut self,
        graph: &Graph,
        id: NodeId,
        hints: &Attributes,
        depth: usize,
        out: &mut Vec<u8>,
    ) {
        match &graph[id].kind {
            Kind::Record(fields) => fields
                .iter()
                .for_each(|field| self.value(graph, field.ty, &field.attributes, depth + 1, out)),
            Kind::Union(branches) => {
                let ends = |&at: &usize| !matches!(graph[branches[at]].kind, Kind::Record(_));
                let ending = (0..branches.len()).find(ends).filter(|_| depth >= MAX_DEPTH);
                let branch = ending.unwrap_or_else(|| self.rng.usize(..branches.len()));
                put_long(out, branch as i64);
                self.value(graph, branches[branch], hints, depth, out);
            }
            Kind::Array(items) => {
                let count = self.count(hints, depth);
                (count > 0).then(|| put_long(out, count));
                (0..count).for_each(|_| self.value(graph, *items, hints, depth, out));
                out.push(0);
            }
            Kind::Map(values) => {
                let count = self.count(hints, depth);
                let key = |_| match hints.get("keys") {
                    Some(Json::Array(keys)) => {
                        keys[self.rng.usize(..keys.len())].as_str().unwrap_or_default().to_owned()
                    }
                    _ => self.text(hints),
                };
                let keys: BTreeSet<String> = (0..count).map(key).collect();
                (count > 0).then(|| put_long(out, keys.len() as i64));
                for key in keys {
                    put_bytes(out, key.as_bytes());
                    self.value(graph, *values, hints, depth, out);
                }
                out.push(0);
            }
            kind => self.scalar(kind, graph[id].logical, hints, out),
        }
    }

    fn scalar(
        &mut self,
        kind: &Kind,
        logical: Option<Logical>,
        hints: &Attributes,
        out: &mut Vec<u8>,
    ) {
        match (kind, logical) {
            (Kind::Boolean, _) => out.push(self.rng.u8(..2)),
            (Kind::Int, _) => put_long(out, self.integer(hints, 32)),
            (Kind::Long, _) => put_long(out, self.integer(hints, 64)),
            (Kind::Float, _) => out.extend((self.rng.f32() * 1000.0).to_le_bytes()),
            (Kind::Double, _) => out.extend((self.rng.f64() * 1000.0).to_le_bytes()),
            (Kind::Enum { symbols, .. }, _) => {
                put_long(out, self.rng.usize(..symbols.len()) as i64)
            }
            (Kind::String, Some(_)) => {
                let hex = format!("{:032x}", self.rng.u128(..));
                put_bytes(
                    out,
                    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]]
                        .join("-")
                        .as_bytes(),
                );
            }
            (Kind::Bytes, Some(Logical::Decimal { precision, .. })) => {
                put_bytes(out, &self.decimal(precision, None))
            }
            (Kind::Bytes, Some(_)) => {
                let mut content = Vec::new();
                put_bytes(&mut content, &self.decimal(30, None));
                put_long(&mut content, self.rng.i64(-3..12));
                put_bytes(out, &content);
            }
            (Kind::String | Kind::Bytes, None) => put_bytes(out, self.text(hints).as_bytes()),
            (Kind::Fixed(size), Some(Logical::Decimal { precision, .. })) => {
                out.extend(self.decimal(precision, Some(*size)))
            }
            (Kind::Fixed(size), _) => out.extend((0..*size).map(|_| self.rng.u8(..))),
            _ => {}
        }
    }
}

/// Appends an Avro long.
pub fn put_long(out: &mut Vec<u8>, value: i64) {
    let zigzag = (value << 1 ^ value >> 63).cast_unsigned();
    let groups = (64 - zigzag.leading_zeros()).div_ceil(7).max(1);
    out.extend(
        (0..groups)
            .map(|group| (zigzag >> (7 * group)) as u8 & 0x7f | u8::from(group + 1 < groups) << 7),
    );
}

/// Appends Avro bytes.
pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_long(out, bytes.len() as i64);
    out.extend(bytes);
}
