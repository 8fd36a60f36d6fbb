//! Everything that went wrong in one run.

use std::fmt;

/// Why no code was generated: every problem that was found, each with its place.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) problems: Vec<String>,
}

impl Error {
    /// The problems, each as it is printed.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub(crate) fn new(problem: impl fmt::Display) -> Self {
        Self { problems: vec![format!("error: {problem}")] }
    }

    /// One error for all of `errors`, if there are any.
    pub(crate) fn check(errors: impl IntoIterator<Item = Self>) -> Result<(), Self> {
        let problems: Vec<String> = errors.into_iter().flat_map(|error| error.problems).collect();
        if problems.is_empty() { Ok(()) } else { Err(Self { problems }) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.join("\n\n"))
    }
}

/// Made to follow the `Error: ` that a `build.rs` prints when it ends in `?`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot generate Rust from these Avro schemas\n\n{self}\n")
    }
}

impl std::error::Error for Error {}
