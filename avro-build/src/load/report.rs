//! Shows the parser's diagnostics with their source lines.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use avro_model::{Diagnostic, Graph, Kind, Linked, Name, Problem, Span};

use super::files::File;
use crate::Error;

const SHOWN_ERRORS: usize = 100;
const SHOWN_WARNINGS_OF_A_KIND: usize = 3;

/// The errors among the diagnostics.
pub(super) fn errors(files: &[File], linked: &Linked, has_unreadable_files: bool) -> Vec<Error> {
    let errors: Vec<_> =
        linked.diagnostics.iter().filter(|diagnostic| diagnostic.problem.is_error()).collect();
    // A type may be unknown only because the file that defines it is broken.
    let is_broken = |source: usize| {
        linked.sources[source].root.is_none()
            && errors.iter().any(|e| e.span.source == source && e.problem == Problem::Malformed)
    };
    let broken: Vec<&File> =
        (0..files.len()).filter(|&source| is_broken(source)).map(|source| &files[source]).collect();
    let is_follow_on = |error: &Diagnostic| match &error.problem {
        Problem::UnknownType(name) => {
            let ending = format!("{}\"", Name::from(name.as_str()).short());
            has_unreadable_files || broken.iter().any(|file| file.text.contains(&ending))
        }
        _ => false,
    };
    let mut errors = errors.iter().filter(|error| !is_follow_on(error));
    let mut shown: Vec<Error> = errors
        .by_ref()
        .take(SHOWN_ERRORS)
        .map(|error| render(files, &linked.graph, error))
        .collect();
    match errors.count() {
        0 => {}
        more => shown.push(Error::new(format_args!("and {more} more"))),
    }
    shown
}

fn render(files: &[File], graph: &Graph, error: &Diagnostic) -> Error {
    let snippet = |span: &Span, kind: AnnotationKind, label: Option<&'static str>| {
        let file = &files[span.source];
        Snippet::source(&file.text)
            .path(&file.label)
            .annotation(kind.span(span.range.clone()).label(label))
    };
    let help = match &error.problem {
        Problem::UnknownType(name) => Some(suggest(graph, &Name::from(name.as_str()))),
        Problem::Conflict => Some(
            "exclude one of the files, or keep each version apart: as an input with its own `name`, or as an earlier version of its own"
                .to_owned(),
        ),
        _ => None,
    };
    let report = Level::ERROR
        .primary_title(&error.message)
        .element(snippet(&error.span, AnnotationKind::Primary, None))
        .elements(
            error
                .other
                .iter()
                .map(|other| snippet(other, AnnotationKind::Context, Some("the other definition"))),
        )
        .elements(help.map(|help| Level::HELP.message(help)));
    Error { problems: vec![Renderer::plain().render(&[report])] }
}

fn suggest(graph: &Graph, unknown: &Name) -> String {
    let names = || graph.named_types().map(|(_, name)| name);
    let familiar = match &*unknown.short().to_lowercase() {
        "integer" | "int32" | "i32" | "short" => Some("int"),
        "int64" | "i64" | "bigint" => Some("long"),
        "bool" => Some("boolean"),
        "str" | "text" => Some("string"),
        "number" | "f64" => Some("double"),
        _ => None,
    };
    let primitives = Kind::PRIMITIVES.map(|kind| kind.name());
    let closest = familiar.or_else(|| {
        nearest(unknown.short(), primitives.into_iter().chain(names().map(Name::short)))
    });
    let word = unknown.short();
    if word == "decimal" || avro_model::Logical::PLAIN.iter().any(|logical| logical.name() == word)
    {
        return format!(
            "`{word}` is a logical type, written as {{\"type\": …, \"logicalType\": \"{word}\"}}"
        );
    }
    match closest {
        Some(short) => {
            let found = names()
                .filter(|name| name.short() == short)
                .min_by_key(|name| name.namespace() != unknown.namespace());
            format!("did you mean `{}`?", found.map_or_else(|| short.to_owned(), Name::to_string))
        }
        None => format!("none of the files defines `{unknown}`"),
    }
}

/// The one of `candidates` that `word` is most likely a misspelling of.
pub fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let word = word.to_lowercase();
    let scored = candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate));
    scored
        .filter(|&(distance, _)| distance <= word.len().div_ceil(3))
        .min()
        .map(|(_, candidate)| candidate)
}

/// One line for each of the first few warnings of a kind, and a count of the rest.
pub(super) fn warnings(files: &[File], warnings: &[Diagnostic]) -> Vec<String> {
    let mut kinds: BTreeMap<&Problem, Vec<&Diagnostic>> = BTreeMap::new();
    warnings.iter().for_each(|warning| kinds.entry(&warning.problem).or_default().push(warning));
    let mut lines = Vec::new();
    for warnings in kinds.values() {
        let (shown, rest) = warnings.split_at(warnings.len().min(SHOWN_WARNINGS_OF_A_KIND));
        for Diagnostic { span, message, .. } in shown {
            let file = &files[span.source];
            let (line, column) = span.line_and_column(&file.text);
            lines.push(format!("{}:{line}:{column}: {message}", file.label));
        }
        if !rest.is_empty() {
            let in_files = rest.chunk_by(|a, b| a.span.source == b.span.source).count();
            let plural = if in_files == 1 { "" } else { "s" };
            lines.push(format!(
                "… and {} more of that kind, in {in_files} file{plural}",
                rest.len()
            ));
        }
    }
    lines
}
