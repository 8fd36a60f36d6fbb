//! The settings of serializers, deserializers and validators.

use super::SubjectStrategy;
use crate::registry::properties::Properties;
use crate::registry::{Rule, Subject, Version};
use crate::wire::{Role, SchemaId, WireFormat};
use crate::{Error, ErrorKind, Limits, Loss, Result, Schema};

/// Which schema a serializer writes in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SchemaChoice {
    /// The type's own, registered if the subject lacks it.
    #[default]
    Register,
    /// The same, but the branches of a top-level union are registered under their full names, and
    /// the union refers to them.
    RegisterWithReferences,
    /// The type's own, which the subject must already have.
    LookUp,
    /// The subject's latest version. The serializer follows new versions that it can write in.
    Latest,
    /// This version of the subject.
    Version(Version),
    /// The schema with this ID.
    Id(SchemaId),
}

/// The settings of a serializer, a deserializer or a validator. Each uses those that concern it.
///
/// ```
/// use avro_runtime::wire::WireFormat;
/// use avro_runtime::{SchemaChoice, SerdeConfig, SubjectStrategy};
///
/// let config = SerdeConfig::topic("orders")
///     .strategy(SubjectStrategy::TopicRecord)
///     .schema(SchemaChoice::Latest)
///     .format(WireFormat::CONFLUENT_HEADER);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SerdeConfig {
    pub(crate) topic: Option<String>,
    pub(crate) role: Role,
    pub(crate) strategy: SubjectStrategy,
    pub(crate) format: WireFormat,
    pub(crate) choice: SchemaChoice,
    pub(crate) assumed: Option<Version>,
    pub(crate) loss: Loss,
    pub(crate) limits: Limits,
    ignores_rules: bool,
}

impl SerdeConfig {
    /// No topic, which is enough for reading messages that carry an ID.
    pub fn new() -> Self {
        Self::default()
    }

    /// For the values of a topic.
    pub fn topic(topic: impl Into<String>) -> Self {
        Self { topic: Some(topic.into()), ..Self::new() }
    }

    /// For one subject, named outright.
    pub fn subject(subject: impl Into<Subject>) -> Self {
        Self::new().strategy(SubjectStrategy::Fixed(subject.into()))
    }

    /// For keys instead of values.
    pub fn key(self) -> Self {
        Self { role: Role::Key, ..self }
    }

    /// How the subject is named.
    pub fn strategy(self, strategy: SubjectStrategy) -> Self {
        Self { strategy, ..self }
    }

    /// How messages name their schema.
    pub fn format(self, format: WireFormat) -> Self {
        Self { format, ..self }
    }

    /// Which schema a serializer writes in.
    pub fn schema(self, choice: SchemaChoice) -> Self {
        Self { choice, ..self }
    }

    /// Lets a serializer lose what the chosen schema cannot hold; see [`Loss::Allow`].
    pub fn allow_loss(self) -> Self {
        Self { loss: Loss::Allow, ..self }
    }

    /// The version of the subject that a deserializer assumes for messages that name none.
    ///
    /// Use it with [`WireFormat::BARE`] or a header of your own naming where you can. All other
    /// formats also read a prefix, and a bare datum that starts like one is taken for it.
    pub fn assume(self, version: impl Into<Version>) -> Self {
        Self { assumed: Some(version.into()), ..self }
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Uses schemas that have data rules, without running the rules. Under an encryption rule, that
    /// writes plaintext and reads ciphertext.
    pub fn ignore_data_rules(self) -> Self {
        Self { ignores_rules: true, ..self }
    }

    /// Applies Confluent's serializer properties: `auto.register.schemas`, `use.latest.version`,
    /// `use.schema.id`, and the subject name strategy and schema ID serializer of this role.
    /// For keys, call [`key`](Self::key) first.
    pub fn properties(
        mut self,
        properties: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let properties = Properties::new(properties);
        let pinned =
            properties.parsed::<i64>("use.schema.id")?.and_then(|id| u32::try_from(id).ok());
        self.choice = match (
            properties.parsed("auto.register.schemas")?,
            pinned,
            properties.parsed("use.latest.version")?,
        ) {
            // Java would silently register, and Python refuses or does not.
            (Some(true), Some(_), _) | (Some(true), _, Some(true)) => {
                return Err(Error::new(
                    ErrorKind::Config,
                    "`auto.register.schemas` contradicts `use.latest.version` and `use.schema.id`",
                ));
            }
            (_, Some(id), _) => SchemaChoice::Id(id.into()),
            (_, _, Some(true)) => SchemaChoice::Latest,
            (Some(false), ..) => SchemaChoice::LookUp,
            (Some(true), ..) => SchemaChoice::Register,
            (None, ..) => self.choice,
        };
        let role = if self.role == Role::Key { "key" } else { "value" };
        let class = |key: &str| {
            properties.get(&format!("{role}.{key}")).and_then(|class| class.rsplit('.').next())
        };
        let unknown = |class: &str| {
            Err(Error::new(
                ErrorKind::Config,
                format_args!("there is no counterpart of the class `{class}`"),
            ))
        };
        self.strategy = match class("subject.name.strategy") {
            None => self.strategy,
            Some("TopicNameStrategy") => SubjectStrategy::Topic,
            Some("RecordNameStrategy") => SubjectStrategy::Record,
            Some("TopicRecordNameStrategy") => SubjectStrategy::TopicRecord,
            Some(other) => return unknown(other),
        };
        self.format = match class("schema.id.serializer") {
            None => self.format,
            Some("PrefixSchemaIdSerializer") => WireFormat::CONFLUENT,
            Some("HeaderSchemaIdSerializer") => WireFormat::CONFLUENT_HEADER,
            Some(other) => return unknown(other),
        };
        Ok(self)
    }

    pub(crate) fn subject_of(&self, schema: Option<&Schema>) -> Result<Subject> {
        self.strategy.subject(self.topic.as_deref(), self.role, schema)
    }

    /// Fails if a rule that `applies` would be skipped.
    pub(crate) fn check_rules(&self, rules: &[Rule], applies: fn(&Rule) -> bool) -> Result<()> {
        match rules.iter().find(|rule| applies(rule) && !self.ignores_rules) {
            None => Ok(()),
            Some(Rule { description, .. }) => Err(Error::new(
                ErrorKind::Schema,
                format_args!(
                    "the schema has the data rule {description}, which this crate cannot run; `ignore_data_rules` goes on without it"
                ),
            )),
        }
    }
}
