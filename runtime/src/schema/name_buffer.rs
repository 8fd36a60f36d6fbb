//! Spells, at compile time, the name of one instantiation of a generic type.

use avro_model::Logical;

use super::Type;

/// As long as a name in a schema may be.
const CAPACITY: usize = 1024;

/// A name under construction, such as `Page_com_example_Order` or `Pair_long_array_string`.
#[derive(Debug)]
pub struct NameBuffer {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl NameBuffer {
    /// Starts with the generic type's own full name.
    pub const fn new(full_name: &str) -> Self {
        Self { bytes: [0; CAPACITY], length: 0 }.push(full_name, false)
    }

    /// Appends a type argument.
    pub const fn with_type(self, ty: &Type) -> Self {
        match ty {
            Type::Array(inner) | Type::Map(inner) => self.with_word(ty.kind()).with_type(inner),
            Type::Nullable { other, .. } => self.with_word("optional").with_type(other),
            Type::Union(branches) => {
                let (mut name, mut branches) =
                    (self.with_word("union").with_number(branches.len() as i128), *branches);
                while let [branch, rest @ ..] = branches {
                    (name, branches) = (name.with_type(branch), rest);
                }
                name
            }
            Type::Fixed(name, size) if name.full_name.is_empty() => {
                self.with_word("fixed").with_number(*size as i128)
            }
            Type::Record(name) | Type::Enum(name) | Type::Fixed(name, _) => {
                self.with_word(name.full_name)
            }
            Type::Logical(Logical::Decimal { precision, scale }, _) => self
                .with_word("decimal")
                .with_number(*precision as i128)
                .with_number(*scale as i128),
            Type::Logical(logical, _) => self.with_word(logical.name()),
            _ => self.with_word(ty.kind()),
        }
    }

    /// Appends a constant argument.
    pub const fn with_number(self, number: i128) -> Self {
        self.push(if number < 0 { "_minus" } else { "_" }, false).push_digits(number.unsigned_abs())
    }

    /// The name so far.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(name) => name,
            Err(_) => panic!("only whole strings and ASCII are pushed"),
        }
    }

    const fn with_word(self, word: &str) -> Self {
        self.push("_", false).push(word, true)
    }

    const fn push_digits(self, number: u128) -> Self {
        let name = if number >= 10 { self.push_digits(number / 10) } else { self };
        name.push_byte(b'0' + (number % 10) as u8)
    }

    const fn push(mut self, text: &str, as_one_word: bool) -> Self {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            self = self.push_byte(if as_one_word && !byte.is_ascii_alphanumeric() {
                b'_'
            } else {
                *byte
            });
            bytes = rest;
        }
        self
    }

    const fn push_byte(mut self, byte: u8) -> Self {
        assert!(
            self.length < CAPACITY,
            "the Avro name of this generic type is longer than 1024 bytes"
        );
        self.bytes[self.length] = byte;
        self.length += 1;
        self
    }
}
