//! Whatever a format reads from a message, it reads again from the stamp of that ID.
#![no_main]

use avro_runtime::wire::{ContentId, HeaderNumber, Placement, Role, WireFormat};

const HEADERS: [&str; 5] = [
    "__value_schema_id",
    "apicurio.value.globalId",
    "apicurio.value.contentId",
    "apicurio.value.encoding",
    "id",
];

libfuzzer_sys::fuzz_target!(|input: (Vec<(u8, &[u8])>, &[u8])| {
    let (headers, payload) = input;
    let headers: Vec<_> = headers
        .into_iter()
        .map(|(name, value)| (HEADERS[usize::from(name) % HEADERS.len()], value))
        .collect();
    let presets = [
        WireFormat::CONFLUENT,
        WireFormat::CONFLUENT_GUID,
        WireFormat::CONFLUENT_HEADER,
        WireFormat::APICURIO_2,
        WireFormat::APICURIO_3,
    ];
    let custom = [HeaderNumber::Text, HeaderNumber::Int32, HeaderNumber::Int64]
        .map(|number| WireFormat::id_header("id", number));
    for format in presets
        .into_iter()
        .chain(custom)
        .chain([WireFormat::SINGLE_OBJECT, WireFormat::apicurio::<ContentId>(Placement::Prefix8)])
    {
        let Ok(frame) = format.read(Role::Value, payload, &headers) else { continue };
        assert!(payload.ends_with(frame.body));
        if let Ok(stamp) = format.stamp(Role::Value, frame.id) {
            assert_eq!(
                format
                    .read(Role::Value, &[&stamp.prefix, frame.body].concat(), &stamp.headers)
                    .unwrap(),
                frame
            );
        }
    }
});
