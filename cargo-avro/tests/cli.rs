//! Runs the program as a user would.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use avro_runtime::blocking::Registry;
use avro_runtime::container::Writer;
use avro_runtime::registry::{Server, Source};
use tempfile::TempDir;

const V1: &str = r#"{"type":"record","name":"shop.Order","fields":[{"name":"id","type":"int"}]}"#;
const V2: &str = r#"{"type":"record","name":"shop.Order","fields":[{"name":"id","type":"long"},{"name":"to","type":["null","Address"],"default":null}]}"#;
const BROKEN: &str = r#"{"type":"record","name":"shop.Order","fields":[{"name":"id","type":"long"},{"name":"total","type":"double"}]}"#;
const ADDRESS: &str =
    r#"{"type":"record","name":"shop.Address","fields":[{"name":"city","type":"string"}]}"#;

struct Project {
    directory: TempDir,
    server: Server,
}

impl Project {
    fn new() -> Self {
        let project = Self { directory: TempDir::new().unwrap(), server: Server::start().unwrap() };
        for (path, text) in [
            ("v1/order.avsc", V1),
            ("v2/order.avsc", V2),
            ("v2/address.avsc", ADDRESS),
            ("broken.avsc", BROKEN),
        ] {
            let path = project.directory.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        project
    }

    fn registry(&self) -> Registry {
        Registry::new(&self.server.url()).unwrap()
    }

    /// The exit status, standard output and standard error.
    fn pipe(&self, arguments: &str, input: &[u8]) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-avro"));
        command
            .arg("avro")
            .args(arguments.split(' '))
            .current_dir(&self.directory)
            .env("SCHEMA_REGISTRY_URL", self.server.url());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    /// Its output is on standard error if the status is 2, and on standard output otherwise.
    #[track_caller]
    fn expect(&self, arguments: &str, status: i32, part: &str) {
        let (actual, out, err) = self.pipe(arguments, b"");
        assert!(
            actual == status && if status == 2 { &err } else { &out }.contains(part),
            "status {actual}\n{out}\n{err}"
        );
    }
}

#[test]
fn generate_writes_a_file_and_notices_when_it_is_stale() {
    let project = Project::new();
    project.expect("generate v2 --views", 0, "pub struct AddressView<'a>");
    project.expect("generate v2 --out src/schemas.rs --check", 1, "stale");
    project.expect("generate v2 --out src/schemas.rs", 0, "");
    project.expect("generate v2 --out src/schemas.rs --check", 0, "");
    project.expect("generate v1 --out src/schemas.rs --check", 1, "stale");
    project.expect("generate v1 v2", 2, "`shop.Order` has two different definitions");
}

#[test]
fn check_explains_breaks_against_files() {
    let project = Project::new();
    project.expect("check v2 --against v1", 0, "v2: BACKWARD compatible");
    project.expect(
        "check v2/order.avsc --against v1/order.avsc --level full",
        1,
        "v1/order.avsc cannot read the new schema: Order.id",
    );
    project.expect(
        "check broken.avsc --against v1",
        1,
        "Order.total: the writer has no such field",
    );
    project.expect("check v2 --against missing", 2, "cannot read missing");
    project.expect("check v2/address.avsc --against v1", 1, "`shop.Order` of v1/order.avsc is not");
    project.expect(
        "check v1 --against v2 --level FORWARD",
        1,
        "`shop.Address` of v2/address.avsc is not",
    );
}

#[test]
fn register_and_check_use_the_registry() {
    let project = Project::new();
    project.expect("register orders-value=v1/order.avsc --dry-run", 0, "would get a new version");
    assert_eq!(project.registry().subjects().unwrap(), []);
    project.expect(
        "register orders-value=v1/order.avsc v2/address.avsc",
        0,
        "shop.Address: schema ID 2",
    );
    project.expect(
        "register orders-value=v1/order.avsc --dry-run",
        0,
        "already has it as version 1",
    );
    project.expect("check orders-value=v2/order.avsc", 0, "orders-value: BACKWARD compatible");
    project.expect(
        "check orders-value=v2/order.avsc --level FORWARD",
        1,
        "version 1 cannot read the new schema",
    );
    project.expect("register orders-value=broken.avsc --dry-run", 1, "Order.total");
    project.expect("register orders-value=broken.avsc", 1, "409");
}

#[test]
fn a_list_registers_what_its_generated_type_would() {
    let project = Project::new();
    fs::write(project.directory.path().join("one.avsc"), format!("[{V1}]")).unwrap();
    fs::write(project.directory.path().join("two.avsc"), format!("[{ADDRESS},{V1}]")).unwrap();
    project.expect("register v1/order.avsc", 0, "shop.Order: schema ID 1");
    project.expect("register one.avsc", 0, "shop.Order: schema ID 1");
    project.expect("register two.avsc --type shop.Order", 0, "shop.Order: schema ID 1");
    project.expect("register events=two.avsc", 0, "events: schema ID 2");
}

#[test]
fn pulling_everything_takes_the_versions_that_are_referred_to() {
    for address in ["a-first", "z-last"] {
        let project = Project::new();
        let registry = project.registry();
        registry.register(address, Source::new(ADDRESS)).unwrap();
        registry.register(address, Source::new(ADDRESS.replace("string", "bytes"))).unwrap();
        registry.register("orders", Source::new(V2).reference("shop.Address", address, 1)).unwrap();
        project.expect("pull --all", 0, &format!("version 1 of {address}"));
    }
}

#[test]
fn pull_fetches_references_and_stays_in_its_directory() {
    let (project, hostile) = (Project::new(), "../../up/..\\x");
    project.registry().register(hostile, Source::new(ADDRESS)).unwrap();
    project
        .registry()
        .register("orders-value", Source::new(V2).reference("shop.Address", hostile, 1))
        .unwrap();
    project.expect("pull orders-value@1 --out pulled", 0, "version 1 of orders-value");
    let files = fs::read_dir(project.directory.path().join("pulled")).unwrap();
    let mut names: Vec<_> = files.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["%2E.%2F..%2Fup%2F..%5Cx.avsc", "orders-value.avsc"]);
    project.expect("generate pulled", 0, "pub to: Option<Address>");
    project.expect("pull --all --out everything", 0, "orders-value.avsc");
    project.expect("pull missing", 2, "Subject 'missing' not found");
}

#[test]
fn decode_reads_messages_and_says_where_they_are_bad() {
    let project = Project::new();
    project.expect("register orders-value=v2/order.avsc", 0, "schema ID 1");
    project.expect("decode --hex 00000000010e02084f736c6f", 0, r#"{"id":7,"to":{"city":"Oslo"}}"#);
    assert_eq!(project.pipe("decode", b"\0\0\0\0\x01\x0e\0").1, "{\"id\":7,\"to\":null}\n");
    project.expect("decode --hex 00000000010e02084f73", 2, "(in `to.city`, at byte 3)");
    project.expect("decode --hex 0000000009", 2, "schema ID 9");
    project.expect("decode --hex 7b7d", 2, "wrong magic byte");
    project.expect("decode --hex 0e --format bare --schema v1/order.avsc", 0, r#"{"id":7}"#);
}

#[test]
fn decode_prints_a_container_file_up_to_its_damage() {
    let mut writer = Writer::<str, _>::new(Vec::new()).unwrap();
    ["one", "two"].into_iter().for_each(|word| writer.append(word).unwrap());
    let (project, file) = (Project::new(), writer.finish().unwrap());
    assert_eq!(project.pipe("decode", &file), (0, "\"one\"\n\"two\"\n".to_owned(), String::new()));
    let (status, out, err) = project.pipe("decode", &file[..file.len() - 17]);
    assert_eq!((status, &*out, err.contains("cut short")), (2, "\"one\"\n", true), "{err}");
}

#[test]
fn serve_listens_on_loopback() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-avro"));
    let mut server = command
        .args(["serve", "--port", "0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let registered =
        Registry::new(&url).and_then(|registry| registry.register("s", Source::new(V1)));
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(url.starts_with("http://127.0.0.1:"));
    assert_eq!(registered.unwrap().id, Some(1));
}

#[test]
fn help_does_not_show_secrets_from_the_environment() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-avro"));
    let help = command
        .args(["pull", "--help"])
        .env("SCHEMA_REGISTRY_BEARER_TOKEN", "hunter2")
        .output()
        .unwrap()
        .stdout;
    let help = String::from_utf8(help).unwrap();
    assert!(help.contains("SCHEMA_REGISTRY_BEARER_TOKEN") && !help.contains("hunter2"), "{help}");
}
