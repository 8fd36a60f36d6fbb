//! Apicurio's routes, against replies in the shapes of its OpenAPI descriptions.

use avro_runtime::registry::{Source, Subject, Version};
use avro_runtime::wire::{ContentId, GlobalId, WireFormat};
use avro_runtime::{
    AvroDeserializer, AvroSerializer, Compatibility, ErrorKind, Registry, SerdeConfig,
    SubjectStrategy,
};
use avro_test_support::http::{Stub, reply};
use avro_tests::generated::shop::common::Address;
use avro_tests::{fails, hex};
use serde_json::{Value, json};

/// Answers exactly these routes, below the API's root.
fn serve(api: &'static str, routes: Vec<(&'static str, Value)>) -> (Stub, Registry) {
    let stub = Stub::start(move |request| {
        let line = request.line.replacen(&format!("/apis/registry/{api}"), "", 1);
        match routes.iter().find(|(route, _)| *route == line) {
            Some((_, body)) => reply(body["status"].as_u64().unwrap_or(200) as u16, body),
            None => reply(
                404,
                json!({"status": 404, "title": format!("no {line}"), "name": "ArtifactNotFoundException"}),
            ),
        }
    });
    let registry = Registry::new(&format!("{}/apis/registry/{api}", stub.url())).unwrap();
    (stub, registry)
}

fn address() -> Value {
    json!({"type": "record", "name": "shop.common.Address", "fields": [{"name": "city", "type": "string"}]})
}

fn metadata(version: &str, global_id: i64) -> Value {
    json!({"version": version, "globalId": global_id, "contentId": 5, "state": "ENABLED"})
}

#[tokio::test]
async fn ids_of_either_kind_are_read_with_their_references() {
    let (outer, references) = (
        json!(["null", "shop.common.Address"]),
        json!([{"groupId": null, "artifactId": "a/b", "version": "1.0", "name": "shop.common.Address"}]),
    );
    let inner = "GET /groups/default/artifacts/a%2Fb/versions/1.0";
    let shared = vec![
        ("GET /ids/globalIds/9", outer.clone()),
        ("GET /ids/globalIds/9/references", references.clone()),
        ("GET /ids/contentIds/5/references", references),
        ("GET /groups/default/artifacts/a%2Fb/versions/1.0/references", json!([])),
    ];
    let v2 = [shared.clone(), vec![("GET /ids/contentIds/5/", outer.clone()), (inner, address())]]
        .concat();
    let v3 = [
        shared,
        vec![
            ("GET /ids/contentIds/5", outer),
            ("GET /groups/default/artifacts/a%2Fb/versions/1.0/content", address()),
        ],
    ]
    .concat();
    for (_stub, registry) in [serve("v2", v2), serve("v3", v3)] {
        let read = async |format, id: &str| {
            let deserializer = AvroDeserializer::<Address>::with_config(
                &registry,
                SerdeConfig::new().format(format),
            );
            deserializer.deserialize(&hex(&format!("00 {id} 02 0261"))).await
        };
        assert_eq!(read(WireFormat::APICURIO_3, "00000005").await.unwrap().city, "a");
        assert_eq!(read(WireFormat::APICURIO_2, "0000000000000009").await.unwrap().city, "a");
        assert_eq!(
            read(WireFormat::APICURIO_GLOBAL_ID_4, "00000005").await.unwrap_err().kind(),
            ErrorKind::NotFound
        );
        fails(read(WireFormat::CONFLUENT, "00000005").await, "choose the `WireFormat`");
    }
}

fn content_of_nine() -> Vec<(&'static str, Value)> {
    vec![("GET /ids/globalIds/9", address()), ("GET /ids/globalIds/9/references", json!([]))]
}

#[tokio::test]
async fn version_3_creates_finds_and_lists() {
    let disabled = json!({"version": "3", "globalId": 10, "contentId": 6, "state": "DISABLED"});
    let routes = vec![
        (
            "POST /groups/shop.common/artifacts?ifExists=FIND_OR_CREATE_VERSION",
            json!({"artifact": {}, "version": metadata("2", 9)}),
        ),
        (
            "POST /groups/default/artifacts?ifExists=FIND_OR_CREATE_VERSION",
            json!({"status": 400, "title": "Incompatible", "causes": [{"description": "no default"}]}),
        ),
        (
            "POST /search/versions?groupId=g&artifactId=a&artifactType=AVRO&orderby=globalId&order=desc",
            json!({"count": 2, "versions": [disabled, metadata("2", 9)]}),
        ),
        ("GET /groups/g/artifacts/a/versions/branch=latest", metadata("2", 9)),
        ("GET /groups/g/artifacts/a/versions/1.0", metadata("1.0", 9)),
        (
            "GET /groups/g/artifacts/a/versions?offset=0&limit=500",
            json!({"count": 3, "versions": [disabled, metadata("2", 9)]}),
        ),
        (
            "GET /groups/g/artifacts/a/versions?offset=2&limit=500",
            json!({"count": 3, "versions": [metadata("1.0", 4)]}),
        ),
        ("GET /groups/g/rules/COMPATIBILITY", json!({"config": "FULL"})),
    ];
    let ((stub, registry), subject) =
        (serve("v3", [routes, content_of_nine()].concat()), Subject::in_group("g", "a"));
    let config = SerdeConfig::topic("t")
        .strategy(SubjectStrategy::GroupedTopicRecord)
        .format(WireFormat::APICURIO_3);
    let serializer = AvroSerializer::<Address>::new(&registry, config).await.unwrap();
    assert_eq!(
        serializer.serialize(&Address { city: String::new() }).unwrap(),
        hex("00 00000005 00")
    );
    let sent: Value = serde_json::from_str(&stub.requests()[0].body).unwrap();
    assert_eq!(
        (&sent["artifactId"], &sent["firstVersion"]["content"]["contentType"]),
        (&json!("t-Address"), &json!("application/json"))
    );

    let found = registry.look_up(&subject, Source::new(address().to_string())).await.unwrap();
    assert_eq!(
        (found.version, found.content.ids.global_id, found.content.ids.content_id),
        (Version::Number(2), Some(GlobalId(9)), Some(ContentId(5)))
    );
    assert_eq!(
        (
            registry.latest(&subject).await.unwrap().version,
            registry.version(&subject, "1.0").await.unwrap().version
        ),
        (2.into(), "1.0".into())
    );
    assert_eq!(registry.versions(&subject).await.unwrap(), ["1.0".into(), Version::Number(2)]);
    assert_eq!(
        (registry.level(Some(&subject)).await.unwrap(), registry.level(None).await.unwrap()),
        (Compatibility::Full, Compatibility::None)
    );
    assert_eq!(
        fails(registry.register("x", Source::new("\"int\"")).await, "Incompatible; no default")
            .kind(),
        ErrorKind::Rejected
    );
}

#[tokio::test]
async fn version_2_creates_and_finds() {
    let routes = vec![
        ("POST /groups/default/artifacts?ifExists=RETURN_OR_UPDATE", metadata("2", 9)),
        ("POST /groups/default/artifacts/t/meta", metadata("2", 9)),
        ("GET /groups/default/artifacts/t/meta", metadata("2", 9)),
        ("GET /groups/default/artifacts/t/versions/1/meta", metadata("1", 9)),
        ("GET /groups/default/artifacts/t/rules/COMPATIBILITY", json!({"config": "FORWARD"})),
    ];
    let (stub, registry) = serve("v2", [routes, content_of_nine()].concat());
    registry
        .register("t", Source::new("\"X\"").reference("X", Subject::in_group("g", "x"), 1))
        .await
        .unwrap();
    let config = SerdeConfig::topic("t")
        .strategy(SubjectStrategy::SimpleTopic)
        .format(WireFormat::APICURIO_2);
    let message = AvroSerializer::new(&registry, config)
        .await
        .unwrap()
        .to_message(Some(&Address { city: String::new() }))
        .unwrap();
    assert_eq!(message.headers[0], ("apicurio.value.globalId".to_owned(), hex("0000000000000009")));

    let [extended, plain, ..] = &stub.requests()[..] else { panic!() };
    let references = json!([{"groupId": "g", "artifactId": "x", "version": "1", "name": "X"}]);
    assert_eq!(
        serde_json::from_str::<Value>(&extended.body).unwrap(),
        json!({"content": "\"X\"", "references": references})
    );
    assert_eq!(
        (extended.header("content-type"), plain.header("x-registry-artifactid")),
        (Some("application/create.extended+json"), Some("t"))
    );
    assert_eq!(plain.body, avro_runtime::schema_of::<Address>().json());

    assert_eq!(
        registry.look_up("t", Source::new(address().to_string())).await.unwrap().version,
        2.into()
    );
    assert_eq!(
        (
            registry.latest("t").await.unwrap().version,
            registry.version("t", 1).await.unwrap().version
        ),
        (2.into(), 1.into())
    );
    assert_eq!(registry.level(Some(&"t".into())).await.unwrap(), Compatibility::Forward);
}
