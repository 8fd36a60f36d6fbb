//! Wire formats, on plain bytes.

use avro_runtime::wire::{
    ContentId, GlobalId, Guid, HeaderNumber, Placement, Role, SchemaId, SchemaStore, WireFormat,
    single_object_header,
};
use avro_runtime::{AvroSerializer, ErrorKind, TimestampMicros, TimestampMillis, schema_of};
use avro_tests::generated::shop::Order;
use avro_tests::{fails, hex, order};

const GUID: &str = "00112233-4455-6677-8899-aabbccddeeff";

#[test]
fn budi_under_id_42() {
    let serializer =
        AvroSerializer::<String>::with_fixed_id(&WireFormat::CONFLUENT, Role::Value, 42).unwrap();
    assert_eq!(
        serializer.serialize(&"Budi".to_owned()).unwrap(),
        hex("00 00 00 00 2a 08 42 75 64 69")
    );
}

#[test]
fn each_format_writes_and_reads_its_bytes() {
    let (guid, guid_bytes) =
        (SchemaId::Guid(GUID.parse::<Guid>().unwrap()), format!("01{}", GUID.replace('-', "")));
    let (global, content, eight) = (GlobalId(7).into(), ContentId(7).into(), "0000000000000007");
    let cases: [(_, SchemaId, _, &[(&str, &str)]); 11] = [
        (WireFormat::CONFLUENT_GUID, guid, &*guid_bytes, &[]),
        (WireFormat::CONFLUENT_HEADER, guid, "", &[("__key_schema_id", &guid_bytes)]),
        (WireFormat::CONFLUENT_HEADER, 7.into(), "", &[("__key_schema_id", "0000000007")]),
        (
            WireFormat::APICURIO_2,
            global,
            "",
            &[("apicurio.key.globalId", eight), ("apicurio.key.encoding", "42494e415259")],
        ),
        (WireFormat::APICURIO_3, content, "00 00000007", &[]),
        (WireFormat::APICURIO_GLOBAL_ID_4, global, "00 00000007", &[]),
        (WireFormat::apicurio::<GlobalId>(Placement::Prefix8), global, "00 0000000000000007", &[]),
        (
            WireFormat::apicurio::<ContentId>(Placement::HeaderOrPrefix4),
            content,
            "",
            &[("apicurio.key.contentId", eight), ("apicurio.key.encoding", "42494e415259")],
        ),
        (WireFormat::id_header("sid", HeaderNumber::Int64), 7.into(), "", &[("sid", eight)]),
        (
            WireFormat::version_header("v", HeaderNumber::Text),
            SchemaId::Version(12),
            "",
            &[("v", "3132")],
        ),
        (WireFormat::SINGLE_OBJECT, SchemaId::Fingerprint(7), "c301 0700000000000000", &[]),
    ];
    for (format, id, prefix, headers) in cases {
        let message = AvroSerializer::<i32>::with_fixed_id(&format, Role::Key, id)
            .unwrap()
            .to_message(Some(&1))
            .unwrap();
        let (payload, headers) = (
            message.payload.unwrap(),
            Vec::from_iter(headers.iter().map(|(name, value)| (name.to_string(), hex(value)))),
        );
        assert_eq!(
            (&payload, &message.headers),
            (&hex(&format!("{prefix}02")), &headers),
            "{format:?}"
        );
        let frame = format.read(Role::Key, &payload, &headers).unwrap();
        assert_eq!((frame.id, frame.body), (id, &[2][..]));
    }
    assert_eq!(GUID.parse::<Guid>().unwrap().to_string(), GUID);
}

#[test]
fn confluent_reads_the_last_header_first_and_never_falls_back_from_a_bad_one() {
    let payload = hex("00 00000001 02");
    let read = |headers: &[(&str, Vec<u8>)]| {
        WireFormat::CONFLUENT
            .read(Role::Value, &payload, headers)
            .map(|frame| (frame.id, frame.body.len()))
    };
    assert_eq!(read(&[("__key_schema_id", hex("0000000009"))]).unwrap(), (1.into(), 1));
    assert_eq!(
        read(&[("__value_schema_id", hex("0000000008")), ("__value_schema_id", hex("0000000009"))])
            .unwrap(),
        (9.into(), 6)
    );
    fails(
        read(&[("__value_schema_id", hex("000000000900"))]),
        "the header `__value_schema_id` holds",
    );
}

#[test]
fn apicurio_falls_back_to_its_prefix_and_refuses_json() {
    let payload = hex("00 0000000000000009");
    assert_eq!(
        WireFormat::APICURIO_2.read(Role::Value, &payload, &()).unwrap().id,
        GlobalId(9).into()
    );
    fails(
        WireFormat::APICURIO_2.read(Role::Value, &payload, &[("apicurio.value.encoding", "JSON")]),
        "JSON encoding",
    );
    fails(WireFormat::APICURIO_3.stamp(Role::Value, GlobalId(1)), "cannot carry globalId 1");
    fails(WireFormat::APICURIO_3.stamp(Role::Value, ContentId(1 << 40)), "cannot carry");
}

#[test]
fn bad_frames_name_the_cause() {
    let read = |payload: &[u8]| WireFormat::CONFLUENT.read(Role::Value, payload, &()).map(drop);
    assert_eq!(
        fails(read(b"{\"id\":1}"), "wrong magic byte: the message starts with [7b]").kind(),
        ErrorKind::Frame
    );
    fails(read(&[0, 0, 0]), "too short: it has 3 bytes");
    fails(read(&[]), "too short: it has 0 bytes");
    fails(read(&[1; 16]), "its frame alone takes 17");
    fails(
        WireFormat::id_header("sid", HeaderNumber::Text).read(Role::Value, &[], &()),
        "no `sid` header",
    );
}

#[test]
fn a_header_is_never_silently_dropped_and_a_tombstone_has_none() {
    let serializer =
        AvroSerializer::<i32>::with_fixed_id(&WireFormat::CONFLUENT_HEADER, Role::Value, 1)
            .unwrap();
    fails(serializer.serialize(&1), "use `to_message`");
    let tombstone = serializer.to_message(None).unwrap();
    assert_eq!((tombstone.payload, tombstone.headers), (None, vec![]));
}

#[test]
fn only_confluent_leaves_out_the_length_of_top_level_bytes() {
    let write = |format, id: SchemaId| {
        AvroSerializer::<[u8]>::with_fixed_id(format, Role::Value, id)
            .unwrap()
            .serialize(&[9; 70])
            .unwrap()
    };
    assert_eq!(write(&WireFormat::CONFLUENT, 1.into())[5..], [9; 70]);
    assert_eq!(write(&WireFormat::APICURIO_3, ContentId(1).into())[5..8], [0x8c, 1, 9]);
}

#[test]
fn single_objects_come_from_a_local_store() {
    const HEADER: [u8; 10] = single_object_header(Order::FINGERPRINT);
    let message = AvroSerializer::<Order>::single_object().unwrap().serialize(&order(1)).unwrap();
    assert_eq!(
        (&message[..10], SchemaStore::<Order>::new().unwrap().decode(&message).unwrap()),
        (&HEADER[..], order(1))
    );
    let mut times = SchemaStore::<TimestampMicros>::new().unwrap();
    fails(times.decode(&message), "the store has no schema with fingerprint");
    fails(times.add(schema_of::<TimestampMillis>()), "cannot be told apart");
}
