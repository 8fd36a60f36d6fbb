//! A record's fields and their types, as constants.

use avro_model::Logical;

/// A field of an [`AvroRecord`](crate::AvroRecord).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The Avro name.
    pub name: &'static str,
    /// The position on the wire, from 0.
    pub position: usize,
    /// The Avro type.
    pub ty: Type,
}

impl Field {
    #[doc(hidden)]
    pub const fn new(position: usize, name: &'static str, ty: Type) -> Self {
        Self { name, position, ty }
    }
}

/// An Avro type. Named types appear by name, so that recursive ones are finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// `null`.
    Null,
    /// `boolean`.
    Boolean,
    /// `int`.
    Int,
    /// `long`.
    Long,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// `bytes`.
    Bytes,
    /// `string`.
    String,
    /// An array of these items.
    Array(&'static Type),
    /// A map of these values.
    Map(&'static Type),
    /// A union with null.
    Nullable {
        /// The position of null among the branches.
        null_at: usize,
        /// The other branch, or a [`Type::Union`] of the others.
        other: &'static Type,
    },
    /// A union of these branches.
    Union(&'static [Type]),
    /// A record.
    Record(TypeName),
    /// An enum.
    Enum(TypeName),
    /// A fixed type of this size. Its name is empty where no Rust type carries it.
    Fixed(TypeName, usize),
    /// A logical type, and the type that it annotates.
    Logical(Logical, &'static Type),
}

/// The name of a record, an enum or a fixed type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeName {
    pub(super) full_name: &'static str,
    /// For a type from a file, a hash of everything that decides what its bytes mean.
    pub(super) layout: Option<u64>,
    /// A hash of the names of its fields or symbols: different for types that must differ.
    pub(super) outline: u64,
}

impl TypeName {
    #[doc(hidden)]
    pub const UNNAMED: Self = Self::new("", None, 0);

    #[doc(hidden)]
    pub const fn new(full_name: &'static str, layout: Option<u64>, outline: u64) -> Self {
        Self { full_name, layout, outline }
    }

    /// The name with its namespace.
    pub const fn full_name(&self) -> &'static str {
        self.full_name
    }
}
