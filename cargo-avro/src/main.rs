//! `cargo avro`: a thin shell over `avro-build` and `avro-runtime`.

mod check;
mod connection;
mod decode;
mod generate;
mod local;
mod pull;
mod register;
mod serve;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Avro schemas and data, from the command line.
#[derive(Parser)]
#[command(name = "cargo-avro", bin_name = "cargo avro", version)]
#[command(
    after_help = "Exit status: 0 if all is well, 1 if a check fails, and 2 on any other error."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Generate a Rust file from schemas
    Generate(generate::Arguments),
    /// Check schemas against earlier files or a registry's subjects
    Check(check::Arguments),
    /// Download subjects, with their references, into a schema directory
    Pull(pull::Arguments),
    /// Upload schemas to a registry
    Register(register::Arguments),
    /// Print a message or a container file as JSON
    Decode(decode::Arguments),
    /// Run an in-memory registry for development
    Serve(serve::Arguments),
}

/// Whether what a command checks holds.
#[must_use]
enum Outcome {
    Passed,
    Failed,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    // Cargo passes the name of the subcommand on, which a direct call does not.
    let words =
        std::env::args_os().enumerate().filter(|(position, word)| *position != 1 || word != "avro");
    let outcome = match Arguments::parse_from(words.map(|(_, word)| word)).command {
        Command::Generate(arguments) => generate::run(arguments),
        Command::Check(arguments) => check::run(arguments).await,
        Command::Pull(arguments) => pull::run(arguments).await,
        Command::Register(arguments) => register::run(arguments).await,
        Command::Decode(arguments) => decode::run(arguments).await,
        Command::Serve(arguments) => serve::run(arguments).await,
    };
    match outcome {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        // As when the output goes to `head`.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &std::io::Error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let message = error
                .to_string()
                .replace("`Limits::allow_trailing_bytes`", "--allow-trailing-bytes")
                .replace("`Limits::max_block_bytes`", "--max-block-bytes");
            eprintln!("error: {}", message.trim_start_matches("error: "));
            ExitCode::from(2)
        }
    }
}
