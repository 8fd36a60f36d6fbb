//! Fetches what a schema refers to, transitively.

use std::collections::HashSet;

use super::{Backend, Reference, Source};
use crate::{Error, ErrorKind, Result, Schema};

/// Each one is a request, so a registry must not be able to name them without end.
const MAX_REFERENCES: usize = 4096;

/// Goes depth first and keeps the first version that it reaches of each name, as Java does.
pub(super) async fn resolve(
    backend: &dyn Backend,
    source: &Source,
    max_bytes: usize,
) -> Result<Schema> {
    let (mut texts, mut bytes, mut names) = (Vec::new(), source.text.len(), HashSet::new());
    // The way from the root to the reference at hand, and at each level those still to visit.
    let mut path: Vec<Reference> = Vec::new();
    let mut levels = vec![source.references.clone().into_iter()];
    while let Some(level) = levels.last_mut().filter(|_| bytes <= max_bytes) {
        let Some(reference) = level.next() else {
            levels.pop();
            path.pop();
            continue;
        };
        if path.iter().any(|above| {
            (&above.subject, &above.version) == (&reference.subject, &reference.version)
        }) {
            let cycle: Vec<String> = path
                .iter()
                .chain([&reference])
                .map(|r| format!("`{}` version {}", r.subject, r.version))
                .collect();
            return Err(Error::new(
                ErrorKind::Schema,
                format_args!("references form a cycle: {}", cycle.join(" -> ")),
            ));
        }
        if !names.insert(reference.name.clone()) {
            continue;
        }
        if names.len() > MAX_REFERENCES {
            return Err(Error::new(
                ErrorKind::Limit,
                format_args!("the schema has more than {MAX_REFERENCES} references"),
            ));
        }
        let fetched = backend.referenced(&reference).await;
        let Source { text, references } = fetched
            .map_err(|error| error.context(format_args!("its reference `{}`", reference.name)))?
            .source;
        bytes += text.len();
        texts.push(text);
        levels.push(references.into_iter());
        path.push(reference);
    }
    Ok(Schema::parse_with(
        &source.text,
        &Vec::from_iter(texts.iter().map(String::as_str)),
        max_bytes,
    )?)
}
