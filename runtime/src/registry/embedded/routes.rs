//! Confluent's REST routes over a [`Store`].

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Refusal;
use super::store::{Content, Store, Version};
use crate::Compatibility;
use crate::registry::confluent::WireReference;
use crate::registry::request::Request;

pub(super) fn route(store: &mut Store, request: &Request) -> Result<String, Refusal> {
    let flag = |name: &str| {
        request.query.iter().any(|(key, value)| key == name && value.eq_ignore_ascii_case("true"))
    };
    let (deleted, permanent) = (flag("deleted"), flag("permanent"));
    let path: Vec<&str> =
        request.segments.iter().map(String::as_str).filter(|segment| !segment.is_empty()).collect();
    let reply = match (request.method.as_str(), &path[..]) {
        ("GET", []) => json!({}),
        ("GET", ["schemas", "types"]) => json!(["AVRO"]),
        ("GET", ["schemas", "ids", id]) => describe(store.by_id(id.parse().ok())?),
        ("GET", ["schemas", "guids", guid]) => {
            describe(store.by_id(guid.parse().ok().and_then(|guid| store.id_of(guid)))?)
        }
        ("GET", ["schemas", "ids", id, listing @ ("versions" | "subjects")]) => {
            store.by_id(id.parse().ok())?;
            let users = store.all(deleted).filter(|(_, version)| id.parse() == Ok(version.id));
            users
                .map(|(subject, v)| {
                    if *listing == "subjects" {
                        json!(subject)
                    } else {
                        json!({ "subject": subject, "version": v.number })
                    }
                })
                .collect()
        }
        ("GET", ["subjects"]) => store
            .subjects
            .keys()
            .filter(|subject| store.versions(subject, deleted).is_ok())
            .cloned()
            .collect(),
        ("GET", ["subjects", subject, "versions"]) => {
            store.versions(subject, deleted)?.iter().map(|version| version.number).collect()
        }
        ("GET", ["subjects", subject, "versions", number]) => {
            describe_version(store, subject, store.version(subject, number, deleted)?)
        }
        ("GET", ["subjects", subject, "versions", number, "schema"]) => {
            return Ok(store.content(store.version(subject, number, deleted)?).text.clone());
        }
        ("GET", ["subjects", subject, "versions", number, "referencedby"]) => {
            json!(store.referrers(subject, store.version(subject, number, true)?))
        }
        ("POST", ["subjects", subject, "versions"]) => {
            let version = store.register(subject, submitted(store, request)?)?;
            describe_version(store, subject, version)
        }
        ("POST", ["subjects", subject]) => {
            store.versions(subject, deleted)?;
            describe_version(
                store,
                subject,
                store.look_up(subject, &submitted(store, request)?, deleted)?,
            )
        }
        ("DELETE", ["subjects", subject]) => json!(store.delete(subject, None, permanent)?),
        ("DELETE", ["subjects", subject, "versions", number]) => {
            json!(store.delete(subject, Some(number), permanent)?[0])
        }
        ("POST", ["compatibility", "subjects", subject, "versions", number @ ..])
            if number.len() < 2 =>
        {
            check(store, request, subject, number.first().copied(), flag("verbose"))?
        }
        (_, ["config", subject @ ..]) if subject.len() < 2 => {
            config(store, request, subject.first().copied(), flag("defaultToGlobal"))?
        }
        _ => return Err(Refusal(404, "HTTP 404 Not Found".to_owned())),
    };
    Ok(reply.to_string())
}

fn body<T: DeserializeOwned>(request: &Request) -> Result<T, Refusal> {
    let content_type = request.headers.iter().find(|(name, _)| *name == "Content-Type");
    if content_type
        .is_some_and(|(_, media)| !media.contains("json") && !media.contains("octet-stream"))
    {
        return Err(Refusal(415, "HTTP 415 Unsupported Media Type".to_owned()));
    }
    serde_json::from_str(request.body.as_deref().unwrap_or_default())
        .map_err(|error| Refusal(422, error.to_string()))
}

fn submitted(store: &Store, request: &Request) -> Result<Content, Refusal> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Submission {
        schema: String,
        schema_type: Option<String>,
        references: Option<Vec<WireReference>>,
    }
    let Submission { schema, schema_type, references } = body(request)?;
    match schema_type.as_deref() {
        None | Some("AVRO") => store.parse(&schema, references.unwrap_or_default()),
        Some(other) => {
            Err(Refusal(42201, format!("This registry only holds Avro schemas, not {other}")))
        }
    }
}

fn describe(content: &Content) -> Value {
    let mut reply = json!({ "schema": content.text, "guid": content.guid.to_string() });
    if !content.references.is_empty() {
        reply["references"] = json!(content.references);
    }
    reply
}

fn describe_version(store: &Store, subject: &str, version: Version) -> Value {
    let mut reply = describe(store.content(version));
    (reply["subject"], reply["version"], reply["id"]) =
        (json!(subject), json!(version.number), json!(version.id));
    reply
}

/// Against one version, or without a `number` against all that registering would look at.
fn check(
    store: &Store,
    request: &Request,
    subject: &str,
    number: Option<&str>,
    verbose: bool,
) -> Result<Value, Refusal> {
    let live = store.versions(subject, false).unwrap_or_default();
    let versions = match number {
        Some(number) if !live.is_empty() => vec![store.version(subject, number, false)?],
        None | Some("latest") => live,
        Some(number) => return Err(Refusal(40402, format!("Version {number} not found."))),
    };
    let objections = match submitted(store, request) {
        Ok(content) if number.is_none() && store.look_up(subject, &content, false).is_ok() => {
            Vec::new()
        }
        Ok(content) => store.objections(subject, &content, &versions),
        Err(Refusal(42201, why)) if verbose => vec![why],
        Err(refusal) => return Err(refusal),
    };
    let mut reply = json!({ "is_compatible": objections.is_empty() });
    if verbose {
        reply["messages"] = json!(objections);
    }
    Ok(reply)
}

fn config(
    store: &mut Store,
    request: &Request,
    subject: Option<&str>,
    default_to_global: bool,
) -> Result<Value, Refusal> {
    let unset = || {
        Refusal(
            40408,
            "The subject does not have subject-level compatibility configured".to_owned(),
        )
    };
    let level = match (request.method.as_str(), subject) {
        ("GET", None) => store.level,
        ("GET", Some(subject)) if default_to_global => store.level_of(subject),
        ("GET", Some(subject)) => *store.subject_levels.get(subject).ok_or_else(unset)?,
        ("DELETE", None) => std::mem::take(&mut store.level),
        ("DELETE", Some(subject)) => store.subject_levels.remove(subject).ok_or_else(unset)?,
        ("PUT", _) => {
            let level = body::<Value>(request)?["compatibility"]
                .as_str()
                .unwrap_or_default()
                .parse::<Compatibility>();
            let level = level.map_err(|error| Refusal(42203, error.to_string()))?;
            *subject.map_or(&mut store.level, |subject| {
                store.subject_levels.entry(subject.to_owned()).or_default()
            }) = level;
            return Ok(json!({ "compatibility": level.as_str() }));
        }
        _ => return Err(Refusal(405, "HTTP 405 Method Not Allowed".to_owned())),
    };
    Ok(json!({ "compatibilityLevel": level.as_str() }))
}
