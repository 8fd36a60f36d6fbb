//! Pairs the fields, symbols or branches of a file's type with those of the Rust type, by name.

use avro_build::internal::{Case, nearest};
use proc_macro2::TokenStream;
use quote::ToTokens;

use super::Matcher;
use crate::attributes::Attributes;

/// A Rust field or variant.
pub(super) struct Candidate<'c> {
    name: String,
    tokens: TokenStream,
    attributes: &'c Attributes,
}

impl<'c> Candidate<'c> {
    pub(super) fn new(
        rust_name: String,
        tokens: impl ToTokens,
        attributes: &'c Attributes,
    ) -> Self {
        match &attributes.rename {
            Some(rename) => {
                Self { name: rename.value(), tokens: rename.to_token_stream(), attributes }
            }
            None => Self { name: rust_name, tokens: tokens.into_token_stream(), attributes },
        }
    }
}

impl Matcher<'_> {
    /// For each of the `wanted` Avro names, given with a description, the position of its candidate:
    /// the one of that name, or else the one that the generator would have called so.
    pub(super) fn pair(
        &mut self,
        what: &str,
        case: Case,
        wanted: Vec<(String, String)>,
        candidates: Vec<Candidate<'_>>,
        allowed: &str,
    ) -> Vec<Option<usize>> {
        let place = format!("a {what} of a type with a `schema`, where the file decides it");
        candidates.iter().for_each(|candidate| {
            self.checks.errors(candidate.attributes.misplaced(allowed, &place))
        });
        let mut positions: Vec<Option<usize>> = wanted
            .iter()
            .map(|(name, _)| candidates.iter().position(|c| c.name == *name))
            .collect();
        for (index, (name, _)) in wanted.iter().enumerate() {
            let converted = case.apply(name);
            let is_match = |&at: &usize| {
                candidates[at].name == converted
                    && candidates[at].attributes.rename.is_none()
                    && !positions.contains(&Some(at))
            };
            positions[index] = positions[index].or_else(|| (0..candidates.len()).find(is_match));
        }

        let owner = format!("{} in {}", self.graph.describe(self.id), self.loaded.file_of(self.id));
        let mut missing: Vec<&(String, String)> =
            wanted.iter().zip(&positions).filter(|(_, at)| at.is_none()).map(|(w, _)| w).collect();
        for (_, Candidate { name, tokens, .. }) in
            candidates.iter().enumerate().filter(|(at, _)| !positions.contains(&Some(*at)))
        {
            // A misspelling is one mistake, not an extra name and a missing one.
            let meant = nearest(name, missing.iter().map(|(name, _)| &**name)).map(str::to_owned);
            missing.retain(|(name, _)| Some(name) != meant.as_ref());
            let hint = match meant {
                Some(meant) => format!("; did you mean `{meant}`?"),
                None if case == Case::Snake => "; remove it, or mark it `#[avro(skip)]`".to_owned(),
                None => String::new(),
            };
            self.checks.error(tokens, format_args!("{owner} has no {what} `{name}`{hint}"));
        }
        for (_, description) in missing {
            self.checks.error(
                self.input.ident,
                format_args!("`{}` lacks the {description}, which {owner} has", self.input.ident),
            );
        }
        positions
    }
}
