//! Times the build of generated code beside that of rsgen-avro's, and prints the tables of
//! `docs/performance.md`.
//!
//! `cargo run -p avro-build-time -- SCHEMA_SETS`

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RSGEN: &str = "rsgen-avro@0.19.4";
const ROUNDS: usize = 3;

/// Each program resolves a datum into a type, and encodes it again.
const OUR_USE: &str = "
#[inline(never)]
fn use_type<T: avro_runtime::Encode + avro_runtime::DecodeOwned>(schema: &str, datum: &[u8]) {
    let schema = avro_runtime::Schema::parse(schema).unwrap();
    let value = avro_runtime::Resolver::<T>::new(&schema).unwrap().decode(datum).unwrap();
    std::hint::black_box(avro_runtime::to_vec(&value).unwrap());
}";

const THEIR_USE: &str = "
#[inline(never)]
fn use_type<T: serde::Serialize + serde::de::DeserializeOwned>(schema: &str, mut datum: &[u8]) {
    let schema = apache_avro::Schema::parse_str(schema).unwrap();
    let value = apache_avro::from_avro_datum(&schema, &mut datum, Some(&schema)).unwrap();
    let value = apache_avro::to_value(apache_avro::from_value::<T>(&value).unwrap()).unwrap();
    std::hint::black_box(apache_avro::to_avro_datum(&schema, value).unwrap());
}";

/// A package whose library is generated code, and whose program uses all of its records.
struct Package(PathBuf);

impl Package {
    fn new(directory: PathBuf, dependencies: &str) -> Result<Self> {
        fs::create_dir_all(directory.join("src"))?;
        let head = "[workspace]\n[package]\nname = 'types'\nedition = '2024'\n[dependencies]";
        fs::write(directory.join("Cargo.toml"), format!("{head}\n{dependencies}"))?;
        fs::copy(root().join("Cargo.lock"), directory.join("Cargo.lock"))?;
        Ok(Self(directory))
    }

    fn library(&self) -> PathBuf {
        self.0.join("src/lib.rs")
    }

    fn write_program<'t>(
        &self,
        use_type: &str,
        types: impl Iterator<Item = &'t str>,
    ) -> Result<()> {
        let calls: String =
            types.map(|ty| format!("use_type::<types::{ty}>(&text, text.as_bytes());\n")).collect();
        let main =
            format!("fn main() {{ let text: String = std::env::args().collect();\n{calls}}}");
        Ok(fs::write(self.0.join("src/main.rs"), main + use_type)?)
    }

    fn cargo_build(&self, profile: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(&self.0).env("CARGO_INCREMENTAL", "0");
        command.args(["build", "--quiet", "--target-dir", "target", "--profile", profile]);
        command
    }

    /// Seconds with one job for the library, once dependencies are built.
    fn time_library(&self, profile: &str) -> Result<f64> {
        run(self.cargo_build(profile).arg("--lib"))?;
        fs::write(self.library(), fs::read(self.library())?)?;
        seconds(|| run(self.cargo_build(profile).args(["--jobs", "1", "--lib"])))
    }

    /// The same, and the seconds for the library and the program together.
    fn time(&self, profile: &str) -> Result<[f64; 2]> {
        let library = self.time_library(profile)?;
        let program = seconds(|| run(self.cargo_build(profile).args(["--jobs", "1"])))?;
        Ok([library, library + program])
    }

    fn stripped_megabytes(&self) -> Result<f64> {
        let stripped = self.0.join("target/stripped");
        run(Command::new("strip")
            .arg("-o")
            .arg(&stripped)
            .arg(self.0.join("target/release/types")))?;
        Ok(stripped.metadata()?.len() as f64 / 1e6)
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn run(command: &mut Command) -> Result<()> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

/// The packages take turns, so that noise falls on both, and each keeps its fastest times.
fn race(packages: [&Package; 2], profile: &str) -> Result<[[f64; 2]; 2]> {
    let mut best = [[f64::INFINITY; 2]; 2];
    for _ in 0..ROUNDS {
        for (package, best) in packages.iter().zip(&mut best) {
            let times = package.time(profile)?;
            *best = std::array::from_fn(|at| best[at].min(times[at]));
        }
    }
    Ok(best)
}

/// Our package, and the seconds that generating its code took.
fn ours(schemas: &Path, directory: PathBuf) -> Result<(Package, f64)> {
    let features = "default-features = false, features = ['decimal', 'uuid']";
    let runtime = format!("avro-runtime = {{ path = {:?}, {features} }}", root().join("runtime"));
    let package = Package::new(directory, &runtime)?;
    let generating = seconds(|| {
        let generated =
            avro_build::Config::new().schemas(schemas).out_file(package.library()).compile()?;
        package.write_program(OUR_USE, generated.types().iter().map(|ty| ty.rust_path()))
    })?;
    Ok((package, generating))
}

fn theirs(schemas: &Path, work: &Path) -> Result<Package> {
    let install = ["install", "--quiet", "--debug", "--features", "build-cli", RSGEN, "--root"];
    run(Command::new(env!("CARGO")).args(install).arg(work))?;
    let dependencies = "apache-avro = '0.21'\nserde = { version = '1', features = ['derive'] }";
    let package = Package::new(work.join("rsgen"), dependencies)?;
    let files = schemas.join("**/*.avsc");
    run(Command::new(work.join("bin/rsgen-avro")).arg(files).arg(package.library()))?;
    let code = fs::read_to_string(package.library())?;
    let names = code.lines().filter_map(|line| {
        line.strip_prefix("pub struct ").or(line.strip_prefix("pub enum "))?.strip_suffix(" {")
    });
    package.write_program(THEIR_USE, names)?;
    Ok(package)
}

fn main() -> Result<()> {
    let sets = std::env::args_os().nth(1).ok_or("name the directory of the schema sets")?;
    let schemas = |set| Path::new(&sets).join(set).join("schemas");
    let work = root().join("target/build-time");
    let (large, generating_large) = ours(&schemas("apache-avro-large"), work.join("large"))?;
    let (ours, generating) = ours(&schemas("fineract"), work.join("ours"))?;
    let theirs = theirs(&schemas("fineract"), &work)?;

    println!("\n| Fineract | This project | rsgen-avro |\n|---|---|---|");
    println!("| generating | {generating:.1} s | |");
    for profile in ["dev", "release"] {
        let [ours, theirs] = race([&ours, &theirs], profile)?;
        let times = ours.into_iter().zip(theirs);
        for (what, (ours, theirs)) in ["the generated code", "with the program"].iter().zip(times) {
            println!("| {what}, {profile} | {ours:.1} s | {theirs:.1} s |");
        }
    }
    let (ours, theirs) = (ours.stripped_megabytes()?, theirs.stripped_megabytes()?);
    println!("| the program's size, release and stripped | {ours:.1} MB | {theirs:.1} MB |");

    println!("\n| The large test schema | This project |\n|---|---|");
    println!("| generating | {generating_large:.1} s |");
    for profile in ["dev", "release"] {
        println!("| the generated code, {profile} | {:.1} s |", large.time_library(profile)?);
    }
    Ok(())
}
