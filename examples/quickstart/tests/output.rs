use std::process::Command;

/// It runs against the registry in `SCHEMA_REGISTRY_URL`, if that is set.
#[test]
fn reads_both_versions_into_the_current_order() {
    let output = Command::new(env!("CARGO_BIN_EXE_quickstart")).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    for expected in [
        "02 08 42 75 64 69 00 00 00 00 00 00 29 40\n",
        r#"Order { id: 1, customer: "Budi", amount: 12.5, status: Placed, note: None }"#,
        r#"Order { id: 2, customer: "Sari", amount: 40.0, status: Paid, note: Some("gift") }"#,
    ] {
        assert!(printed.contains(expected), "{printed}");
    }
}
