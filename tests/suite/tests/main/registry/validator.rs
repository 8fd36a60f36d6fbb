//! Messages checked against a topic's subject.

use std::time::Duration;

use avro_runtime::blocking::{Registry, Validator};
use avro_runtime::registry::{Deletion, RegistryBuilder};
use avro_runtime::wire::WireFormat;
use avro_runtime::{Compatibility, SerdeConfig, SubjectStrategy, schema_of};
use avro_tests::{fails, hex, record, schema};

#[test]
fn a_named_schema_must_be_a_version_of_the_subject() {
    let registry = Registry::new("mock://").unwrap();
    let validator = Validator::for_topic(&registry, "t");
    let validate = |message: &str| validator.validate(Some(&hex(message)), &());
    registry.register("t-value", schema_of::<i32>()).unwrap();
    registry.register("other", schema_of::<String>()).unwrap();
    validate("00 00000001 02").unwrap();
    validator.validate(None, &()).unwrap();
    fails(validate("00 00000001 80"), "truncated");
    fails(validate("00 00000009 02"), "schema ID 9");
    for _ in 0..2 {
        assert!(
            fails(
                validate("00 00000002 00"),
                "schema ID 2 is not a version of the subject `t-value`"
            )
            .is_bad_message()
        );
    }
    registry.register("t-value", schema_of::<i64>()).unwrap();
    validate("00 00000003 02").unwrap();
}

#[test]
fn under_a_record_strategy_each_record_has_its_subject() {
    let registry = Registry::new("mock://").unwrap();
    registry.register("t-A", &record("A", "")).unwrap();
    registry.register("u-B", &record("B", "")).unwrap();
    let validator = Validator::with_config(
        &registry,
        SerdeConfig::topic("t").strategy(SubjectStrategy::TopicRecord),
    );
    validator.validate(Some(&hex("00 00000001")), &()).unwrap();
    fails(validator.validate(Some(&hex("00 00000002")), &()), "not a version of the subject `t-B`");
}

#[test]
fn the_level_picks_the_version_for_a_message_that_names_none() {
    let registry = Registry::new("mock://").unwrap();
    registry.set_level(None, Compatibility::None).unwrap();
    for size in 1..=4 {
        registry
            .register("t-value", &schema(&format!("{{'type':'fixed','name':'F','size':{size}}}")))
            .unwrap();
    }
    let accepted = Compatibility::ALL.map(|level| {
        registry.set_level(Some(&"t-value".into()), level).unwrap();
        let validator =
            Validator::with_config(&registry, SerdeConfig::topic("t").format(WireFormat::BARE));
        Vec::from_iter(
            (1..=4).filter(|&size| validator.validate(Some(&vec![7; size]), &()).is_ok()),
        )
    });
    assert_eq!(accepted, [&[1, 2, 3, 4][..], &[4], &[4], &[3], &[1], &[4], &[4]]);
}

#[test]
fn a_deleted_version_is_refused_once_the_last_look_has_expired() {
    let ttl = Duration::from_millis(50);
    let registry =
        Registry::from_builder(&RegistryBuilder::new("mock://").latest_ttl(ttl)).unwrap();
    registry.register("t-value", schema_of::<i32>()).unwrap();
    registry.register("t-value", schema_of::<i64>()).unwrap();
    let validator = Validator::for_topic(&registry, "t");
    let validate = |message: &str| validator.validate(Some(&hex(message)), &());
    validate("00 00000001 02").unwrap();
    validate("00 00000001 04").unwrap();

    registry.delete_version("t-value", 1, Deletion::Soft).unwrap();
    std::thread::sleep(ttl);
    fails(validate("00 00000001 02"), "schema ID 1 is not a version");
    validate("00 00000002 02").unwrap();
}
