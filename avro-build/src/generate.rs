//! Runs the stages in order (load, check, type, render) and speaks to Cargo.

use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro2::TokenStream;

use crate::load::{Loaded, schema_files};
use crate::types::Catalog;
use crate::{Config, Error, evolution, render};

/// The result of a run.
#[derive(Clone, Debug)]
pub struct Generated {
    code: String,
    types: Vec<GeneratedType>,
    warnings: Vec<String>,
    /// Files that inputs import, which may lie outside them.
    imports: Vec<PathBuf>,
}

impl Generated {
    /// The records, enums and fixed types that were generated.
    pub fn types(&self) -> &[GeneratedType] {
        &self.types
    }

    /// The Rust source.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// What is sloppy in the schemas: a few lines for each kind of problem.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Writes the code to `file`, unless that holds it already.
    pub fn write_to(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        let file = file.as_ref();
        if fs::read(file).is_ok_and(|old| old == self.code.as_bytes()) {
            return Ok(());
        }
        let written = file
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(file, &self.code));
        written
            .map_err(|error| Error::new(format_args!("cannot write {}: {error}", file.display())))
    }
}

/// A named Avro type and the Rust type made for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeneratedType {
    full_name: String,
    rust_path: String,
}

impl GeneratedType {
    /// The Avro name, such as `com.example.Order`.
    pub fn full_name(&self) -> &str {
        &self.full_name
    }

    /// The path from the module that includes the code, such as `com::example::Order`.
    pub fn rust_path(&self) -> &str {
        &self.rust_path
    }
}

impl Config {
    /// Generates the code and writes it, unless the file already holds it. In a build script, it
    /// also shows warnings and has Cargo run the script again when the schemas change.
    pub fn compile(&self) -> Result<Generated, Error> {
        let out_dir = env::var_os("OUT_DIR").map(PathBuf::from);
        let file = self.destination(out_dir.as_deref())?;
        let generated = self.generate()?;
        if out_dir.is_some() {
            let history = self.history.iter().flat_map(|(_, earlier)| earlier);
            for path in self.inputs.iter().chain(history).chain(&generated.imports) {
                instruct_cargo("rerun-if-changed", &path.to_string_lossy());
            }
            generated.warnings.iter().for_each(|warning| instruct_cargo("warning", warning));
            if self.out_file.is_none() {
                // Unlike a file in `OUT_DIR`, the variable does not outlive the call that made it.
                let name = self.output_name();
                instruct_cargo("rustc-env", &format!("AVRO_OUTPUT_{name}={}", file.display()));
            }
        }
        generated.write_to(file)?;
        Ok(generated)
    }

    /// Generates the code, and neither writes nor prints anything.
    pub fn generate(&self) -> Result<Generated, Error> {
        if self.inputs.is_empty() {
            return Err(Error::new(
                "there are no inputs; name a file or a directory with `schemas`",
            ));
        }
        let files = schema_files(&self.inputs, &self.excluded)?;
        let loaded = Loaded::all(&files)?;
        if let Some((level, earlier)) = &self.history {
            let is_whole = self.inputs.iter().any(|input| input.is_dir());
            Error::check(
                evolution::find_breaks(&loaded, is_whole, *level, earlier, &self.excluded)?
                    .into_iter()
                    .map(Error::new),
            )?;
        }
        let catalog = Catalog::new(&loaded, self)?;
        let runtime = self.runtime_path.as_deref().unwrap_or("::avro_runtime");
        let runtime: syn::Path = crate::types::parse_rust(runtime, "path")?;
        let code = render::source(render::tokens(&catalog, self, quote::quote!(#runtime)))?;
        let types = catalog
            .named_items()
            .map(|(full_name, rust_path)| GeneratedType { full_name, rust_path })
            .collect();
        Ok(Generated {
            code,
            types,
            warnings: loaded.warnings(),
            imports: loaded.imports().cloned().collect(),
        })
    }

    fn output_name(&self) -> &str {
        self.name.as_deref().unwrap_or("schemas")
    }

    fn destination(&self, out_dir: Option<&Path>) -> Result<PathBuf, Error> {
        let name = self.output_name();
        match (&self.out_file, out_dir) {
            (Some(file), _) => Ok(file.clone()),
            _ if !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) => {
                Err(Error::new(format_args!(
                    "the name {name:?} may only hold letters, digits, `_`, `-` and `.`"
                )))
            }
            (None, Some(directory)) => Ok(directory.join(format!("{name}.avro.rs"))),
            (None, None) => {
                Err(Error::new("OUT_DIR is not set; outside a build script, choose an `out_file`"))
            }
        }
    }
}

/// Cargo reads one instruction to a line, so a line break in a name must not start another.
fn instruct_cargo(key: &str, value: &str) {
    println!("cargo::{key}={}", value.replace(char::is_control, " "));
}

/// The items of `import_schemas!` for these files, and every file that they were made from.
pub fn import(
    files: &[PathBuf],
    runtime: TokenStream,
) -> Result<(TokenStream, Vec<PathBuf>), Error> {
    let (loaded, config) = (Loaded::all(files)?, Config::new());
    let items = render::tokens(&Catalog::new(&loaded, &config)?, &config, runtime);
    Ok((items, loaded.paths().cloned().collect()))
}
