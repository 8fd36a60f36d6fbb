//! A registry that misbehaves.

use std::thread::sleep;
use std::time::Duration;

use avro_runtime::registry::{Deletion, Version};
use avro_runtime::wire::{HeaderNumber, WireFormat, confluent_header};
use avro_runtime::{
    AvroDeserializer, Error, ErrorKind, Registry, SerdeConfig, blocking, schema_of,
};
use avro_test_support::http::{Request, Response, Stub, reply};
use avro_tests::fails;

use super::{impatient, int_schema, not_found};

fn message(id: u32) -> Vec<u8> {
    [&confluent_header(id)[..], &[14]].concat()
}

/// The error of reading a message, and how many requests were made.
async fn failure(
    answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    part: &str,
) -> (Error, usize) {
    let stub = Stub::start(answer);
    let registry = impatient(&stub.url())
        .timeout(Duration::from_millis(300))
        .max_reply_bytes(1000)
        .build()
        .unwrap();
    let error = fails(AvroDeserializer::<i32>::new(&registry).deserialize(&message(1)).await, part);
    assert!(
        error
            .to_string()
            .starts_with(&format!("cannot get schema ID 1: GET {}/schemas/ids/1 ", stub.url())),
        "{error}"
    );
    (error, stub.requests().len())
}

#[tokio::test]
async fn passing_failures_are_retried_and_never_blamed_on_the_message() {
    let cut = "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{\"sch";
    for (error, requests) in [
        failure(
            |_| reply(500, r#"{"error_code":50001,"message":"store"}"#),
            "500 Internal Server Error (error 50001): store",
        )
        .await,
        failure(|_| reply(502, "<html>Bad Gateway</html>"), "not one of a schema registry").await,
        failure(|_| Response::Hang, "it timed out").await,
        failure(move |_| Response::Raw(cut.to_owned()), "failed: ").await,
        failure(|_| Response::Raw(String::new()), "failed: ").await,
    ] {
        assert_eq!(
            (error.is_retriable(), error.is_bad_message(), requests),
            (true, false, 4),
            "{error}"
        );
    }
}

#[tokio::test]
async fn other_failures_are_told_apart_and_not_retried() {
    let endless = format!("HTTP/1.1 200 OK\r\n\r\n{}", " ".repeat(5000));
    for ((error, requests), kind) in [
        (failure(|_| not_found(), "Schema not found").await, ErrorKind::NotFound),
        (failure(|_| reply(404, "<html>nginx</html>"), "404").await, ErrorKind::Config),
        (
            failure(|_| reply(200, "<html>Log in</html>"), "not a schema registry's").await,
            ErrorKind::Config,
        ),
        (
            failure(|_| reply(401, r#"{"error":"Unauthorized","reason":"expired"}"#), "expired")
                .await,
            ErrorKind::Unauthorized,
        ),
        (failure(|_| reply(200, " ".repeat(1001)), "max_reply_bytes").await, ErrorKind::Limit),
        (
            failure(move |_| Response::Raw(endless.clone()), "max_reply_bytes").await,
            ErrorKind::Limit,
        ),
    ] {
        assert_eq!((error.kind(), requests), (kind, 1), "{error}");
    }
}

#[tokio::test]
async fn a_failure_is_not_cached_and_a_success_outlives_the_registry() {
    let stub =
        Stub::start(|request| if request.number == 5 { int_schema() } else { reply(429, "{}") });
    let deserializer = AvroDeserializer::<i32>::new(&impatient(&stub.url()).build().unwrap());
    fails(deserializer.deserialize(&message(1)).await, "429");
    for _ in 0..3 {
        assert_eq!(deserializer.deserialize(&message(1)).await.unwrap(), 7);
    }
    assert_eq!(stub.requests().len(), 6);
}

#[tokio::test]
async fn requests_fail_over_and_stay_with_the_address_that_works() {
    let (down, up) = (Stub::start(|_| reply(503, "")), Stub::start(|_| int_schema()));
    let registry = impatient(&format!("{}, {}/", down.url(), up.url())).retries(0).build().unwrap();
    for id in 1..=3 {
        registry.schema(id).await.unwrap();
    }
    assert_eq!((down.requests().len(), up.requests().len()), (1, 3));
}

fn slow_registry() -> (Stub, Registry) {
    let stub = Stub::start(|_| {
        sleep(Duration::from_millis(200));
        int_schema()
    });
    let registry = Registry::new(&stub.url()).unwrap();
    (stub, registry)
}

#[tokio::test(flavor = "multi_thread")]
async fn sixty_four_tasks_that_meet_one_new_id_cause_one_request() {
    let (stub, registry) = slow_registry();
    let deserializer = AvroDeserializer::<i32>::new(&registry);
    let tasks = (0..64)
        .map(|_| deserializer.clone())
        .map(|shared| async move { shared.deserialize(&message(1)).await.unwrap() });
    assert_eq!(tokio::task::JoinSet::from_iter(tasks).join_all().await, [7; 64]);
    assert_eq!(stub.requests().len(), 1);
}

#[tokio::test]
async fn a_cancelled_request_does_not_strand_those_waiting_on_it() {
    let (_stub, registry) = slow_registry();
    let (deserializer, message) = (AvroDeserializer::<i32>::new(&registry), message(1));
    let (cancelled, patient) = tokio::join!(
        tokio::time::timeout(Duration::from_millis(20), deserializer.deserialize(&message)),
        deserializer.deserialize(&message)
    );
    assert_eq!((cancelled.is_err(), patient.unwrap()), (true, 7));
}

#[tokio::test]
async fn a_flood_of_unknown_ids_does_not_reach_the_registry() {
    let stub = Stub::start(
        |request| if request.line.ends_with("/1") { int_schema() } else { not_found() },
    );
    let (deserializer, start) = (
        AvroDeserializer::<i32>::new(&Registry::new(&stub.url()).unwrap()),
        std::time::Instant::now(),
    );
    deserializer.deserialize(&message(1)).await.unwrap();
    for _ in 0..100 {
        assert!(deserializer.deserialize(&message(2)).await.unwrap_err().is_bad_message());
    }
    let mut held_back = 0;
    for id in 3..5000 {
        held_back +=
            usize::from(deserializer.deserialize(&message(id)).await.unwrap_err().is_retriable());
    }
    let allowed = 40 + 10 * (start.elapsed().as_secs() as usize + 1);
    assert!(
        stub.requests().len() <= allowed && held_back >= 4997 - allowed,
        "{} requests",
        stub.requests().len()
    );
    assert_eq!(deserializer.deserialize(&message(1)).await.unwrap(), 7);
}

#[tokio::test]
async fn more_ids_than_slots_are_each_fetched_once() {
    let stub = Stub::start(|_| int_schema());
    let deserializer = AvroDeserializer::<i32>::new(&Registry::new(&stub.url()).unwrap());
    for id in (0..20).chain(0..20) {
        assert_eq!(
            deserializer.open(&message(id * 1024), &()).await.unwrap().id(),
            (id * 1024).into()
        );
    }
    assert_eq!(stub.requests().len(), 20);
}

#[tokio::test]
async fn the_blocking_types_work_and_drop_inside_a_task() {
    let server = avro_runtime::registry::Server::start().unwrap();
    let registry = blocking::Registry::new(&server.url()).unwrap();
    let task = tokio::spawn(async move {
        let message = blocking::AvroSerializer::<i32>::for_topic(&registry, "t")
            .unwrap()
            .serialize(&7)
            .unwrap();
        blocking::AvroDeserializer::<i64>::new(&registry).deserialize(&message).unwrap()
    });
    assert_eq!(task.await.unwrap(), 7);
}

#[tokio::test]
async fn a_missing_guid_route_blames_the_message_only_on_a_real_registry() {
    for is_registry in [true, false] {
        let stub = Stub::start(move |request| match &*request.line {
            "GET /config" if is_registry => reply(200, r#"{"compatibilityLevel":"NONE"}"#),
            _ => reply(404, "Not Found"),
        });
        let deserializer = AvroDeserializer::<i32>::new(&impatient(&stub.url()).build().unwrap());
        let error = deserializer.deserialize(&[1; 18]).await.unwrap_err();
        assert_eq!(error.is_bad_message(), is_registry, "{error}");
        assert!(deserializer.deserialize(&message(1 << 31)).await.unwrap_err().is_bad_message());
    }
}

#[tokio::test]
async fn a_retry_deletes_no_second_version() {
    let stub = Stub::start(|request| match request.number {
        0 => reply(200, r#"{"subject":"s","version":7,"id":1,"schema":"\"int\""}"#),
        _ => reply(504, ""),
    });
    let registry = impatient(&stub.url()).build().unwrap();
    fails(registry.delete_version("s", Version::Latest, Deletion::Soft).await, "504");
    assert!(
        stub.requests()[1..].iter().all(|request| request.line == "DELETE /subjects/s/versions/7")
    );
}

#[tokio::test]
async fn a_version_number_that_is_used_again_is_fetched_again() {
    let registry = Registry::new("mock://").unwrap();
    let config =
        SerdeConfig::subject("s").format(WireFormat::version_header("v", HeaderNumber::Text));
    let read = async |version: &str| {
        let deserializer = AvroDeserializer::<f64>::with_config(&registry, config.clone());
        deserializer.deserialize_message(Some(&[14]), &[("v", version)]).await
    };
    registry.register("s", schema_of::<i32>()).await.unwrap();
    assert_eq!(read("1").await.unwrap(), Some(7.0));
    assert!(read("0").await.unwrap_err().is_bad_message());
    for deletion in [Deletion::Soft, Deletion::Permanent] {
        registry.delete_subject("s", deletion).await.unwrap();
    }
    registry.register("s", schema_of::<f32>()).await.unwrap();
    fails(read("1").await, "truncated");
}
