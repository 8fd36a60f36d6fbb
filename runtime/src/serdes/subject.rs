//! Which subject a schema goes under.

use std::fmt;
use std::sync::Arc;

use crate::registry::Subject;
use crate::wire::Role;
use crate::{Error, ErrorKind, Result, Schema};

type Namer = dyn Fn(&str, Role, Option<&str>) -> Subject + Send + Sync;

/// How a subject is named after a topic and a record.
///
/// Under the strategies that use the record's name, a topic can carry several event types: each
/// variant of an enum with data then has its own subject and ID.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum SubjectStrategy {
    /// `<topic>-key` or `<topic>-value`. The default of Confluent and of Apicurio.
    #[default]
    Topic,
    /// The record's full name; Apicurio's `QualifiedRecordIdStrategy`.
    Record,
    /// `<topic>-<full name>`.
    TopicRecord,
    /// `<topic>`; Apicurio's `SimpleTopicIdStrategy`.
    SimpleTopic,
    /// The short name, in the namespace as its group; Apicurio's `RecordIdStrategy`.
    GroupedRecord,
    /// `<topic>-<short name>`, in the namespace as its group; Apicurio's `TopicRecordIdStrategy`.
    GroupedTopicRecord,
    /// This subject, whatever the topic.
    Fixed(Subject),
    /// See [`SubjectStrategy::per_topic`] and [`SubjectStrategy::per_record`].
    #[non_exhaustive]
    Custom {
        #[doc(hidden)]
        namer: Arc<Namer>,
        #[doc(hidden)]
        is_per_record: bool,
    },
}

impl SubjectStrategy {
    /// Your own function of the topic and the role.
    pub fn per_topic(name: impl Fn(&str, Role) -> Subject + Send + Sync + 'static) -> Self {
        Self::Custom {
            namer: Arc::new(move |topic, role, _| name(topic, role)),
            is_per_record: false,
        }
    }

    /// Your own function of the topic, the role and the record's full name.
    pub fn per_record(name: impl Fn(&str, Role, &str) -> Subject + Send + Sync + 'static) -> Self {
        Self::Custom {
            namer: Arc::new(move |topic, role, record| {
                name(topic, role, record.unwrap_or_default())
            }),
            is_per_record: true,
        }
    }

    pub(crate) fn is_per_record(&self) -> bool {
        match self {
            Self::Topic | Self::SimpleTopic | Self::Fixed(_) => false,
            Self::Custom { is_per_record, .. } => *is_per_record,
            _ => true,
        }
    }

    /// `schema` is only needed by the strategies that are per record.
    pub(crate) fn subject(
        &self,
        topic: Option<&str>,
        role: Role,
        schema: Option<&Schema>,
    ) -> Result<Subject> {
        let missing = |what: &str| {
            Error::new(
                ErrorKind::Config,
                format_args!("the subject strategy {self:?} needs {what}"),
            )
        };
        let topic = || topic.ok_or_else(|| missing("a topic"));
        let name = || {
            schema
                .and_then(|schema| schema.graph()[schema.root()].name())
                .ok_or_else(|| missing("a schema with a name"))
        };
        Ok(match self {
            Self::Topic => {
                format!("{}-{}", topic()?, if role == Role::Key { "key" } else { "value" }).into()
            }
            Self::Record => name()?.to_string().into(),
            Self::TopicRecord => format!("{}-{}", topic()?, name()?).into(),
            Self::SimpleTopic => topic()?.into(),
            Self::GroupedRecord => Subject::in_group(&**name()?.namespace(), name()?.short()),
            Self::GroupedTopicRecord => Subject::in_group(
                &**name()?.namespace(),
                format!("{}-{}", topic()?, name()?.short()),
            ),
            Self::Fixed(subject) => subject.clone(),
            Self::Custom { namer, is_per_record: false } => namer(topic()?, role, None),
            Self::Custom { namer, .. } => namer(topic()?, role, Some(&name()?.to_string())),
        })
    }
}

impl fmt::Debug for SubjectStrategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Topic => "Topic",
            Self::Record => "Record",
            Self::TopicRecord => "TopicRecord",
            Self::SimpleTopic => "SimpleTopic",
            Self::GroupedRecord => "GroupedRecord",
            Self::GroupedTopicRecord => "GroupedTopicRecord",
            Self::Fixed(subject) => return write!(f, "Fixed({subject})"),
            Self::Custom { .. } => "Custom",
        })
    }
}
