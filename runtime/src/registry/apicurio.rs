//! Apicurio's native API, versions 2 and 3.

use async_trait::async_trait;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::backend::found;
use super::request::{Request, Transport};
use super::{Backend, Content, Entry, Ids, Reference, Source, Subject, Version};
use crate::wire::{ContentId, GlobalId, SchemaId};
use crate::{Compatibility, Error, ErrorKind, Result};

const JSON: &str = "application/json";
const PAGE: usize = 500;
const MAX_PAGES: usize = 200;

pub(super) struct Apicurio {
    pub(super) transport: Transport,
    pub(super) is_v2: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct WireReference {
    group_id: Option<String>,
    artifact_id: String,
    version: Option<String>,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    version: String,
    global_id: i64,
    content_id: i64,
    state: Option<String>,
}

impl Metadata {
    fn ids(&self) -> Ids {
        Ids {
            global_id: Some(GlobalId(self.global_id)),
            content_id: Some(ContentId(self.content_id)),
            ..Ids::default()
        }
    }

    fn is_enabled(&self) -> bool {
        self.state.as_deref() != Some("DISABLED")
    }
}

#[derive(Deserialize)]
struct Listing {
    count: usize,
    versions: Vec<Metadata>,
}

fn group(subject: &Subject) -> &str {
    subject.group.as_deref().unwrap_or("default")
}

/// A request to `rest` under an artifact, where `{}` stands for `version`.
fn in_artifact(method: Method, subject: &Subject, rest: &str, version: &str) -> Result<Request> {
    Request::new(
        method,
        &format!("groups/{{}}/artifacts/{{}}/{rest}"),
        &[&group(subject), &subject.name, &version],
    )
}

fn wire_references(source: &Source) -> Vec<WireReference> {
    let wire = |Reference { name, subject, version }: &Reference| WireReference {
        group_id: Some(group(subject).to_owned()),
        artifact_id: subject.name.clone(),
        version: (*version != Version::Latest).then(|| version.to_string()),
        name: name.clone(),
    };
    source.references.iter().map(wire).collect()
}

/// Version 2 takes the schema as the body, and an envelope only if there are references.
fn v2_body(request: Request, source: &Source, envelope_type: &str) -> Request {
    match &source.references[..] {
        [] => request.body(JSON, &source.text),
        _ => request.body(
            envelope_type,
            json!({ "content": source.text, "references": wire_references(source) }),
        ),
    }
}

impl Apicurio {
    async fn call<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        self.transport.send(&request).await?.json()
    }

    async fn source(&self, text: Request, references: Request) -> Result<Source> {
        let text = self.transport.send(&text).await?.schema_text()?;
        let references =
            self.call::<Vec<WireReference>>(references).await?.into_iter().map(|wire| Reference {
                name: wire.name,
                subject: Subject::in_group(wire.group_id.unwrap_or_default(), wire.artifact_id),
                version: wire.version.as_deref().map_or(Version::Latest, Version::from),
            });
        Ok(Source { text, references: references.collect() })
    }

    async fn entry(&self, metadata: Metadata) -> Result<Entry> {
        let content = self.content(GlobalId(metadata.global_id).into(), None).await?;
        Ok(Entry {
            version: metadata.version.as_str().into(),
            content: Content { ids: metadata.ids(), ..content },
        })
    }

    async fn rule(&self, request: Request) -> Result<Option<Compatibility>> {
        let rule: Option<Value> = found(self.call(request).await)?;
        let level =
            rule.as_ref().and_then(|rule| rule["config"].as_str()).map(str::parse).transpose();
        level.map_err(|error| Error::new(ErrorKind::Config, error))
    }
}

#[async_trait]
impl Backend for Apicurio {
    async fn content(&self, id: SchemaId, _: Option<&Subject>) -> Result<Content> {
        let (kind, number, ids) = match id {
            SchemaId::Global(id) => {
                ("globalIds", id.0, Ids { global_id: Some(id), ..Ids::default() })
            }
            SchemaId::Content(id) => {
                ("contentIds", id.0, Ids { content_id: Some(id), ..Ids::default() })
            }
            _ => {
                let message = "Apicurio has globalIds and contentIds; choose the `WireFormat` that the producers use";
                return Err(Error::new(ErrorKind::Config, message));
            }
        };
        let route = if self.is_v2 && ids.content_id.is_some() { "ids/{}/{}/" } else { "ids/{}/{}" };
        let (text, references) = (
            Request::get(route, &[&kind, &number])?,
            Request::get("ids/{}/{}/references", &[&kind, &number])?,
        );
        Ok(Content { source: self.source(text, references).await?, ids, rules: Vec::new() })
    }

    async fn version(&self, subject: &Subject, version: &Version) -> Result<Entry> {
        let rest = match (self.is_v2, version) {
            (true, Version::Latest) => "meta",
            (true, _) => "versions/{}/meta",
            (false, Version::Latest) => "versions/branch=latest",
            (false, _) => "versions/{}",
        };
        self.entry(self.call(in_artifact(Method::GET, subject, rest, &version.to_string())?).await?)
            .await
    }

    async fn referenced(&self, Reference { subject, version, .. }: &Reference) -> Result<Content> {
        if *version == Version::Latest {
            return Ok(self.version(subject, version).await?.content);
        }
        let get = |rest| in_artifact(Method::GET, subject, rest, &version.to_string());
        let text = get(if self.is_v2 { "versions/{}" } else { "versions/{}/content" })?;
        Ok(Content {
            source: self.source(text, get("versions/{}/references")?).await?,
            ids: Ids::default(),
            rules: Vec::new(),
        })
    }

    async fn versions(&self, subject: &Subject) -> Result<Vec<Version>> {
        let mut all: Vec<Metadata> = Vec::new();
        for _ in 0..MAX_PAGES {
            let request = in_artifact(Method::GET, subject, "versions", "")?
                .query("offset", Some(all.len()))
                .query("limit", Some(PAGE));
            let Listing { count, versions } = self.call(request).await?;
            let is_last = versions.is_empty() || all.len() + versions.len() >= count;
            all.extend(versions);
            if is_last {
                all.sort_by_key(|version| version.global_id);
                return Ok(all
                    .iter()
                    .filter(|version| version.is_enabled())
                    .map(|version| version.version.as_str().into())
                    .collect());
            }
        }
        Err(Error::new(
            ErrorKind::Limit,
            format_args!("`{subject}` has more than {MAX_PAGES} pages of versions"),
        ))
    }

    async fn register(&self, subject: &Subject, source: &Source) -> Result<Ids> {
        #[derive(Deserialize)]
        struct Created {
            version: Metadata,
        }
        let request = Request::new(Method::POST, "groups/{}/artifacts", &[&group(subject)])?;
        if self.is_v2 {
            let request = request.query("ifExists", Some("RETURN_OR_UPDATE"));
            let request = request
                .header("X-Registry-ArtifactId", &subject.name)
                .header("X-Registry-ArtifactType", "AVRO");
            return Ok(self
                .call::<Metadata>(v2_body(request, source, "application/create.extended+json"))
                .await?
                .ids());
        }
        let content = json!({ "content": source.text, "contentType": JSON, "references": wire_references(source) });
        let body = json!({ "artifactId": subject.name, "artifactType": "AVRO", "firstVersion": { "content": content } });
        Ok(self
            .call::<Created>(
                request.query("ifExists", Some("FIND_OR_CREATE_VERSION")).body(JSON, body),
            )
            .await?
            .version
            .ids())
    }

    /// By exact content: Apicurio's canonical form merges schemas that resolve differently.
    async fn look_up(&self, subject: &Subject, source: &Source) -> Result<Entry> {
        if self.is_v2 {
            let request = v2_body(
                in_artifact(Method::POST, subject, "meta", "")?,
                source,
                "application/get.extended+json",
            );
            return self.entry(self.call(request).await?).await;
        }
        let filters = [
            ("groupId", group(subject)),
            ("artifactId", &subject.name),
            ("artifactType", "AVRO"),
            ("orderby", "globalId"),
            ("order", "desc"),
        ];
        let request = filters
            .iter()
            .fold(Request::new(Method::POST, "search/versions", &[])?, |request, (key, value)| {
                request.query(key, Some(value))
            });
        let listing: Listing = self.call(request.body(JSON, &source.text)).await?;
        let newest = listing.versions.into_iter().find(Metadata::is_enabled);
        self.entry(newest.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format_args!("`{subject}` has no such content"))
        })?)
        .await
    }

    async fn level(&self, subject: Option<&Subject>) -> Result<Compatibility> {
        let mut places = Vec::new();
        if let Some(subject) = subject {
            places.push(in_artifact(Method::GET, subject, "rules/COMPATIBILITY", "")?);
            if !self.is_v2 && subject.group.is_some() {
                places.push(Request::get("groups/{}/rules/COMPATIBILITY", &[&group(subject)])?);
            }
        }
        for request in places.into_iter().chain([Request::get("admin/rules/COMPATIBILITY", &[])?]) {
            if let Some(level) = self.rule(request).await? {
                return Ok(level);
            }
        }
        Ok(Compatibility::None)
    }
}
