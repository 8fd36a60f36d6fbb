//! Finds attributes and logical types that are nearly Avro's. Any unknown one is legal, so a slip
//! would otherwise pass without a word.

use avro_model::{Attributes, Diagnostic, Graph, Logical, Problem, Span};

const KEYS: [&str; 4] = ["aliases", "default", "logicalType", "namespace"];

pub(super) fn find(graph: &Graph) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for (_, node) in graph.iter() {
        found.extend(misspelt(&node.attributes, &node.span));
        for field in node.fields() {
            found.extend(misspelt(&field.attributes, &field.span));
        }
    }
    found
}

fn misspelt(attributes: &Attributes, span: &Span) -> Vec<Diagnostic> {
    let keys = attributes.keys().filter_map(|key| Some((key, meant(key, &KEYS)?)));
    let logical = attributes.text("logicalType").and_then(|word| {
        let known = Logical::PLAIN.map(Logical::name);
        Some((word, meant(word, &known).or_else(|| meant(word, &["decimal"]))?))
    });
    let warn = |(word, meant)| {
        Diagnostic::new(
            Problem::Misspelt,
            span.clone(),
            format!("`{word}` has no effect; did you mean `{meant}`?"),
        )
    };
    keys.chain(logical).map(warn).collect()
}

/// The known word that `word` misses by its case, or, unless it is short, by one slip.
fn meant(word: &str, known: &[&'static str]) -> Option<&'static str> {
    let lower = if word == "alias" { "aliases".to_owned() } else { word.to_lowercase() };
    let is_near = |known: &&str| {
        strsim::osa_distance(&lower, &known.to_lowercase()) <= usize::from(known.len() > 4)
    };
    known.iter().copied().find(is_near).filter(|_| !known.contains(&word))
}
