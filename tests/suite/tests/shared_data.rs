//! Against results that others produced: Apache Avro's test data, and exchanges with a running
//! Karapace. `SHARED_DATA` names the directory that holds them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use avro_runtime::container::{GenericReader, Reader};
use avro_runtime::registry::{Deletion, Server, Source, Subject, Version, reqwest};
use avro_runtime::wire::{Guid, SchemaStore};
use avro_runtime::{AvroRecord, AvroSerializer, ErrorKind, Limits, Registry, Schema};
use avro_test_support::http::{Stub, reply};
use serde_json::{Value, json};

fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SHARED_DATA").expect("SHARED_DATA names the data")).join(path)
}

fn json_lines(path: &str) -> Vec<Value> {
    fs::read_to_string(shared(path))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn canonical_forms_and_fingerprints() {
    let text = fs::read_to_string(shared("apache-avro-data/schema-tests.txt")).unwrap();
    let (mut forms, mut fingerprints) = (0, 0);
    for case in text.split("\n<<INPUT").skip(1) {
        let (input, expected) = case.split_once("\n<<canonical ").unwrap();
        let (schema, mut lines) =
            (Schema::parse(input.trim_end_matches("INPUT")).unwrap(), expected.lines());
        assert_eq!(schema.canonical_form(), lines.next().unwrap());
        forms += 1;
        if let Some(fingerprint) = lines.next().and_then(|line| line.strip_prefix("<<fingerprint "))
        {
            assert_eq!(schema.fingerprint().cast_signed().to_string(), fingerprint);
            fingerprints += 1;
        }
    }
    assert_eq!(
        (forms, fingerprints),
        (text.matches("\n<<canonical").count(), text.matches("\n<<fingerprint").count())
    );
    assert!(fingerprints > 20);
}

#[test]
fn container_files() {
    #[derive(AvroRecord)]
    struct Weather {
        temp: i64,
        station: String,
        time: i64,
    }
    let open =
        |name: &str| fs::File::open(shared(&format!("apache-avro-data/{name}.avro"))).unwrap();
    let sorted = |mut values: Vec<Value>| {
        values.sort_by_key(Value::to_string);
        values
    };
    let expected = json_lines("apache-avro-data/weather.json");
    for name in ["weather", "weather-deflate", "weather-snappy", "weather-zstd", "weather-sorted"] {
        let records = Reader::<Weather, _>::new(open(name)).unwrap().map(Result::unwrap);
        let values: Vec<Value> = records.map(|Weather { temp, station, time }| json!({"station": station, "time": time, "temp": temp})).collect();
        assert!(
            if name == "weather-sorted" {
                sorted(values) == sorted(expected.clone())
            } else {
                values == expected
            },
            "{name}"
        );
    }
    for name in ["syncInMeta", "schemas/simple/data", "schemas/withUnion/data"] {
        let mut reader = GenericReader::new(open(name), Limits::new()).unwrap();
        let ours = std::iter::from_fn(|| reader.read_value()).map(Result::unwrap);
        assert!(
            ours.eq(apache_avro::Reader::new(open(name)).unwrap().map(|value| value.unwrap())),
            "{name}"
        );
    }
}

#[test]
fn the_single_object_message() {
    #[derive(Debug, PartialEq, AvroRecord)]
    #[avro(namespace = "org.apache.avro")]
    struct TestMessage {
        id: i64,
        name: String,
        tags: Vec<String>,
    }
    let message = fs::read(shared("apache-avro-data/messageV1/test_message.bin")).unwrap();
    let value = SchemaStore::<TestMessage>::new().unwrap().decode(&message).unwrap();
    assert_eq!((value.id, &*value.name, value.tags.len()), (42, "Bill", 2));
    assert_eq!(AvroSerializer::single_object().unwrap().serialize(&value).unwrap(), message);
}

#[test]
fn every_real_schema_registers_a_text_that_parses_to_the_same_type() {
    for set in fs::read_dir(shared("sets")).unwrap() {
        let files = avro_build::internal::schema_files(&[set.unwrap().path().join("schemas")], &[])
            .unwrap();
        let loaded = avro_build::internal::Loaded::all(&files).unwrap();
        for (id, name) in loaded.graph().named_types() {
            let parsed =
                Schema::parse(&loaded.text(id)).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert_eq!(
                parsed.graph().fingerprints(parsed.root()),
                loaded.graph().fingerprints(id),
                "{name}"
            );
        }
    }
}

fn exchanges() -> Vec<Value> {
    json_lines("registry/karapace-6.2.jsonl")
}

fn text<'v>(exchange: &'v Value, key: &str) -> &'v str {
    exchange[key].as_str().unwrap_or_default()
}

fn body(exchange: &Value, key: &str) -> Value {
    serde_json::from_str(text(exchange, key)).unwrap_or_default()
}

#[tokio::test]
async fn the_development_server_answers_as_karapace_did_except_where_confluent_differs() {
    let as_confluent = BTreeMap::from([
        ("get_by_guid", (404, 40403)),
        ("compat_all_versions", (200, 0)),
        ("compat_subject_missing", (200, 0)),
        ("config_get_subject_missing", (404, 40408)),
        ("subject_space_as_plus_latest", (404, 40401)),
    ]);
    let (server, client) = (Server::start().unwrap(), reqwest::Client::new());
    for exchange in exchanges() {
        let (case, recorded) = (text(&exchange, "case"), body(&exchange, "response_body"));
        let mut request = client.request(
            text(&exchange, "method").parse().unwrap(),
            server.url() + text(&exchange, "path"),
        );
        for (name, value) in exchange["request_headers"].as_object().unwrap() {
            request = request.header(name, value.as_str().unwrap());
        }
        let response =
            request.body(text(&exchange, "request_body").to_owned()).send().await.unwrap();
        let (status, ours) = (
            response.status().as_u16(),
            serde_json::from_str::<Value>(&response.text().await.unwrap()).unwrap(),
        );
        // A code that only repeats the status, or is missing, says nothing more.
        let code =
            |reply: &Value| reply["error_code"].as_u64().filter(|&code| code > 999).unwrap_or(0);
        let expected = as_confluent
            .get(case)
            .copied()
            .unwrap_or((exchange["status"].as_u64().unwrap() as u16, code(&recorded)));
        assert_eq!((status, code(&ours)), expected, "{case}: {ours}");
        for key in ["id", "version", "subject", "is_compatible", "compatibilityLevel"]
            .iter()
            .filter(|key| recorded.get(key).is_some() && !as_confluent.contains_key(case))
        {
            assert_eq!(ours[key], recorded[key], "{case}");
        }
    }
}

/// Makes the call whose request this exchange recorded; `None` for a route that the client lacks.
async fn call(registry: &Registry, exchange: &Value) -> Option<avro_runtime::Result<Value>> {
    let (path, query) =
        text(exchange, "path").split_once('?').unwrap_or((text(exchange, "path"), ""));
    let segments: Vec<String> = path
        .split('/')
        .skip(1)
        .map(|segment| segment.replace("%2F", "/").replace("%20", " "))
        .collect();
    let sent = body(exchange, "request_body");
    let source = || {
        let references = sent["references"].as_array().into_iter().flatten();
        Some(references.fold(Source::new(sent["schema"].as_str()?), |source, r| {
            source.reference(
                text(r, "name"),
                text(r, "subject"),
                r["version"].as_u64().unwrap() as u32,
            )
        }))
    };
    let version = |found: avro_runtime::registry::Registered| json!({"id": found.content.ids.id, "version": found.version.to_string().parse::<u32>().unwrap()});
    let deletion = if query.contains("permanent") { Deletion::Permanent } else { Deletion::Soft };
    let level = |level: avro_runtime::Compatibility| json!({"compatibilityLevel": level.as_str()});
    Some(
        match (text(exchange, "method"), &Vec::from_iter(segments.iter().map(String::as_str))[..]) {
            ("GET", ["subjects"]) => {
                registry.subjects().await.map(|all| all.iter().map(Subject::to_string).collect())
            }
            ("GET", ["schemas", "ids", id]) => {
                registry.schema(id.parse::<u32>().unwrap()).await.map(|_| json!({}))
            }
            ("GET", ["schemas", "guids", guid]) => {
                registry.schema(guid.parse::<Guid>().unwrap()).await.map(|_| json!({}))
            }
            ("GET", ["subjects", s, "versions"]) => registry
                .versions(*s)
                .await
                .map(|all| all.iter().map(|v| v.to_string().parse::<u32>().unwrap()).collect()),
            ("GET", ["subjects", s, "versions", v]) => {
                registry.version(*s, Version::from(*v)).await.map(version)
            }
            ("POST", ["subjects", s, "versions"]) => {
                registry.register(*s, source()?).await.map(|ids| json!({"id": ids.id}))
            }
            ("POST", ["subjects", s]) => registry.look_up(*s, source()?).await.map(version),
            ("POST", ["compatibility", _, s, _, "latest"]) => registry
                .check(*s, source()?)
                .await
                .map(|verdict| json!({"is_compatible": verdict.is_compatible})),
            ("DELETE", ["subjects", s]) => {
                registry.delete_subject(*s, deletion).await.map(|()| json!({}))
            }
            ("DELETE", ["subjects", s, "versions", v]) => {
                registry.delete_version(*s, *v, deletion).await.map(|()| json!({}))
            }
            ("GET", ["config"]) => registry.level(None).await.map(level),
            ("GET", ["config", s]) => registry.level(Some(&(*s).into())).await.map(level),
            ("PUT", ["config", s @ ..]) => registry
                .set_level(
                    s.first().map(|s| Subject::from(*s)).as_ref(),
                    text(&sent, "compatibility").parse().ok()?,
                )
                .await
                .map(|()| json!({})),
            _ => return None,
        },
    )
}

#[tokio::test]
async fn the_client_handles_each_recorded_exchange() {
    // The exchange at hand is answered first; what follows from it, by the first recording of that route.
    let current = Arc::new(Mutex::new(Value::Null));
    let (script, all) = (current.clone(), exchanges());
    let stub = Stub::start(move |request| {
        let route = |line: &str| line.split('?').next().unwrap().to_owned();
        let is_this = |exchange: &&Value| {
            route(&format!("{} {}", text(exchange, "method"), text(exchange, "path")))
                == route(&request.line)
        };
        match [&*script.lock().unwrap()].into_iter().chain(&all).find(is_this) {
            Some(exchange) => {
                reply(exchange["status"].as_u64().unwrap() as u16, text(exchange, "response_body"))
            }
            None if request.line.starts_with("POST") => reply(404, "\"Not Found\""),
            None => reply(404, json!({"error_code": 40401, "message": "Subject not found."})),
        }
    });
    // Where the client does better than the reply that it got.
    let improved = BTreeMap::from([
        ("lookup_doc_differs", json!({"id": 1, "version": 1})),
        ("compat_subject_missing", json!({"is_compatible": true})),
        ("config_get_subject_unset", json!({"compatibilityLevel": "BACKWARD"})),
        ("config_get_subject_missing", json!({"compatibilityLevel": "BACKWARD"})),
    ]);
    let mut handled = 0;
    for exchange in exchanges().into_iter().filter(|exchange| !text(exchange, "path").contains('+'))
    {
        current.lock().unwrap().clone_from(&exchange);
        let Some(outcome) = call(&Registry::new(&stub.url()).unwrap(), &exchange).await else {
            continue;
        };
        let (case, recorded) = (text(&exchange, "case"), body(&exchange, "response_body"));
        match (improved.get(case), exchange["status"].as_u64().unwrap(), outcome) {
            (Some(expected), _, outcome) => assert_eq!(outcome.unwrap(), *expected, "{case}"),
            (None, 200, Ok(Value::Object(ours))) => {
                ours.iter().for_each(|(key, value)| assert_eq!(*value, recorded[key], "{case}"))
            }
            (None, 200, outcome) => assert_eq!(outcome.unwrap(), recorded, "{case}"),
            (None, status, outcome) => assert_eq!(
                outcome.expect_err(case).kind(),
                if status == 404 { ErrorKind::NotFound } else { ErrorKind::Rejected },
                "{case}"
            ),
        }
        handled += 1;
    }
    assert!(handled >= 78, "{handled}");
}
