//! The one error type of the runtime.

use std::fmt;
use std::sync::Arc;

use avro_model::{Incompatible, SchemaError};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error, as a [`Convert`](crate::Convert) implementation returns it.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// What went wrong, and where. It is one pointer wide and is built in cold code.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// Innermost first, as segments are added on the way out.
    path: Vec<String>,
    offset: Option<usize>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not a datum of the writer's schema.
    Malformed,
    /// A value does not fit the type that it is read into or written as.
    Value,
    /// Input is past one of the [`Limits`](crate::Limits).
    Limit,
    /// The writer's schema, or this datum of it, does not resolve against the reader's.
    Incompatible,
    /// A schema is invalid, or not one that can be used.
    Schema,
    /// A message does not name its schema in the expected wire format.
    Frame,
    /// The registry does not have the schema, subject or version.
    NotFound,
    /// The registry or broker understood the request and refused it.
    Rejected,
    /// The registry wants other credentials.
    Unauthorized,
    /// The registry or broker could not be reached, or failed. Trying again may help.
    Unavailable,
    /// A setting is invalid.
    Config,
    /// Reading or writing a file failed.
    Io,
}

impl Error {
    /// An error of this kind, for a registry back end of your own.
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            path: Vec::new(),
            offset: None,
            source: None,
        }))
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the same call may succeed later.
    pub fn is_retriable(&self) -> bool {
        self.kind() == ErrorKind::Unavailable
    }

    /// Whether the fault lies with the message, which belongs on a dead-letter topic. False for
    /// outages and wrong settings, under which every message would fail.
    pub fn is_bad_message(&self) -> bool {
        use ErrorKind::{Frame, Incompatible, Limit, Malformed, NotFound, Schema, Value};
        matches!(self.kind(), Malformed | Value | Limit | Incompatible | Schema | Frame | NotFound)
    }

    /// The field at fault, such as `items[2].price`. Empty at the top level.
    pub fn path(&self) -> String {
        let path: String = self.0.path.iter().rev().map(String::as_str).collect();
        path.strip_prefix('.').unwrap_or(&path).to_owned()
    }

    /// For a decoding error, how many bytes into the datum it was found.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn value(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Value, message)
    }

    /// Says what was being done, ahead of the cause.
    #[cold]
    pub(crate) fn context(mut self, doing: impl fmt::Display) -> Self {
        self.0.message = format!("{doing}: {}", self.0.message);
        self
    }

    /// Keeps `source`, whose text the message already holds, for callers that downcast.
    #[cold]
    pub(crate) fn caused_by(mut self, source: impl Into<BoxError>) -> Self {
        self.0.source = Some(source.into().into());
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn in_field(mut self, name: &str) -> Self {
        self.0.path.push(format!(".{name}"));
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn in_item(mut self, index: usize) -> Self {
        self.0.path.push(format!("[{index}]"));
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn in_entry(mut self, key: &str) -> Self {
        self.0.path.push(format!("[{:?}]", &key[..key.floor_char_boundary(64)]));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 60;
        f.write_str(&self.0.message)?;
        let mut path = self.path();
        if path.len() > 3 * SHOWN {
            path.replace_range(
                path.floor_char_boundary(SHOWN)..path.floor_char_boundary(path.len() - SHOWN),
                "…",
            );
        }
        match (path.is_empty(), self.0.offset) {
            (true, None) => Ok(()),
            (true, Some(offset)) => write!(f, " (at byte {offset})"),
            (false, None) => write!(f, " (in `{path}`)"),
            (false, Some(offset)) => write!(f, " (in `{path}`, at byte {offset})"),
        }
    }
}

/// Reads as a sentence, since this is what `?` in `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

impl From<SchemaError> for Error {
    fn from(error: SchemaError) -> Self {
        Self::new(ErrorKind::Schema, error)
    }
}

impl From<Incompatible> for Error {
    fn from(error: Incompatible) -> Self {
        Self::new(ErrorKind::Incompatible, &error).caused_by(error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, &error).caused_by(error)
    }
}
