use std::process::Command;

#[test]
fn two_consumers_share_the_partitions() {
    let mut example = Command::new(env!("CARGO_BIN_EXE_kafka-example"));
    let output =
        example.env_remove("BOOTSTRAP_SERVERS").env_remove("SCHEMA_REGISTRY_URL").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    for expected in ["partitions {0, 1}", "partitions {2, 3}", "1000 payments arrived"] {
        assert!(printed.contains(expected), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    }
}
