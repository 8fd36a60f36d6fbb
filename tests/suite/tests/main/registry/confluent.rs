//! Confluent's API, against the development server and against scripted replies.

use avro_runtime::registry::{
    Backend, Content, Deletion, Ids, Server, Source, Version, async_trait,
};
use avro_runtime::wire::SchemaId;
use avro_runtime::{
    AvroDeserializer, AvroSerializer, Compatibility, ErrorKind, Registry, SerdeConfig, schema_of,
};
use avro_test_support::http::{Stub, reply};
use avro_tests::{fails, record, schema};
use serde_json::json;

use super::{impatient, not_found};

#[tokio::test]
async fn the_life_of_a_subject_over_http() {
    let server = Server::start().unwrap();
    let (registry, name) = (Registry::new(&server.url()).unwrap(), "a/b+c #d?é%");
    let (v1, v2) =
        (record("R", "{'name':'a','type':'int'}"), record("R", "{'name':'a','type':'long'}"));
    assert!(registry.check(name, &v2).await.unwrap().is_compatible);
    let ids = registry.register(name, &v1).await.unwrap();
    assert_eq!(
        registry
            .register(
                "other",
                &schema(
                    "{'name':'R','type':'record','fields':[{'type':{'type':'int'},'name':'a'}]}"
                )
            )
            .await
            .unwrap(),
        ids
    );
    assert_eq!(
        (
            registry.register(name, &v2).await.unwrap().id,
            registry.register(name, &v1).await.unwrap().id
        ),
        (Some(2), Some(1))
    );
    assert_eq!(
        (registry.subjects().await.unwrap(), registry.versions(name).await.unwrap()),
        (vec![name.into(), "other".into()], vec![1.into(), 2.into()])
    );
    assert_eq!(
        (
            registry.latest(name).await.unwrap().schema.json(),
            registry.schema(ids.guid.unwrap()).await.unwrap().json()
        ),
        (v2.json(), v1.json())
    );

    let broken = record("R", "{'name':'b','type':'int'}");
    assert!(registry.check(name, &broken).await.unwrap().messages[0].contains("R.b"));
    assert_eq!(
        fails(registry.register(name, &broken).await, "409 Conflict").kind(),
        ErrorKind::Rejected
    );
    registry.set_level(Some(&name.into()), Compatibility::None).await.unwrap();
    assert_eq!(
        (registry.level(Some(&name.into())).await.unwrap(), registry.level(None).await.unwrap()),
        (Compatibility::None, Compatibility::Backward)
    );
    registry.register(name, &broken).await.unwrap();

    fails(registry.delete_version(name, 3, Deletion::Permanent).await, "40407");
    registry.delete_version(name, 3, Deletion::Soft).await.unwrap();
    assert_eq!(
        (registry.latest(name).await.unwrap().version, registry.schema(3).await.unwrap().json()),
        (Version::Number(2), broken.json())
    );
    for deletion in [Deletion::Soft, Deletion::Permanent] {
        registry.delete_subject(name, deletion).await.unwrap();
    }
    assert_eq!(fails(registry.latest(name).await, "40401").kind(), ErrorKind::NotFound);
    fails(registry.latest("..").await, "cannot be a name");
}

#[tokio::test]
async fn mock_registries_are_separate_unless_they_share_a_name() {
    for (url, is_shared) in [("mock://", false), ("mock://shared-by-name", true)] {
        Registry::new(url).unwrap().register("s", schema_of::<i32>()).await.unwrap();
        assert_eq!(Registry::new(url).unwrap().schema(1).await.is_ok(), is_shared);
    }
}

#[tokio::test]
async fn references_resolve_through_a_diamond_and_past_a_soft_delete() {
    let registry = Registry::new("mock://").unwrap();
    let holder = |name: &str, held: &[&str]| {
        let fields: Vec<_> =
            held.iter().map(|ty| json!({"name": ty.to_lowercase(), "type": ty})).collect();
        held.iter().fold(
            Source::new(json!({"type": "record", "name": name, "fields": fields}).to_string()),
            |source, ty| source.reference(*ty, *ty, 1),
        )
    };
    for (name, held) in
        [("Base", &[][..]), ("Left", &["Base"]), ("Right", &["Base"]), ("Top", &["Left", "Right"])]
    {
        registry.register(name, holder(name, held)).await.unwrap();
    }
    fails(registry.delete_subject("Base", Deletion::Soft).await, "42206");
    for name in ["Top", "Left"] {
        registry.delete_subject(name, Deletion::Soft).await.unwrap();
    }
    assert_eq!(registry.schema(4).await.unwrap().json().matches(r#""type":"record""#).count(), 4);
}

#[tokio::test]
async fn references_stay_in_their_context_and_cycles_are_refused() {
    let stub = Stub::start(|request| {
        let next = if request.line.contains("%3Aa/") { "b" } else { "a" };
        reply(
            200,
            json!({"schema": "\"int\"", "version": 1, "references": [{"name": next, "subject": next, "version": 1}]}),
        )
    });
    let deserializer = AvroDeserializer::<i32>::with_config(
        &Registry::new(&stub.url()).unwrap(),
        SerdeConfig::subject(":.eu:top"),
    );
    fails(
        deserializer.deserialize(&[0, 0, 0, 0, 1, 0]).await,
        "cycle: `:.eu:a` version 1 -> `:.eu:b` version 1 -> `:.eu:a` version 1",
    );
    assert_eq!(
        stub.lines()[..2],
        [
            "GET /schemas/ids/1?subject=%3A.eu%3Atop",
            "GET /subjects/%3A.eu%3Aa/versions/1?deleted=true"
        ]
    );
}

#[tokio::test]
async fn requests_hold_only_what_every_server_accepts() {
    let stub = Stub::start(|request| {
        if request.line.contains("/versions?") { reply(200, r#"{"id":1}"#) } else { not_found() }
    });
    impatient(&format!("{}/contexts/.eu", stub.url()))
        .normalize(true)
        .build()
        .unwrap()
        .register("a/b+c#", schema_of::<i32>())
        .await
        .unwrap();
    let request = &stub.requests()[0];
    assert_eq!(
        (&*request.line, &*request.body),
        (
            "POST /contexts/.eu/subjects/a%2Fb%2Bc%23/versions?normalize=true",
            r#"{"schema":"\"int\""}"#
        )
    );
    assert_eq!(request.header("content-type"), Some("application/vnd.schemaregistry.v1+json"));
}

#[tokio::test]
async fn data_rules_and_other_schema_types_are_refused() {
    let registry_with = |extra: serde_json::Value| {
        let mut schema = json!({"id": 1, "schema": "\"int\""});
        schema.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        // As on 7.x, only the ID comes back from registering.
        Registry::new(
            &Stub::start(move |request| {
                reply(
                    200,
                    if request.line.starts_with("POST") {
                        json!({"id": 1})
                    } else {
                        schema.clone()
                    },
                )
            })
            .url(),
        )
        .unwrap()
    };
    let rule = |mode, disabled| json!({"ruleSet": {"domainRules": [{"name": "pii", "type": "ENCRYPT", "mode": mode, "disabled": disabled}]}});
    let (message, encrypted) = ([0, 0, 0, 0, 1, 2], registry_with(rule("WRITEREAD", false)));
    fails(AvroSerializer::<i32>::for_topic(&encrypted, "t").await, "the data rule `pii` (ENCRYPT)");
    fails(AvroDeserializer::<i32>::new(&encrypted).deserialize(&message).await, "the data rule");
    AvroSerializer::<i32>::new(&encrypted, SerdeConfig::topic("t").ignore_data_rules())
        .await
        .unwrap();
    AvroSerializer::<i32>::for_topic(&registry_with(rule("WRITEREAD", true)), "t").await.unwrap();
    assert_eq!(
        AvroDeserializer::<i32>::new(&registry_with(rule("WRITE", false)))
            .deserialize(&message)
            .await
            .unwrap(),
        1
    );
    fails(
        registry_with(json!({"schemaType": "PROTOBUF"})).schema(1).await,
        "it is a PROTOBUF schema",
    );
}

#[tokio::test]
async fn a_back_end_of_ones_own_needs_one_method() {
    struct AlwaysInt;

    #[async_trait]
    impl Backend for AlwaysInt {
        async fn content(
            &self,
            _: SchemaId,
            _: Option<&avro_runtime::registry::Subject>,
        ) -> avro_runtime::Result<Content> {
            Ok(Content { source: Source::new("\"int\""), ids: Ids::default(), rules: Vec::new() })
        }
    }
    let registry = Registry::with_backend(AlwaysInt);
    assert_eq!(
        AvroDeserializer::<f64>::new(&registry).deserialize(&[0, 9, 9, 9, 9, 2]).await.unwrap(),
        1.0
    );
    fails(registry.subjects().await, "cannot list subjects");
}
