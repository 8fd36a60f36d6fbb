//! Checks field defaults against their types and turns them into Avro's binary encoding, so that
//! the ordinary decoder can produce them.

use std::collections::HashMap;

use crate::{
    Diagnostic, Field, Graph, Json, Kind, Linked, Logical, Node, NodeId, Problem, is_uuid,
    unscaled_i128,
};

/// How deep a default may nest, counting the field defaults that it draws in.
const MAX_DEPTH: usize = 128;

pub(crate) fn evaluate(linked: &mut Linked, text_bytes: usize) {
    let mut encoder = Encoder::new(&linked.graph, text_bytes);
    let mut defaults = Vec::new();
    for (id, node) in linked.graph.iter() {
        for (index, field) in node.fields().iter().enumerate() {
            let Some(span) = &field.default_span else { continue };
            let mut bytes = Vec::new();
            if encoder.field_default(field, &mut bytes, 0).is_some() {
                defaults.push((id, index, bytes));
                continue;
            }
            let why = match encoder.fuel {
                0 => "is too large once it is expanded".to_owned(),
                _ => format!("is not a valid {}", linked.graph.describe(field.ty)),
            };
            let message =
                format!("the default of `{}` {why}, so the field has no default", field.name);
            linked.diagnostics.push(Diagnostic::new(
                Problem::InvalidDefault,
                span.clone(),
                message,
            ));
        }
    }
    for (id, index, bytes) in defaults {
        if let Kind::Record(fields) = &mut linked.graph[id].kind {
            fields[index].default = Some(bytes.into());
        }
    }
}

impl Graph {
    /// Gives field `index` of `record` a default, and returns its binary form if it is valid.
    pub fn set_default(&mut self, record: NodeId, index: usize, value: Json) -> Option<&[u8]> {
        let mut bytes = Vec::new();
        let ty = self[record].fields().get(index)?.ty;
        Encoder::new(self, value.to_string().len()).top_value(ty, &value, &mut bytes, 0)?;
        let Kind::Record(fields) = &mut self[record].kind else { return None };
        fields[index].attributes.set("default", value);
        Some(fields[index].default.insert(bytes.into()))
    }
}

/// Methods return `None` for a value that does not fit its type.
struct Encoder<'g> {
    graph: &'g Graph,
    /// Work that may still be done. Defaults that draw in other defaults, and unions that are tried
    /// branch by branch, could otherwise take time and memory exponential in the text.
    fuel: usize,
}

impl<'g> Encoder<'g> {
    fn new(graph: &'g Graph, text_bytes: usize) -> Self {
        Self { graph, fuel: (1 << 20) + 8 * text_bytes }
    }

    fn burn(&mut self, amount: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(amount);
        (self.fuel > 0).then_some(())
    }

    fn field_default(&mut self, field: &Field, out: &mut Vec<u8>, depth: usize) -> Option<()> {
        self.burn(field.attributes.0.len())?;
        self.top_value(field.ty, field.attributes.get("default")?, out, depth)
    }

    /// Java reads a string as a number, `"NaN"` included, where a field is directly floating point.
    fn top_value(
        &mut self,
        ty: NodeId,
        value: &Json,
        out: &mut Vec<u8>,
        depth: usize,
    ) -> Option<()> {
        match (&self.graph[ty].kind, value) {
            (Kind::Float | Kind::Double, Json::String(text)) => {
                self.value(ty, &Json::number(text.trim()), out, depth)
            }
            _ => self.value(ty, value, out, depth),
        }
    }

    fn value(&mut self, ty: NodeId, value: &Json, out: &mut Vec<u8>, depth: usize) -> Option<()> {
        self.burn(match value {
            Json::String(text) | Json::Number(text) => 1 + text.len(),
            Json::Object(members) => 1 + members.len(),
            _ => 1,
        })?;
        let depth = Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let node = &self.graph[ty];
        match (&node.kind, value) {
            (Kind::Array(items), Json::Array(values)) => {
                block(out, values.iter(), |value, out| self.value(*items, value, out, depth))
            }
            (Kind::Map(values), Json::Object(members)) => {
                let mut members: Vec<_> = members.iter().collect();
                members.sort_by_key(|(key, _)| key);
                block(out, members.into_iter(), |(key, value), out| {
                    self.burn(key.len())?;
                    put_bytes(out, key.as_bytes());
                    self.value(*values, value, out, depth)
                })
            }
            (Kind::Record(fields), Json::Object(members)) => {
                let given: HashMap<&str, &Json> =
                    members.iter().map(|(key, value)| (&**key, value)).collect();
                fields.iter().try_for_each(|field| match given.get(&*field.name) {
                    Some(value) => self.value(field.ty, value, out, depth),
                    None => self.field_default(field, out, depth),
                })
            }
            (Kind::Union(branches), _) => {
                let start = out.len();
                for (index, &branch) in branches.iter().enumerate() {
                    out.truncate(start);
                    put_long(out, index as i64);
                    if self.value(branch, value, out, depth).is_some() {
                        return Some(());
                    }
                    self.burn(1)?;
                }
                None
            }
            (Kind::Enum { symbols, .. }, Json::String(symbol)) => {
                self.burn(symbols.len() / 64)?;
                put_long(out, symbols.iter().position(|known| known == symbol)? as i64);
                Some(())
            }
            _ => scalar(node, value, out),
        }
    }
}

fn scalar(node: &Node, value: &Json, out: &mut Vec<u8>) -> Option<()> {
    match (&node.kind, value) {
        (Kind::Null, Json::Null) => {}
        (Kind::Boolean, Json::Bool(value)) => out.push(u8::from(*value)),
        (Kind::Int, _) => put_long(out, value.as_number::<i32>()?.into()),
        (Kind::Long, _) => put_long(out, value.as_number()?),
        // Through a double, so that it rounds as Java's does.
        (Kind::Float, _) => out.extend((value.as_number::<f64>()? as f32).to_le_bytes()),
        (Kind::Double, _) => out.extend(value.as_number::<f64>()?.to_le_bytes()),
        (Kind::String, Json::String(text))
            if node.logical.is_none() || is_uuid(text.as_bytes()) =>
        {
            put_bytes(out, text.as_bytes());
        }
        (Kind::Bytes, Json::String(text)) => put_bytes(out, &latin1(node, text)?),
        (Kind::Fixed(size), Json::String(text)) => {
            out.extend(latin1(node, text).filter(|b| b.len() == *size)?)
        }
        _ => return None,
    }
    Some(())
}

/// The bytes that the code points of `text` stand for, if the node's logical type admits them.
fn latin1(node: &Node, text: &str) -> Option<Vec<u8>> {
    let bytes: Vec<u8> = text.chars().map(|c| u8::try_from(c).ok()).collect::<Option<_>>()?;
    let is_valid = match node.logical {
        Some(Logical::Decimal { precision, .. }) => match 10u128.checked_pow(precision) {
            Some(limit) => unscaled_i128(&bytes)?.unsigned_abs() < limit,
            None => !bytes.is_empty(),
        },
        // The length of the digits, the digits, and a scale of one byte.
        Some(Logical::BigDecimal) => matches!(bytes[..], [length @ 2..128, ref digits @ .., 0..128]
            if usize::from(length) == 2 * digits.len()),
        _ => true,
    };
    is_valid.then_some(bytes)
}

fn block<T>(
    out: &mut Vec<u8>,
    items: impl ExactSizeIterator<Item = T>,
    mut put: impl FnMut(T, &mut Vec<u8>) -> Option<()>,
) -> Option<()> {
    if items.len() > 0 {
        put_long(out, items.len() as i64);
    }
    for item in items {
        put(item, out)?;
    }
    out.push(0);
    Some(())
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_long(out, bytes.len() as i64);
    out.extend(bytes);
}

fn put_long(out: &mut Vec<u8>, value: i64) {
    let mut rest = (value << 1 ^ value >> 63).cast_unsigned();
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}
