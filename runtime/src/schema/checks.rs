//! Questions about types that the derive asks in constants, to refuse mistakes at compile time.

use avro_model::Logical;

use super::{Type, TypeName};

const fn is_same_text(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    if a.len() != b.len() {
        return false;
    }
    // From the end, where names of one namespace differ.
    while let ([a_rest @ .., x], [b_rest @ .., y]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    true
}

const fn is_same_logical(a: Logical, b: Logical) -> bool {
    match (a, b) {
        (Logical::Decimal { precision: p, scale: s }, Logical::Decimal { precision, scale }) => {
            p == precision && s == scale
        }
        _ => is_same_text(a.name(), b.name()),
    }
}

#[doc(hidden)]
impl Type {
    /// The type of something that has already been reported. It passes every check.
    pub const INVALID: Self = Self::Record(TypeName::new("?", None, 0));

    const fn is_invalid(&self) -> bool {
        matches!(self, Self::Record(name) if is_same_text(name.full_name, "?"))
    }

    pub(super) const fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Nullable { .. } | Self::Union(_) => "union",
            Self::Record(_) => "record",
            Self::Enum(_) => "enum",
            Self::Fixed(..) => "fixed",
            Self::Logical(_, underlying) => underlying.kind(),
        }
    }

    pub(crate) const fn branches(&self) -> &'static [Type] {
        match self {
            Self::Union(branches) => branches,
            _ => &[],
        }
    }

    pub(crate) const fn is_nullable(&self) -> bool {
        let mut branches = self.branches();
        while let [branch, rest @ ..] = branches {
            if matches!(branch, Self::Null) {
                return true;
            }
            branches = rest;
        }
        matches!(self, Self::Null | Self::Nullable { .. })
    }

    /// Whether no `Option` in this type, short of named types, holds a type that may be null.
    pub const fn has_no_double_null(&self) -> bool {
        match self {
            Self::Nullable { other, .. } => !other.is_nullable() && other.has_no_double_null(),
            Self::Array(inner) | Self::Map(inner) => inner.has_no_double_null(),
            _ => true,
        }
    }

    /// Whether this type may be a branch of a union.
    pub const fn is_not_union(&self) -> bool {
        !matches!(self, Self::Nullable { .. } | Self::Union(_))
    }

    /// This type, less the null of a union.
    pub const fn without_null(&self) -> &Self {
        match self {
            Self::Nullable { other, .. } => other,
            _ => self,
        }
    }

    const fn collides_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fixed(a, x), Self::Fixed(b, y))
                if a.full_name.is_empty() && b.full_name.is_empty() =>
            {
                *x == *y
            }
            (Self::Logical(a, Self::Fixed(..)), Self::Logical(b, Self::Fixed(..))) => {
                is_same_logical(*a, *b)
            }
            (Self::Logical(_, Self::Fixed(..)), _) | (_, Self::Logical(_, Self::Fixed(..))) => {
                false
            }
            (
                Self::Record(a) | Self::Enum(a) | Self::Fixed(a, _),
                Self::Record(b) | Self::Enum(b) | Self::Fixed(b, _),
            ) => is_same_text(a.full_name, b.full_name),
            _ => is_same_text(self.kind(), other.kind()),
        }
    }

    /// Whether a Rust type whose own schema is `held` can stand for this type of a file.
    pub const fn is_held_by(&self, held: Option<&Self>) -> bool {
        let Some(held) = held else { return false };
        match (self, held) {
            _ if held.is_invalid() => true,
            (Self::Logical(a, x), Self::Logical(b, y)) => {
                is_same_logical(*a, *b) && x.is_held_by(Some(y))
            }
            (Self::Logical(_, underlying), _) => underlying.is_held_by(Some(held)),
            (_, Self::Logical(..)) => false,
            (Self::Array(x), Self::Array(y)) | (Self::Map(x), Self::Map(y)) => {
                x.is_held_by(Some(y))
            }
            (Self::Nullable { null_at: a, other: x }, Self::Nullable { null_at: b, other: y }) => {
                *a == *b && x.is_held_by(Some(y))
            }
            (Self::Union(ours), Self::Union(theirs)) => {
                let (mut ours, mut theirs) = (*ours, *theirs);
                while let ([x, our_rest @ ..], [y, their_rest @ ..]) = (ours, theirs) {
                    if !x.is_held_by(Some(y)) {
                        return false;
                    }
                    (ours, theirs) = (our_rest, their_rest);
                }
                ours.is_empty() && theirs.is_empty()
            }
            (Self::Nullable { .. } | Self::Union(_), _) => false,
            (Self::Record(a), Self::Record(b)) | (Self::Enum(a), Self::Enum(b)) => {
                matches!((a.layout, b.layout), (Some(a), Some(b)) if a == b)
            }
            (Self::Fixed(_, a), Self::Fixed(_, b)) => *a == *b,
            _ => is_same_text(self.kind(), held.kind()),
        }
    }

    const fn innermost_name(&self) -> Option<&TypeName> {
        match self {
            Self::Array(inner) | Self::Map(inner) | Self::Nullable { other: inner, .. } => {
                inner.innermost_name()
            }
            Self::Record(name) | Self::Enum(name) => Some(name),
            _ => None,
        }
    }
}

/// Whether the type at `position` differs, as a branch of a union, from all before it.
pub const fn is_distinct_branch(branches: &[Type], position: usize) -> bool {
    let (branch, mut earlier) = (&branches[position], branches.split_at(position).0);
    while let [other, rest @ ..] = earlier {
        if !branch.is_invalid() && branch.collides_with(other) {
            return false;
        }
        earlier = rest;
    }
    true
}

/// Whether no type before `position` is a different type under the name of the one there.
pub const fn has_distinct_name(types: &[Type], position: usize) -> bool {
    let (Some(name), mut earlier) = (types[position].innermost_name(), types.split_at(position).0)
    else {
        return true;
    };
    while let [other, rest @ ..] = earlier {
        if matches!(other.innermost_name(), Some(other) if name.outline != other.outline && is_same_text(name.full_name, other.full_name))
        {
            return false;
        }
        earlier = rest;
    }
    true
}
