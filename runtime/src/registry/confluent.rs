//! Confluent's REST API, kept to what Karapace and Redpanda also accept.

use async_trait::async_trait;
use reqwest::Method;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::backend::found;
use super::request::{Reply, Request, Transport};
use super::{
    Backend, Content, Deletion, Entry, Ids, Reference, Rule, Source, Subject, Verdict, Version,
};
use crate::wire::{ContentId, GlobalId, Guid, SchemaId};
use crate::{Compatibility, Error, ErrorKind, Result};

pub(super) const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";

pub(super) struct Confluent {
    pub(super) transport: Transport,
    pub(super) normalize: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub(super) struct WireReference {
    pub(super) name: String,
    pub(super) subject: String,
    /// -1 is the latest.
    pub(super) version: i64,
}

#[derive(Deserialize)]
struct WireIds {
    id: Option<u32>,
    guid: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireSchema {
    schema: String,
    schema_type: Option<String>,
    subject: Option<String>,
    version: Option<u32>,
    references: Option<Vec<WireReference>>,
    rule_set: Option<RuleSet>,
    #[serde(flatten)]
    ids: WireIds,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RuleSet {
    domain_rules: Option<Vec<WireRule>>,
    encoding_rules: Option<Vec<WireRule>>,
}

#[derive(Deserialize)]
struct WireRule {
    name: Option<String>,
    r#type: Option<String>,
    mode: Option<String>,
    disabled: Option<bool>,
}

impl RuleSet {
    fn enabled(self) -> Vec<Rule> {
        let rules = self.domain_rules.into_iter().chain(self.encoding_rules).flatten();
        let rule = |rule: WireRule| Rule {
            description: format!(
                "`{}` ({})",
                rule.name.unwrap_or_default(),
                rule.r#type.unwrap_or_default()
            ),
            on_write: rule.mode.as_deref() != Some("READ"),
            on_read: rule.mode.as_deref() != Some("WRITE"),
        };
        rules.filter(|rule| rule.disabled != Some(true)).map(rule).collect()
    }
}

/// The `:.context:` that a subject starts with.
fn context_of(subject: &str) -> Option<&str> {
    Some(&subject[..subject.strip_prefix(":.")?.find(':')? + 3])
}

impl Confluent {
    async fn send(&self, request: Request) -> Result<Reply> {
        // Without the second header, Confluent Cloud withholds GUIDs.
        self.transport
            .send(
                &request
                    .header("Accept", MEDIA_TYPE)
                    .header("Confluent-Accept-Unknown-Properties", true),
            )
            .await
    }

    async fn call<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        self.send(request).await?.json()
    }

    /// Only `schema` and non-empty `references` are sent, since Redpanda refuses other keys.
    fn post(&self, route: &str, subject: &Subject, source: &Source) -> Result<Request> {
        let reference = |Reference { name, subject, version }: &Reference| {
            let version = match version {
                Version::Number(number) => i64::from(*number),
                Version::Latest => -1,
                Version::Label(label) => {
                    return Err(Error::new(
                        ErrorKind::Config,
                        format_args!("{label:?} is not a version number"),
                    ));
                }
            };
            Ok(WireReference { name: name.clone(), subject: subject.to_string(), version })
        };
        let mut body = json!({ "schema": source.text });
        if !source.references.is_empty() {
            body["references"] =
                json!(source.references.iter().map(reference).collect::<Result<Vec<_>>>()?);
        }
        Ok(Request::new(Method::POST, route, &[subject])?
            .query("normalize", self.normalize.then_some(true))
            .body(MEDIA_TYPE, body))
    }

    /// The embedded registry stands in for Apicurio too, with one number for all three IDs.
    fn is_embedded(&self) -> bool {
        matches!(self.transport, Transport::Embedded(_))
    }

    fn ids(&self, WireIds { id, guid }: WireIds) -> Ids {
        let apicurio = id.filter(|_| self.is_embedded()).map(i64::from);
        Ids {
            id,
            guid: guid.and_then(|guid| guid.parse().ok()),
            global_id: apicurio.map(GlobalId),
            content_id: apicurio.map(ContentId),
        }
    }

    fn content_of(&self, wire: WireSchema, subject: Option<&Subject>) -> Result<Content> {
        if let Some(other) = wire.schema_type.filter(|kind| kind != "AVRO") {
            return Err(Error::new(
                ErrorKind::Schema,
                format_args!("it is a {other} schema, not an Avro one"),
            ));
        }
        // A reference without a context is in that of the schema which makes it.
        let context = wire
            .subject
            .as_deref()
            .and_then(context_of)
            .or_else(|| context_of(&subject?.name))
            .unwrap_or_default();
        let references = wire.references.into_iter().flatten().map(
            |WireReference { name, subject, version }| Reference {
                name,
                subject: if context_of(&subject).is_some() {
                    subject.into()
                } else {
                    format!("{context}{subject}").into()
                },
                version: version.try_into().map_or(Version::Latest, Version::Number),
            },
        );
        let source = Source { references: references.collect(), text: wire.schema };
        Ok(Content {
            source,
            ids: self.ids(wire.ids),
            rules: wire.rule_set.map(RuleSet::enabled).unwrap_or_default(),
        })
    }

    async fn entry(&self, request: Request, subject: &Subject) -> Result<Entry> {
        let wire: WireSchema = self.call(request).await?;
        let version = wire.version.ok_or_else(|| {
            Error::new(ErrorKind::Config, "the registry's reply has no `version`")
        })?;
        Ok(Entry { version: version.into(), content: self.content_of(wire, Some(subject))? })
    }

    /// Any bytes that start with 1 look like a GUID, and must not stop a consumer for good where
    /// the registry has none. But a wrong URL or a proxy lacks that route too, and must.
    async fn by_guid(&self, guid: Guid) -> Result<Reply> {
        let ask = async || self.send(Request::get("schemas/guids/{}", &[&guid])?).await;
        let reply = ask().await?;
        if !reply.is_unknown_route() {
            return Ok(reply);
        }
        let probe = self.send(config_route(Method::GET, None)?).await?;
        if probe.is_unknown_route() || probe.is_transient() {
            return Ok(probe);
        }
        match ask().await? {
            reply if reply.is_unknown_route() => Err(Error::new(
                ErrorKind::NotFound,
                format_args!("{}: this registry has no GUIDs", reply.request),
            )),
            reply => Ok(reply),
        }
    }
}

fn config_route(method: Method, subject: Option<&Subject>) -> Result<Request> {
    match subject {
        Some(subject) => Request::new(method, "config/{}", &[subject]),
        None => Request::new(method, "config", &[]),
    }
}

#[async_trait]
impl Backend for Confluent {
    async fn content(&self, id: SchemaId, subject: Option<&Subject>) -> Result<Content> {
        let request = match id {
            // Confluent would answer as if it had no such route, which blames no message.
            SchemaId::Id(id) if i32::try_from(id).is_err() => {
                return Err(Error::new(ErrorKind::NotFound, "no registry has an ID so large"));
            }
            SchemaId::Id(id) => Request::get("schemas/ids/{}", &[&id])?.query("subject", subject),
            SchemaId::Guid(guid) => {
                return self.content_of(self.by_guid(guid).await?.json()?, subject);
            }
            SchemaId::Global(GlobalId(id)) | SchemaId::Content(ContentId(id))
                if self.is_embedded() =>
            {
                Request::get("schemas/ids/{}", &[&id])?
            }
            _ => {
                return Err(Error::new(
                    ErrorKind::Config,
                    "Confluent's API has no such kind of ID; choose one of its wire formats",
                ));
            }
        };
        self.content_of(self.call(request).await?, subject)
    }

    async fn version(&self, subject: &Subject, version: &Version) -> Result<Entry> {
        self.entry(Request::get("subjects/{}/versions/{}", &[subject, version])?, subject).await
    }

    async fn referenced(&self, Reference { subject, version, .. }: &Reference) -> Result<Content> {
        let request = Request::get("subjects/{}/versions/{}", &[subject, version])?
            .query("deleted", Some(true));
        Ok(self.entry(request, subject).await?.content)
    }

    async fn versions(&self, subject: &Subject) -> Result<Vec<Version>> {
        let mut numbers: Vec<u32> =
            self.call(Request::get("subjects/{}/versions", &[subject])?).await?;
        numbers.sort_unstable();
        Ok(numbers.into_iter().map(Version::Number).collect())
    }

    async fn register(&self, subject: &Subject, source: &Source) -> Result<Ids> {
        Ok(self.ids(self.call(self.post("subjects/{}/versions", subject, source)?).await?))
    }

    async fn look_up(&self, subject: &Subject, source: &Source) -> Result<Entry> {
        let mut entry = self.entry(self.post("subjects/{}", subject, source)?, subject).await?;
        // Karapace leaves the references out of this reply.
        if entry.content.source.references.is_empty() {
            entry.content.source.references.clone_from(&source.references);
        }
        Ok(entry)
    }

    async fn subjects(&self) -> Result<Vec<Subject>> {
        let names: Vec<String> = self.call(Request::get("subjects", &[])?).await?;
        Ok(names.into_iter().map(Subject::from).collect())
    }

    async fn delete(
        &self,
        subject: &Subject,
        version: Option<&Version>,
        deletion: Deletion,
    ) -> Result<()> {
        let request = match version {
            Some(version) => {
                Request::new(Method::DELETE, "subjects/{}/versions/{}", &[subject, version])?
            }
            None => Request::new(Method::DELETE, "subjects/{}", &[subject])?,
        };
        self.call::<IgnoredAny>(
            request.query("permanent", (deletion == Deletion::Permanent).then_some(true)),
        )
        .await
        .map(drop)
    }

    async fn check(&self, subject: &Subject, source: &Source) -> Result<Verdict> {
        #[derive(Deserialize)]
        struct WireVerdict {
            is_compatible: bool,
            messages: Option<Vec<String>>,
        }
        let ask = async |route| {
            self.send(self.post(route, subject, source)?.query("verbose", Some(true))).await
        };
        let mut reply = ask("compatibility/subjects/{}/versions").await?;
        // Karapace and Redpanda only have the route with a version.
        if reply.is_unknown_route() {
            reply = ask("compatibility/subjects/{}/versions/latest").await?;
        }
        let first_version = WireVerdict { is_compatible: true, messages: None };
        let WireVerdict { is_compatible, messages } = found(reply.json())?.unwrap_or(first_version);
        Ok(Verdict { is_compatible, messages: messages.unwrap_or_default() })
    }

    async fn level(&self, subject: Option<&Subject>) -> Result<Compatibility> {
        #[derive(Deserialize)]
        struct Config {
            #[serde(rename = "compatibilityLevel", alias = "compatibility")]
            level: String,
        }
        let request =
            config_route(Method::GET, subject)?.query("defaultToGlobal", subject.map(|_| true));
        match self.call::<Config>(request).await {
            // Karapace does not fall back to the global level for a subject that it does not know.
            Err(error) if error.kind() == ErrorKind::NotFound && subject.is_some() => {
                self.level(None).await
            }
            config => config?.level.parse().map_err(|error| Error::new(ErrorKind::Config, error)),
        }
    }

    async fn set_level(&self, subject: Option<&Subject>, level: Compatibility) -> Result<()> {
        let request = config_route(Method::PUT, subject)?
            .body(MEDIA_TYPE, json!({ "compatibility": level.as_str() }));
        self.call::<IgnoredAny>(request).await.map(drop)
    }
}
