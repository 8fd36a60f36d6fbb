//! From Avro names to Rust identifiers.

use std::collections::HashSet;

use avro_model::{Graph, NodeId};
use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};

/// The case of an identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// For fields and modules.
    Snake,
    /// For types and variants.
    Camel,
}

impl Case {
    /// `name` in this case, as ASCII that can start an identifier.
    pub fn apply(self, name: &str) -> String {
        let words = deunicode::deunicode(name).to_snake_case();
        let words = match words.chars().next() {
            None => "unnamed".to_owned(),
            Some('0'..='9') => format!("n{words}"),
            Some(_) => words,
        };
        let converted = match self {
            Self::Snake => words,
            Self::Camel => words.split('_').fold(String::new(), |mut name, word| {
                // `V1_0` is not `V10`.
                if name.ends_with(|c: char| c.is_ascii_digit())
                    && word.starts_with(|c: char| c.is_ascii_digit())
                {
                    name.push('_');
                }
                name + &word.to_upper_camel_case()
            }),
        };
        // These keywords have no raw form.
        if matches!(&*converted, "self" | "Self" | "super" | "crate") {
            converted + "_"
        } else {
            converted
        }
    }

    fn numbered(self, name: &str, number: usize) -> String {
        let name = name.trim_end_matches('_');
        let needs_gap = self == Self::Snake || name.ends_with(|c: char| c.is_ascii_digit());
        format!("{name}{}{number}", if needs_gap { "_" } else { "" })
    }
}

/// `name` as an identifier, raw if it is a keyword in any edition.
pub(crate) fn ident(name: &str) -> Ident {
    let is_short_word = name.len() <= 8 && name.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_short_word && (name == "gen" || syn::parse_str::<Ident>(name).is_err()) {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// The identifiers in use in one module, struct or enum.
#[derive(Debug, Default)]
pub(crate) struct Scope(HashSet<String>);

impl Scope {
    /// Gives each of `names` an identifier of its own.
    ///
    /// Where several want the same one, a name that is already spelled that way keeps it, and the
    /// others are numbered in alphabetical order. So the result depends only on the names that
    /// collide, and not on their order or on any other name.
    pub(crate) fn assign(&mut self, case: Case, names: &[impl AsRef<str>]) -> Vec<String> {
        let mut assigned: Vec<String> =
            names.iter().map(|name| case.apply(name.as_ref())).collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&index| {
            (assigned[index] != names[index].as_ref(), names[index].as_ref())
        });
        order.retain(|&index| !self.0.insert(assigned[index].clone()));
        for index in order {
            assigned[index] = self.next_free(case, &assigned[index]);
        }
        assigned
    }

    /// `name`, or the first numbered form of it that is free.
    pub(crate) fn claim(&mut self, case: Case, name: String) -> String {
        if self.0.insert(name.clone()) { name } else { self.next_free(case, &name) }
    }

    fn next_free(&mut self, case: Case, name: &str) -> String {
        (2..)
            .map(|number| case.numbered(name, number))
            .find(|name| self.0.insert(name.clone()))
            .unwrap_or_default()
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}

/// What the variant for a union's `branch` is called, before case conversion.
pub fn variant_name(graph: &Graph, branch: NodeId) -> &str {
    let node = &graph[branch];
    node.name()
        .map(|name| name.short())
        .or(node.logical.map(|logical| logical.name()))
        .unwrap_or(node.kind.name())
}
