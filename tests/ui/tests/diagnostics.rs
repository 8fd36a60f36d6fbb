//! Pins the text of every compile error.

use std::fs;
use std::path::Path;

#[test]
fn diagnostics() {
    // Schema paths are relative to the crate being built, which here is the one that trybuild makes.
    let project = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .with_file_name("tests/trybuild")
        .join(env!("CARGO_PKG_NAME"));
    for directory in ["schemas", "schemas/parts"] {
        fs::create_dir_all(project.join(directory)).unwrap();
        for file in fs::read_dir(directory)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.is_file())
        {
            fs::copy(&file, project.join(&file)).unwrap();
        }
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
