//! Which files are schemas, and their text.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use avro_model::MAX_SCHEMA_BYTES;
use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

use crate::Error;

/// A schema file as JSON text.
#[derive(Debug)]
pub(super) struct File {
    pub(super) path: PathBuf,
    /// The path as messages show it.
    pub(super) label: String,
    pub(super) text: String,
    pub(super) imports: Vec<PathBuf>,
}

impl File {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let label = label(path);
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(format_args!("cannot read {label}: {cause}"))
        };
        if fs::metadata(path).map_err(|error| failed(&error))?.len() > MAX_SCHEMA_BYTES as u64 {
            return Err(failed(&"it is over the limit of 64 MiB; split it into several files"));
        }
        let bytes = fs::read(path).map_err(|error| failed(&error))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            let line = text
                .lines()
                .position(|line| line.contains(char::REPLACEMENT_CHARACTER))
                .unwrap_or(0)
                + 1;
            return Err(failed(&format_args!(
                "line {line} is not valid UTF-8; save the file as UTF-8"
            )));
        }
        let file =
            Self { path: path.to_owned(), label, text: text.into_owned(), imports: Vec::new() };
        if has_extension(path, "avdl") { file.idl_to_json() } else { Ok(file) }
    }

    #[cfg(not(feature = "avdl"))]
    fn idl_to_json(self) -> Result<Self, Error> {
        let hint = "turn on the `avdl` feature of avro-build, or exclude the file";
        Err(Error::new(format_args!("{} is Avro IDL; {hint}", self.label)))
    }
}

/// Relative to the crate being built, so that messages are the same on every machine.
fn label(path: &Path) -> String {
    let root = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The schema files among `inputs`, each once and in a stable order. A file that is named directly
/// counts whatever its extension.
pub fn schema_files(inputs: &[PathBuf], excluded: &[String]) -> Result<Vec<PathBuf>, Error> {
    let pattern = |text: &String| {
        let tail = text.trim_start_matches("./").trim_end_matches('/');
        let anywhere =
            if Path::new(tail).is_absolute() { tail.to_owned() } else { format!("**/{tail}") };
        Pattern::new(&anywhere)
            .map_err(|error| Error::new(format_args!("cannot exclude {text:?}: {}", error.msg)))
    };
    let patterns: Vec<Pattern> = excluded.iter().map(pattern).collect::<Result<_, _>>()?;
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let is_wanted = |entry: &DirEntry| {
        // Dot files are editors' locks and archivers' resource forks, which copy a schema's name.
        let is_hidden =
            entry.depth() > 0 && OsStr::as_encoded_bytes(entry.file_name()).starts_with(b".");
        !is_hidden
            && !patterns.iter().any(|pattern| pattern.matches_path_with(entry.path(), options))
    };
    let is_schema = |entry: &DirEntry| {
        entry.file_type().is_file()
            && (entry.depth() == 0
                || ["avsc", "avpr", "avdl"].iter().any(|e| has_extension(entry.path(), e)))
    };

    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for input in inputs {
        let before = (files.len(), errors.len());
        for entry in WalkDir::new(input)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            match entry {
                Ok(entry) => files.extend(is_schema(&entry).then(|| entry.into_path())),
                Err(error) => {
                    let (path, cause) = (label(error.path().unwrap_or(input)), error.io_error());
                    errors.extend(
                        cause.map(|cause| Error::new(format_args!("cannot read {path}: {cause}"))),
                    );
                }
            }
        }
        if before == (files.len(), errors.len()) {
            errors.push(Error::new(format_args!(
                "there are no .avsc, .avpr or .avdl files in {}",
                label(input)
            )));
        }
    }
    Error::check(errors)?;
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())));
    Ok(files)
}
