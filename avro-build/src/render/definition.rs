//! The schema text that an item carries, and the other items that complete it at run time.

use std::collections::BTreeSet;

use avro_model::{Json, Kind, Node, NodeId, Style};
use proc_macro2::TokenStream;
use quote::quote;

use super::paths::Place;
use crate::emit::wire::type_literal;
use crate::emit::{Identity, text_literal};
use crate::types::{Item, Shape};

impl Place<'_> {
    /// `layout` is the item's layout hash.
    pub(super) fn identity(&self, item: &Item, layout: u64) -> Identity {
        let rt = &self.rt;
        let (texts, uses) = self.definition(item);
        let texts = texts.iter().map(|text| text_literal(text));
        let uses = uses.into_iter().map(|index| self.item_marker(&self.catalog.items[index]));
        let arguments = quote!(&[#(#texts),*], &[#(<#uses as #rt::Wire>::describe),*]);
        match &item.shape {
            Shape::Union(members) => {
                let branches = members.iter().map(|member| self.type_constant(&member.ty));
                Identity {
                    ty: quote!(#rt::Type::Union(&[#(#branches),*])),
                    describe: quote!(definitions.union(#arguments)),
                }
            }
            _ => Identity {
                ty: type_literal(rt, self.graph, item.node, &|_| layout),
                describe: quote!(definitions.named(&<Self as #rt::Wire>::TYPE, #arguments)),
            },
        }
    }

    /// The top-level type of a file carries that file's text, so that it registers as it was
    /// written. Any other carries its own definition only.
    fn definition(&self, item: &Item) -> (Vec<String>, BTreeSet<usize>) {
        let graph = self.graph;
        let file_text = self.catalog.loaded.file_text(item.node);
        let home = file_text.is_some().then_some(graph[item.node].span.source);
        let mut texts = vec![file_text.unwrap_or_else(|| self.own_text(item))];
        let (mut uses, mut seen, mut queue) =
            (BTreeSet::new(), BTreeSet::from([item.node]), vec![item.node]);
        while let Some(id) = queue.pop() {
            let (node, primary) = (&graph[id], graph.primary(id));
            let is_in_text = node.name().is_none()
                || id == item.node
                || home.map_or(node.logical.is_some(), |home| node.span.source == home);
            if is_in_text {
                queue.extend(node.children().filter(|&child| seen.insert(child)));
            }
            match self.catalog.item_of(id) {
                Some(used) if !is_in_text => drop(uses.insert(used)),
                _ if !is_in_text || home.is_some() && lacks_aliases(node, &graph[primary]) => {
                    texts.push(graph.text(primary, Style::Shallow));
                }
                _ => {}
            }
        }
        (texts, uses)
    }

    fn own_text(&self, item: &Item) -> String {
        let text = self.graph.text(item.node, Style::Shallow);
        let Kind::Union(branches) = &self.graph[item.node].kind else { return text };
        let Ok(Json::Array(all)) = Json::parse(&text) else { return text };
        // Null belongs to the `Option` around the enum.
        let kept = all.into_iter().zip(branches).filter(|(_, id)| !self.is_null(**id));
        Json::Array(kept.map(|(branch, _)| branch).collect()).to_string()
    }

    fn is_null(&self, id: NodeId) -> bool {
        matches!(self.graph[id].kind, Kind::Null)
    }

    /// Fails to compile if the type that `extern_path` names was made from another schema.
    pub(super) fn extern_check(&self, item: &Item) -> Option<TokenStream> {
        let name = self.graph[item.node].name().filter(|_| item.is_extern())?;
        let (rt, marker) = (&self.rt, self.item_marker(item));
        let expected =
            type_literal(rt, self.graph, item.node, &|id| self.graph.fingerprints(id).layout);
        let file = self.catalog.loaded.file_of(item.node);
        let message = format!(
            "the type that `extern_path` gives for `{name}` was not made from its schema in {file}"
        );
        Some(quote! {
            const _: () = ::core::assert!(#expected.is_held_by(#rt::Some(&<#marker as #rt::Wire>::TYPE)), "{}", #message);
        })
    }
}

/// Whether other definitions of the type gave `primary` aliases that the text of `node` lacks.
fn lacks_aliases(node: &Node, primary: &Node) -> bool {
    let written = |attributes: &avro_model::Attributes| match attributes.get("aliases") {
        Some(Json::Array(aliases)) => aliases.len(),
        _ => 0,
    };
    primary.named.as_ref().is_some_and(|named| named.aliases.len() > written(&node.attributes))
        || node
            .fields()
            .iter()
            .zip(primary.fields())
            .any(|(own, merged)| merged.aliases.len() > written(&own.attributes))
}
