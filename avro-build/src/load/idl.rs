//! Avro IDL, through the `avdl` crate.

use std::path::{Path, PathBuf};

use super::files::File;
use crate::Error;

impl File {
    pub(super) fn idl_to_json(self) -> Result<Self, Error> {
        // A file of named types alone is neither a protocol nor a schema, and only yields its types.
        let as_protocol = |output: avdl::SchemataOutput| {
            let types: Vec<String> =
                output.schemas.iter().map(|named| format!("{:#}", named.schema)).collect();
            format!(r#"{{"protocol": "Types", "types": [{}]}}"#, types.join(", "))
        };
        let converted =
            avdl::Idl::new().convert(&self.path).map(|output| format!("{:#}", output.json));
        let text =
            converted.or_else(|_| avdl::Idl2Schemata::new().extract(&self.path).map(as_protocol));
        let text = text.map_err(|report| {
            let start = report
                .labels()
                .and_then(|mut labels| labels.next())
                .map(|label| label.inner().to_owned());
            let place = start.zip(report.source_code()).and_then(|(span, source)| {
                let found = source.read_span(&span, 0, 0).ok()?;
                Some(format!("{}:{}:{}", found.name()?, found.line() + 1, found.column() + 1))
            });
            Error::new(format_args!("{report:#}\n --> {}", place.as_ref().unwrap_or(&self.label)))
        })?;
        let mut imports = Vec::new();
        gather_imports(&self.path, &self.text, &mut imports);
        Ok(Self { label: format!("{} (as JSON)", self.label), text, imports, ..self })
    }
}

/// `avdl` does not say which files it read, and Cargo must know to watch them.
fn gather_imports(path: &Path, text: &str, found: &mut Vec<PathBuf>) {
    for statement in text.split("import").skip(1) {
        let Some(name) =
            statement.split(';').next().and_then(|statement| statement.split('"').nth(1))
        else {
            continue;
        };
        let Ok(import) = path.with_file_name(name).canonicalize() else { continue };
        if import.is_file() && !found.contains(&import) {
            found.push(import.clone());
            gather_imports(&import, &std::fs::read_to_string(&import).unwrap_or_default(), found);
        }
    }
}
