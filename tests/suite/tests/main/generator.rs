//! The generator's input, output and diagnostics.

use std::fs;

use avro_build::{Compatibility, Config, Error, Generated};
use avro_tests::fails;
use tempfile::TempDir;

struct Files(TempDir);

impl Files {
    /// Single quotes in the texts stand for double ones.
    fn new(files: &[(&str, &str)]) -> Self {
        let this = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| this.write(path, text.replace('\'', "\"").as_bytes()));
        this
    }

    fn write(&self, path: &str, bytes: &[u8]) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn config(&self) -> Config {
        Config::new().schemas(&self.0)
    }

    fn relative(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.0.path().display()), "")
    }

    fn error(&self, result: Result<Generated, Error>) -> String {
        self.relative(&format!("Error: {:?}", result.map(drop).unwrap_err()))
    }
}

const USER: &str = "{'type':'record','name':'app.User','doc':'A usér.','fields':[\n{'name':'userName','type':'string'}\n]}";

#[test]
fn generated_code() {
    let files = Files::new(&[(
        "payment.avsc",
        "{'type':'record','name':'pay.Payment','doc':'Money that *moves*.','fields':[
          {'name':'attempts','type':'int','default':1,'doc':'See https://example.com/retries.'},
          {'name':'method','default':null,'type':['null','string',{'type':'enum','name':'Wallet','symbols':['APPLE_PAY']}]}]}",
    )]);
    insta::assert_snapshot!(files.config().generate().unwrap().code());
}

#[test]
fn errors_come_all_at_once() {
    let files = Files::new(&[
        ("a/user.avsc", USER),
        ("b/user.avsc", &USER.replace("'string'", "'bytes'")),
        (
            "order.avsc",
            "{'type':'record','name':'app.Order','fields':[\n  {'name':'by','type':'Usr'},\n  {'name':'n','type':'integer'},\n  {'name':'x','type':'Broken'},\n  {'type':'int'}\n]}",
        ),
        ("broken.avsc", "{'type':'record','name':'app.Broken'\n 'fields':[]}"),
    ]);
    insta::assert_snapshot!(files.error(files.config().generate()));
}

#[test]
fn conflicting_definitions_show_both_places() {
    let files = Files::new(&[
        ("v1/user.avsc", USER),
        ("v2/user.avsc", &USER.replace("'string'", "'bytes'")),
    ]);
    insta::assert_snapshot!(files.error(files.config().generate()));
    assert!(
        files.config().exclude("v1").generate().unwrap().code().contains("pub user_name: Vec<u8>")
    );
}

#[test]
fn warnings_are_grouped() {
    let sloppy: String = (0..9)
        .map(|number| format!("\n{{'name':'f{number}','type':'string','default':null}},"))
        .collect();
    let text = format!(
        "{{'type':'record','name':'db-1.Row','doc':'a','doc':'b','fields':[{sloppy}
{{'name':'at','type':['null','long'],'logicalType':'timestamp-millis'}},
{{'name':'price','type':{{'type':'bytes','logicalType':'decimal','precision':2,'scale':5}}}}]}}"
    );
    let files = Files::new(&[("row.avsc", &text)]);
    insta::assert_snapshot!(
        files.relative(&files.config().generate().unwrap().warnings().join("\n"))
    );
}

#[test]
fn files_as_editors_save_them_give_the_same_code() {
    let expected = Files::new(&[("user.avsc", USER)]).config().generate().unwrap();
    let text = USER.replace('\'', "\"");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let edited =
        format!("\u{feff}// A comment\r\n{}", text.replace("}\n]", "},\n]").replace('\n', "\r\n"));
    for (path, bytes) in [("ny mappe/brukér.AVSC", edited.as_bytes()), ("user.avsc", &utf16)] {
        let files = Files::new(&[("README.md", "text"), ("._user.avsc", "\0")]);
        files.write(path, bytes);
        assert_eq!(files.config().generate().unwrap().code(), expected.code());
    }
    let files = Files::new(&[]);
    files.write("latin1.avsc", b"\n{\"doc\":\"\xe9\"}");
    fails(files.config().generate(), "line 2 is not valid UTF-8");
}

#[test]
fn protocols_and_idl_give_their_types() {
    let files = Files::new(&[
        (
            "a.avpr",
            "{'protocol':'P','namespace':'rpc','types':[{'type':'error','name':'Oops','fields':[]}],'messages':{}}",
        ),
        (
            "b.avdl",
            "namespace idl; import idl 'inner/c.avdl'; record Outer { Inner? inner = null; }",
        ),
        ("inner/c.avdl", "namespace idl; enum Inner { A }"),
    ]);
    let generated = files.config().generate().unwrap();
    let types: Vec<_> =
        generated.types().iter().map(|ty| (ty.full_name(), ty.rust_path())).collect();
    assert_eq!(
        types,
        [("idl.Inner", "idl::Inner"), ("idl.Outer", "idl::Outer"), ("rpc.Oops", "rpc::Oops")]
    );
    files.write("b.avdl", b"namespace idl;\nrecord Outer { int }");
    fails(files.config().generate(), "b.avdl:2:");
}

#[test]
fn missing_inputs_and_mistaken_options_are_errors() {
    let files = Files::new(&[("notes.txt", "")]);
    fails(files.config().generate(), "there are no .avsc, .avpr or .avdl files in");
    fails(Config::new().schemas("no/such").generate(), "cannot read no/such");
    fails(Config::new().generate(), "there are no inputs");
    let files = Files::new(&[("user.avsc", USER)]);
    fails(
        files.config().derive("app.Usr", "Hash").generate(),
        r#"`derive("app.Usr", …)` matches nothing"#,
    );
    fails(files.config().attribute("*", "non_exhaustive").generate(), "is not a Rust attribute");
    fails(files.config().name("../up").compile(), "may only hold letters");
}

#[test]
fn an_unrelated_schema_renames_nothing() {
    let colliding = "[{'type':'fixed','name':'a.user_id','size':1},{'type':'fixed','name':'a.UserId','size':1}]";
    let paths = |files: &[_]| {
        Vec::from_iter(
            Files::new(files)
                .config()
                .generate()
                .unwrap()
                .types()
                .iter()
                .map(|ty| ty.rust_path().to_owned()),
        )
    };
    assert_eq!(paths(&[("b.avsc", colliding)]), ["a::UserId", "a::UserId2"]);
    assert_eq!(
        paths(&[("a.avsc", "{'type':'fixed','name':'a.Account','size':1}"), ("b.avsc", colliding)]),
        ["a::Account", "a::UserId", "a::UserId2"]
    );
}

#[test]
fn unchanged_output_is_not_written_again() {
    let (files, out) = (Files::new(&[("user.avsc", USER)]), TempDir::new().unwrap());
    let (file, long_ago) = (out.path().join("src/schemas.rs"), std::time::UNIX_EPOCH);
    let config = files.config().out_file(&file);
    assert_eq!(config.compile().unwrap().code(), fs::read_to_string(&file).unwrap());
    fs::File::options().write(true).open(&file).unwrap().set_modified(long_ago).unwrap();
    config.compile().unwrap();
    assert_eq!(fs::metadata(&file).unwrap().modified().unwrap(), long_ago);
}

#[test]
fn a_change_that_breaks_the_level_fails_the_build() {
    let files = Files::new(&[
        ("now/user.avsc", USER),
        ("v1.avsc", &USER.replace("'string'", "'int'")),
        ("v2.avsc", &USER.replace("'string'", "'bytes'")),
    ]);
    let check = |level| {
        Config::new()
            .schemas(files.0.path().join("now"))
            .compatible_with(level, ["v1.avsc", "v2.avsc"].map(|v| files.0.path().join(v)))
            .generate()
    };
    check(Compatibility::Full).unwrap();
    insta::assert_snapshot!(files.error(check(Compatibility::FullTransitive)));
}

#[test]
fn a_type_that_is_gone_breaks_the_level_unless_it_has_an_alias() {
    let (kept, renamed) =
        ("{'type':'fixed','name':'Kept','size':1}", USER.replace("app.User", "app.Person"));
    let files = Files::new(&[
        ("old/kept.avsc", kept),
        ("old/user.avsc", USER),
        ("now/kept.avsc", kept),
        ("now/user.avsc", &renamed),
    ]);
    let config = Config::new()
        .schemas(files.0.path().join("now"))
        .compatible_with(Compatibility::Backward, [files.0.path().join("old")]);
    fails(config.generate().map(drop), "`app.User` of");
    files.write(
        "now/user.avsc",
        renamed.replace("'doc'", "'aliases':['User'],'doc'").replace('\'', "\"").as_bytes(),
    );
    config.generate().unwrap();
}

#[test]
fn near_misses_of_avros_words_are_warnings() {
    let files = Files::new(&[(
        "a.avsc",
        "{'type':'record','name':'A','namepsace':'x','fields':[
          {'name':'a','defualt':1,'type':{'type':'long','logicalType':'timestamp-milis'}},
          {'name':'b','default':'','owner':'ads','type':{'type':'string','logicalType':'ulid'}}]}",
    )]);
    let generated = files.config().generate().unwrap();
    let meant: Vec<_> = generated
        .warnings()
        .iter()
        .filter_map(|warning| warning.split("did you mean ").nth(1))
        .collect();
    assert_eq!(meant, ["`namespace`?", "`default`?", "`timestamp-millis`?"]);
}
