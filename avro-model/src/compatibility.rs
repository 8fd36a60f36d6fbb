//! The compatibility levels of schema registries, and the reasons why a check fails.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;

use crate::Schema;

/// What a new version of a schema must be compatible with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Compatibility {
    /// Nothing.
    None,
    /// It reads the latest version. The default of registries.
    #[default]
    Backward,
    /// It reads every earlier version.
    BackwardTransitive,
    /// The latest version reads it.
    Forward,
    /// Every earlier version reads it.
    ForwardTransitive,
    /// Both backward and forward with the latest version.
    Full,
    /// Both backward and forward with every earlier version.
    FullTransitive,
}

impl Compatibility {
    /// Every level.
    pub const ALL: [Self; 7] = [
        Self::None,
        Self::Backward,
        Self::BackwardTransitive,
        Self::Forward,
        Self::ForwardTransitive,
        Self::Full,
        Self::FullTransitive,
    ];

    /// The level as registries spell it, such as `FULL_TRANSITIVE`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::None => "NONE",
            Self::Backward => "BACKWARD",
            Self::BackwardTransitive => "BACKWARD_TRANSITIVE",
            Self::Forward => "FORWARD",
            Self::ForwardTransitive => "FORWARD_TRANSITIVE",
            Self::Full => "FULL",
            Self::FullTransitive => "FULL_TRANSITIVE",
        }
    }

    /// Whether the level looks at every earlier version, and not only at the latest.
    pub const fn is_transitive(self) -> bool {
        matches!(self, Self::BackwardTransitive | Self::ForwardTransitive | Self::FullTransitive)
    }

    /// Checks `new` against its `history`, oldest version first.
    pub fn check(self, new: &Schema, history: &[impl Borrow<Schema>]) -> Result<(), Incompatible> {
        let is_full = matches!(self, Self::Full | Self::FullTransitive);
        let backward = is_full || matches!(self, Self::Backward | Self::BackwardTransitive);
        let forward = is_full || matches!(self, Self::Forward | Self::ForwardTransitive);
        let versions = if self.is_transitive() { history.len() } else { 1 };
        let mut reasons = Vec::new();
        for (index, old) in history.iter().map(Borrow::borrow).enumerate().rev().take(versions) {
            for (applies, reader, writer, is_forward) in
                [(backward, new, old, false), (forward, old, new, true)]
            {
                if let Some(Err(found)) = applies.then(|| reader.can_read(writer)) {
                    let version = Some((index, is_forward));
                    reasons.extend(
                        found.reasons.into_iter().map(|reason| Reason { version, ..reason }),
                    );
                }
            }
        }
        Incompatible::check(reasons)
    }
}

impl fmt::Display for Compatibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Compatibility {
    type Err = UnknownLevel;

    fn from_str(text: &str) -> Result<Self, UnknownLevel> {
        let spelled = text.to_ascii_uppercase().replace('-', "_");
        Self::ALL
            .into_iter()
            .find(|level| level.as_str() == spelled)
            .ok_or_else(|| UnknownLevel(text.to_owned()))
    }
}

/// A text that names no [`Compatibility`] level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownLevel(String);

impl fmt::Display for UnknownLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels = Compatibility::ALL.map(Compatibility::as_str).join(", ");
        write!(f, "`{}` is not a compatibility level; the levels are {levels}", self.0)
    }
}

impl std::error::Error for UnknownLevel {}

/// One reason why a reader cannot read everything that a writer can produce.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub(crate) path: String,
    pub(crate) problem: String,
    pub(crate) remedy: String,
    /// The position in the history, and whether that version is the reader.
    pub(crate) version: Option<(usize, bool)>,
}

impl Reason {
    /// Where in the reader's schema, such as `Order.items[].price`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What does not fit.
    pub fn problem(&self) -> &str {
        &self.problem
    }

    /// What would mend it.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }

    /// After [`Compatibility::check`], the position in the history of the version concerned.
    pub fn history_index(&self) -> Option<usize> {
        self.version.map(|(index, _)| index)
    }

    /// The reason as a sentence that calls the earlier schema `version`.
    pub fn against(&self, version: impl fmt::Display) -> String {
        let Self { path, problem, remedy, .. } = self;
        match self.version {
            Some((_, true)) => {
                format!("{version} cannot read the new schema: {path}: {problem}; {remedy}")
            }
            Some((_, false)) => {
                format!("the new schema cannot read {version}: {path}: {problem}; {remedy}")
            }
            None => format!("{path}: {problem}; {remedy}"),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self.against(format_args!("version {}", self.history_index().unwrap_or(0) + 1)),
        )
    }
}

/// Every reason why two schemas are not compatible.
#[derive(Clone, PartialEq, Eq)]
pub struct Incompatible {
    reasons: Vec<Reason>,
}

impl Incompatible {
    /// The reasons; at least one.
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons
    }

    pub(crate) fn check(reasons: Vec<Reason>) -> Result<(), Self> {
        if reasons.is_empty() { Ok(()) } else { Err(Self { reasons }) }
    }
}

impl fmt::Display for Incompatible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("incompatible schemas:")?;
        let separator = if self.reasons.len() == 1 { " " } else { "\n- " };
        self.reasons.iter().try_for_each(|reason| write!(f, "{separator}{reason}"))
    }
}

impl fmt::Debug for Incompatible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Incompatible {}
