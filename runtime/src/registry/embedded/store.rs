//! Subjects, versions and levels, with Confluent's rules for changing them.

use std::collections::{BTreeMap, HashMap, HashSet};

use avro_model::{MAX_SCHEMA_BYTES, Style, crc64};

use super::Refusal;
use crate::registry::confluent::WireReference;
use crate::wire::Guid;
use crate::{Compatibility, Incompatible, Schema};

#[derive(Default)]
pub(super) struct Store {
    /// The schema with ID `n` is at `n - 1`. None is ever removed, so no ID is used twice.
    contents: Vec<Content>,
    ids: HashMap<Guid, usize>,
    pub(super) subjects: BTreeMap<String, Vec<Version>>,
    pub(super) level: Compatibility,
    pub(super) subject_levels: HashMap<String, Compatibility>,
}

pub(super) struct Content {
    pub(super) text: String,
    pub(super) references: Vec<WireReference>,
    pub(super) guid: Guid,
    schema: Schema,
    /// Equal for schemas that are the same once their references are inlined.
    normalized: String,
}

#[derive(Clone, Copy)]
pub(super) struct Version {
    pub(super) number: i64,
    pub(super) id: usize,
    is_deleted: bool,
}

fn refuse<T>(code: u32, message: impl ToString) -> Result<T, Refusal> {
    Err(Refusal(code, message.to_string()))
}

impl Store {
    pub(super) fn content(&self, version: Version) -> &Content {
        &self.contents[version.id - 1]
    }

    pub(super) fn by_id(&self, id: Option<usize>) -> Result<&Content, Refusal> {
        let content = id.and_then(|id| self.contents.get(id.checked_sub(1)?));
        content.map_or_else(|| refuse(40403, "Schema not found"), Ok)
    }

    pub(super) fn id_of(&self, guid: Guid) -> Option<usize> {
        self.ids.get(&guid).copied()
    }

    /// Every subject with its versions, or with `deleted` also those that are soft-deleted.
    pub(super) fn all(&self, deleted: bool) -> impl Iterator<Item = (&String, Version)> {
        let all = self.subjects.iter().flat_map(|(subject, versions)| {
            versions.iter().map(move |&version| (subject, version))
        });
        all.filter(move |(_, version)| deleted || !version.is_deleted)
    }

    pub(super) fn versions(&self, subject: &str, deleted: bool) -> Result<Vec<Version>, Refusal> {
        let versions = self
            .subjects
            .get(subject)
            .into_iter()
            .flatten()
            .filter(|version| deleted || !version.is_deleted);
        let versions: Vec<Version> = versions.copied().collect();
        if versions.is_empty() {
            refuse(40401, format_args!("Subject '{subject}' not found."))
        } else {
            Ok(versions)
        }
    }

    /// `number` is as a path has it: a number from 1, `latest` or -1.
    pub(super) fn version(
        &self,
        subject: &str,
        number: &str,
        deleted: bool,
    ) -> Result<Version, Refusal> {
        let wanted = match (number, number.parse::<i32>()) {
            ("latest" | "-1", _) => None,
            (_, Ok(number @ 1..)) => Some(i64::from(number)),
            _ => {
                return refuse(
                    42202,
                    format_args!("The specified version '{number}' is not a valid version id."),
                );
            }
        };
        let found = self
            .versions(subject, deleted)?
            .into_iter()
            .rfind(|version| wanted.is_none_or(|number| number == version.number));
        found.map_or_else(|| refuse(40402, format_args!("Version {number} not found.")), Ok)
    }

    /// Parses a schema with what it refers to, and pins references to the latest version.
    pub(super) fn parse(
        &self,
        text: &str,
        mut references: Vec<WireReference>,
    ) -> Result<Content, Refusal> {
        let target = |reference: &WireReference| {
            let version = self.version(&reference.subject, &reference.version.to_string(), true);
            version.or_else(|Refusal(_, why)| {
                refuse(42201, format_args!("Invalid reference `{}`: {why}", reference.name))
            })
        };
        for reference in &mut references {
            reference.version = target(reference)?.number;
        }
        let (mut texts, mut names, mut pending) =
            (Vec::new(), HashSet::new(), Vec::from_iter(references.iter().rev()));
        while let Some(reference) = pending.pop() {
            if names.insert(&reference.name) {
                let content = self.content(target(reference)?);
                texts.push(&*content.text);
                pending.extend(content.references.iter().rev());
            }
        }
        let schema = Schema::parse_with(text, &texts, MAX_SCHEMA_BYTES)
            .or_else(|error| refuse(42201, error))?;
        let normalized = schema.graph().text(schema.root(), Style::Normalized);
        let identity = format!("{normalized}{references:?}");
        let halves = [crc64(identity.as_bytes()), crc64(&Vec::from_iter(identity.bytes().rev()))];
        let guid = Guid((u128::from(halves[0]) << 64 | u128::from(halves[1])).to_be_bytes());
        Ok(Content { text: text.to_owned(), references, guid, schema, normalized })
    }

    pub(super) fn look_up(
        &self,
        subject: &str,
        content: &Content,
        deleted: bool,
    ) -> Result<Version, Refusal> {
        let found = self
            .versions(subject, deleted)?
            .into_iter()
            .rfind(|&version| self.content(version).normalized == content.normalized);
        found.map_or_else(|| refuse(40403, "Schema not found"), Ok)
    }

    pub(super) fn level_of(&self, subject: &str) -> Compatibility {
        self.subject_levels.get(subject).copied().unwrap_or(self.level)
    }

    /// The reasons why `content` breaks the subject's level against `versions`.
    pub(super) fn objections(
        &self,
        subject: &str,
        content: &Content,
        versions: &[Version],
    ) -> Vec<String> {
        let history: Vec<&Schema> =
            versions.iter().map(|&version| &self.content(version).schema).collect();
        let outcome = self.level_of(subject).check(&content.schema, &history);
        let reasons = outcome.as_ref().err().into_iter().flat_map(Incompatible::reasons);
        reasons
            .map(|reason| {
                reason.against(format_args!(
                    "version {}",
                    versions[reason.history_index().unwrap_or(0)].number
                ))
            })
            .collect()
    }

    pub(super) fn register(&mut self, subject: &str, content: Content) -> Result<Version, Refusal> {
        if let Ok(existing) = self.look_up(subject, &content, false) {
            return Ok(existing);
        }
        let objections =
            self.objections(subject, &content, &self.versions(subject, false).unwrap_or_default());
        if !objections.is_empty() {
            let level = self.level_of(subject);
            return refuse(
                409,
                format_args!(
                    "The schema is not {level} compatible with the subject '{subject}': {}",
                    objections.join("; ")
                ),
            );
        }
        let id = *self.ids.entry(content.guid).or_insert(self.contents.len() + 1);
        if id > self.contents.len() {
            self.contents.push(content);
        }
        let versions = self.subjects.entry(subject.to_owned()).or_default();
        let version = Version {
            number: versions.last().map_or(1, |last| last.number + 1),
            id,
            is_deleted: false,
        };
        versions.push(version);
        Ok(version)
    }

    /// The IDs of the live schemas that refer to a version.
    pub(super) fn referrers(&self, subject: &str, version: Version) -> Vec<usize> {
        let refers = |user: &Version| {
            self.content(*user)
                .references
                .iter()
                .any(|r| r.subject == subject && r.version == version.number)
        };
        let mut ids: Vec<usize> =
            self.all(false).map(|(_, user)| user).filter(refers).map(|user| user.id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Deletes one version, or all, and returns their numbers.
    pub(super) fn delete(
        &mut self,
        subject: &str,
        number: Option<&str>,
        permanent: bool,
    ) -> Result<Vec<i64>, Refusal> {
        let (mut doomed, what, first_code) = match number {
            Some(number) => (
                vec![self.version(subject, number, permanent || number != "latest")?],
                "Version",
                40406,
            ),
            None => (self.versions(subject, true)?, "Subject", 40404),
        };
        if permanent && doomed.iter().any(|version| !version.is_deleted) {
            return refuse(
                first_code + 1,
                format_args!("{what} was not deleted first before being permanently deleted"),
            );
        }
        doomed.retain(|version| permanent || !version.is_deleted);
        if doomed.is_empty() {
            return refuse(
                first_code,
                format_args!("{what} was soft deleted. Set permanent=true to delete permanently"),
            );
        } else if doomed.iter().any(|&version| !self.referrers(subject, version).is_empty()) {
            return refuse(
                42206,
                format_args!("One or more references exist to the subject '{subject}'"),
            );
        }
        let numbers: Vec<i64> = doomed.iter().map(|version| version.number).collect();
        self.subjects.entry(subject.to_owned()).or_default().retain_mut(|version| {
            version.is_deleted |= numbers.contains(&version.number);
            !(permanent && numbers.contains(&version.number))
        });
        Ok(numbers)
    }
}
