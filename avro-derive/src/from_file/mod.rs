//! A schema file is the source of the schema, and the Rust type must match it.

mod holding;
mod pairing;
mod source;

use avro_build::internal::{
    Body, Case, FieldCodec, Identity, Loaded, VariantCodec, text_literal, type_literal,
    variant_name,
};
use avro_model::{Graph, Json, Kind, NodeId};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::LitStr;
use syn::ext::IdentExt;

use self::pairing::Candidate;
use crate::checks::Checks;
use crate::input::{Data, Fields, Input, Variant};
use crate::target::Target;

pub(crate) fn expand(
    input: &Input<'_>,
    schema: &LitStr,
    target: &Target<'_>,
    checks: &mut Checks,
) -> Option<TokenStream> {
    let allowed = "crate schema references field compatibility history rename";
    checks.errors(
        input.attributes.misplaced(allowed, "a type with a `schema`, where the file decides it"),
    );
    if target.is_generic() {
        checks.error(
            input.generics,
            "a type with a `schema` can have lifetimes, but no other generic parameters",
        );
        return None;
    }
    let (loaded, id) = source::load(input, schema, checks)?;
    let mut matcher = Matcher {
        input,
        target,
        rt: &target.rt,
        loaded: &loaded,
        graph: loaded.graph(),
        id,
        checks,
    };
    let (rt, node) = (matcher.rt, &loaded.graph()[id]);
    let (body, marker) = match (&input.data, &node.kind) {
        (Data::Struct(fields), Kind::Record(_)) if !fields.is_tuple() => {
            (matcher.record(fields)?, quote!(Self))
        }
        (Data::Struct(fields), Kind::Fixed(size)) if fields.newtype().is_some() => {
            (matcher.fixed(fields, *size)?, quote!(#rt::NamedFixed<Self>))
        }
        (Data::Enum(variants), Kind::Enum { symbols, .. }) => {
            (matcher.symbols(variants, symbols)?, quote!(#rt::Enum<Self>))
        }
        (Data::Enum(variants), Kind::Union(_)) => {
            (matcher.union(variants)?, quote!(#rt::Union<Self>))
        }
        (_, kind) => {
            let needed = match kind {
                Kind::Record(_) => "a struct with named fields",
                Kind::Fixed(_) => "a newtype over an array of bytes",
                Kind::Enum { .. } | Kind::Union(_) => "an enum",
                _ => "no derive: use the Rust type for it directly",
            };
            let message =
                format!("{} in {} needs {needed}", matcher.graph.describe(id), loaded.file_of(id));
            checks.error(input.ident, message);
            return None;
        }
    };

    let codec = target.codec(body);
    let layout = matches!(node.kind, Kind::Record(_)).then(|| {
        let full_name = node.name().map(ToString::to_string);
        codec.layout_impl(
            &quote!(#full_name),
            node.fields().iter().map(|field| matcher.type_of(field.ty)),
        )
    });
    let fingerprint = target.fingerprint_impl(matcher.graph.fingerprints(id).avro);
    let (wire, public, impls) =
        (codec.wire_impl(&matcher.identity()), target.public_impls(&codec, &marker), codec.impls());
    Some(quote!(#fingerprint #layout #wire #public #impls))
}

struct Matcher<'m> {
    input: &'m Input<'m>,
    target: &'m Target<'m>,
    rt: &'m TokenStream,
    loaded: &'m Loaded,
    graph: &'m Graph,
    /// The type of the file that the input stands for.
    id: NodeId,
    checks: &'m mut Checks,
}

impl Matcher<'_> {
    fn type_of(&self, id: NodeId) -> TokenStream {
        type_literal(self.rt, self.graph, id, &|named| self.graph.fingerprints(named).layout)
    }

    /// The branches of the union that have variants. In a field, null is the `Option` around it.
    fn branches(&self) -> Vec<NodeId> {
        let is_left_out = |id: &NodeId| {
            self.input.attributes.field.is_some() && matches!(self.graph[*id].kind, Kind::Null)
        };
        self.graph[self.id].children().filter(|id| !is_left_out(id)).collect()
    }

    fn identity(&self) -> Identity {
        let (rt, text) = (self.rt, self.loaded.text(self.id));
        if let Ok(Json::Array(all)) = Json::parse(&text) {
            let branches = self.branches();
            let kept = all
                .into_iter()
                .zip(self.graph[self.id].children())
                .filter(|(_, id)| branches.contains(id));
            let text = text_literal(&Json::Array(kept.map(|(json, _)| json).collect()).to_string());
            let types = branches.iter().map(|&branch| self.type_of(branch));
            return Identity {
                ty: quote!(#rt::Type::Union(&[#(#types),*])),
                describe: quote!(definitions.union(&[#text], &[])),
            };
        }
        let text = text_literal(&text);
        Identity {
            ty: self.type_of(self.id),
            describe: quote!(definitions.named(&<Self as #rt::Wire>::TYPE, &[#text], &[])),
        }
    }

    fn record(&mut self, fields: &Fields<'_>) -> Option<Body> {
        let wanted = self.graph[self.id].fields();
        let candidates = fields
            .on_wire
            .iter()
            .map(|field| Candidate::new(field.rust_name(), &field.member, &field.attributes));
        let names = wanted.iter().map(|field| {
            (
                field.name.clone(),
                format!("field `{}` of type {}", field.name, self.graph.describe(field.ty)),
            )
        });
        let positions =
            self.pair("field", Case::Snake, names.collect(), candidates.collect(), "rename with");
        let codecs = wanted.iter().zip(positions).map(|(wanted, position)| {
            let field = &fields.on_wire[position?];
            let marker = self.holding_marker(wanted.ty, field, &format!("field `{}`", wanted.name));
            Some(FieldCodec { member: field.member.clone(), name: wanted.name.clone(), marker })
        });
        Some(Body::Record {
            fields: all(codecs)?,
            skipped: fields.skipped_values(),
            is_variant: false,
        })
    }

    fn fixed(&mut self, fields: &Fields<'_>, size: usize) -> Option<Body> {
        let (rt, field) = (self.rt, fields.newtype()?);
        self.checks.errors(field.attributes.misplaced("", "the bytes of a fixed type"));
        let (ty, file) = (self.target.concrete(field.ty)?, self.loaded.file_of(self.id));
        let fits = self.checks.constant(quote!(<#rt::Probe<#rt::Fixed<#size>, #ty>>::HOLDS));
        let message = format!("{} in {file} needs `[u8; {size}]`", self.graph.describe(self.id));
        self.checks.require(field.ty, vec![(fits.into_token_stream(), message)]);
        Some(Body::Wrapper {
            member: field.member.clone(),
            inner: ty.into_token_stream(),
            skipped: Vec::new(),
        })
    }

    fn pair_variants(
        &mut self,
        what: &str,
        names: Vec<(String, String)>,
        variants: &[Variant<'_>],
    ) -> Vec<Option<usize>> {
        let candidates = variants.iter().map(|variant| {
            Candidate::new(variant.ident.unraw().to_string(), variant.ident, &variant.attributes)
        });
        self.pair(what, Case::Camel, names, candidates.collect(), "rename")
    }

    fn symbols(&mut self, variants: &[Variant<'_>], symbols: &[String]) -> Option<Body> {
        for variant in variants.iter().filter(|variant| !variant.fields.syntax.is_empty()) {
            self.checks.error(variant.fields.syntax, "a symbol of an Avro enum has no data");
        }
        let names = symbols.iter().map(|symbol| (symbol.clone(), format!("symbol `{symbol}`")));
        let positions = self.pair_variants("symbol", names.collect(), variants);
        all(positions.into_iter().map(|position| Some(variants[position?].ident.clone())))
            .map(Body::Enum)
    }

    fn union(&mut self, variants: &[Variant<'_>]) -> Option<Body> {
        let (graph, branches) = (self.graph, self.branches());
        let name = |&branch: &NodeId| match (variant_name(graph, branch), graph[branch].name()) {
            (short, Some(name))
                if branches
                    .iter()
                    .filter(|&&other| variant_name(graph, other) == short)
                    .count()
                    > 1 =>
            {
                name.to_string()
            }
            (short, _) => short.to_owned(),
        };
        let names = branches.iter().map(|branch| {
            (name(branch), format!("branch `{}` of type {}", name(branch), graph.describe(*branch)))
        });
        let positions = self.pair_variants("branch", names.collect(), variants);
        let codecs = branches.iter().zip(positions).map(|(branch, position)| {
            let Variant { ident, fields, .. } = &variants[position?];
            let Some(field) = fields.newtype() else {
                self.checks.error(ident, "a branch of a file's union holds exactly one value, as in `Created(OrderCreated)`");
                return None;
            };
            self.checks.errors(field.attributes.misplaced("with", "the value of a variant with a `schema`"));
            let marker = self.holding_marker(*branch, field, &format!("branch `{}`", name(branch)));
            Some(VariantCodec { ident: (*ident).clone(), marker, is_inline: false })
        });
        all(codecs).map(Body::Union)
    }
}

/// Unlike `collect`, goes on past a `None`, so that every part reports its mistakes.
fn all<T>(parts: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    parts.collect::<Vec<_>>().into_iter().collect()
}
