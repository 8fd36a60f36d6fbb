//! Names of records, enums and fixed types.

use std::fmt;
use std::sync::Arc;

/// A name with its namespace.
///
/// The parts are kept apart and shared, so a long namespace costs its length once however many
/// types and references inherit it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    namespace: Arc<str>,
    short: Arc<str>,
}

impl Name {
    /// Reads `name` as it is meant inside `namespace`: a dotted name brings its own namespace.
    pub fn new(name: &str, namespace: &Arc<str>) -> Self {
        match name.rsplit_once('.') {
            Some((namespace, short)) => Self { namespace: namespace.into(), short: short.into() },
            None => Self { namespace: namespace.clone(), short: name.into() },
        }
    }

    /// The namespace; empty for the null namespace.
    pub fn namespace(&self) -> &Arc<str> {
        &self.namespace
    }

    /// The unqualified name.
    pub fn short(&self) -> &str {
        &self.short
    }

    pub(crate) fn is_legal(&self) -> bool {
        is_legal_name(&self.short)
            && (self.namespace.is_empty() || self.namespace.split('.').all(is_legal_name))
    }
}

impl From<&str> for Name {
    fn from(full_name: &str) -> Self {
        Self::new(full_name, &Arc::default())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.namespace.is_empty() {
            write!(f, "{}.", self.namespace)?;
        }
        f.write_str(&self.short)
    }
}

/// Whether `name` matches the specification's pattern, `[A-Za-z_][A-Za-z0-9_]*`.
pub fn is_legal_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}
