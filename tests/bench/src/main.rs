//! Times this project beside its peers, and prints the tables of `docs/performance.md`.
//!
//! `cargo run --release -p avro-bench [-- SECTION… [--chart FILE]]`

mod apache;
mod chart;
mod codec;
mod containers;
mod corpus;
mod evolution;
mod interfaces;
#[cfg(feature = "kafka")]
mod kafka;
mod operations;
mod protobuf;
mod scaling;
mod shapes;
mod timing;

mod generated {
    avro_runtime::include_schemas!();
}

use std::process::ExitCode;

use generated::bench as workloads;

/// That package is built without optimization, as a build script's generator is.
#[cfg(schema_sets)]
fn time_builds() {
    let arguments = ["run", "--quiet", "--package", "avro-build-time", env!("SCHEMA_SETS")];
    let mut cargo = std::process::Command::new(env!("CARGO"));
    // With this variable, which `cargo run` sets, the generator takes itself for a build script.
    assert!(cargo.args(arguments).env_remove("OUT_DIR").status().unwrap().success());
}

fn main() -> ExitCode {
    let mut wanted: Vec<String> = std::env::args().skip(1).collect();
    let chart =
        wanted.iter().position(|word| word == "--chart").and_then(|at| wanted.drain(at..).nth(1));
    let sections: &[(&str, &dyn Fn())] = &[
        ("codec", &|| codec::run(chart.as_deref())),
        ("shapes", &shapes::run),
        ("evolution", &evolution::run),
        ("interfaces", &interfaces::run),
        ("containers", &containers::run),
        ("scaling", &scaling::run),
        #[cfg(feature = "kafka")]
        ("kafka", &kafka::run),
        #[cfg(schema_sets)]
        ("build", &time_builds),
    ];
    if let Some(unknown) = wanted.iter().find(|word| sections.iter().all(|(name, _)| name != word))
    {
        eprintln!(
            "there is no section `{unknown}`; the sections are {:?}",
            Vec::from_iter(sections.iter().map(|(name, _)| name))
        );
        return ExitCode::FAILURE;
    }
    for (_, run) in sections
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        run();
    }
    ExitCode::SUCCESS
}
