//! The Rust type is the source of the schema.

mod naming;

use avro_build::internal::{
    Body, Codec, FieldCodec, Identity, VariantCodec, outline, text_literal, type_name,
};
use avro_model::Json;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;

use self::naming::{Namer, attribute_text, check_namespace, full_name};
use crate::attributes::Attributes;
use crate::checks::{Checks, shown};
use crate::input::{Data, Field, Fields, Input, Variant};
use crate::markers::{self, Marker, TYPE_ATTRIBUTES, container, is_u8};
use crate::target::{Target, mentions};

pub(crate) fn expand(
    input: &Input<'_>,
    target: &Target<'_>,
    checks: &mut Checks,
) -> Option<TokenStream> {
    check_namespace(&input.attributes, checks);
    let mut expander = Expander { input, target, rt: &target.rt, checks };
    match &input.data {
        Data::Struct(fields)
            if fields.is_tuple() || input.attributes.key("transparent").is_some() =>
        {
            expander.newtype(fields)
        }
        Data::Struct(fields) => Some(expander.structure(fields)),
        Data::Enum(variants) if variants.iter().all(|variant| variant.fields.syntax.is_empty()) => {
            Some(expander.symbols(variants))
        }
        Data::Enum(variants) => Some(expander.union(variants)),
        Data::Unsupported => None,
    }
}

struct Expander<'e> {
    input: &'e Input<'e>,
    target: &'e Target<'e>,
    rt: &'e TokenStream,
    checks: &'e mut Checks,
}

/// A struct, or a variant that is a record.
struct Record {
    body: Body,
    identity: Identity,
    field_types: Vec<TokenStream>,
    /// Its `Type`, for checks outside the impls.
    concrete_type: TokenStream,
}

impl Expander<'_> {
    fn allow(&mut self, attributes: &Attributes, allowed: &str, place: &str) {
        self.checks.errors(attributes.misplaced(allowed, place));
    }

    fn own_name(&mut self) -> String {
        let Input { ident, attributes, .. } = self.input;
        full_name(&ident.unraw().to_string(), ident, attributes, attributes, self.checks)
    }

    fn identity(&self, ty: TokenStream, attributes: &str, fields: &[TokenStream]) -> Identity {
        let (rt, attributes) = (self.rt, text_literal(attributes));
        let definitions = if fields.is_empty() { quote!(_) } else { quote!(definitions) };
        let define = quote!(|#definitions| #rt::Definition { attributes: #attributes, fields: ::std::vec![#(#fields),*] });
        Identity { ty, describe: quote!(definitions.derived(&<Self as #rt::Wire>::TYPE, #define)) }
    }

    fn all_impls(&self, codec: &Codec, identity: &Identity, marker: &TokenStream) -> TokenStream {
        [codec.wire_impl(identity), self.target.public_impls(codec, marker), codec.impls()]
            .into_iter()
            .collect()
    }

    fn structure(&mut self, fields: &Fields<'_>) -> TokenStream {
        let attributes = &self.input.attributes;
        self.allow(
            attributes,
            "crate namespace rename rename_all alias doc property",
            "a struct that is the source of its schema",
        );
        let name = self.own_name();
        let Record { body, identity, field_types, .. } =
            self.record(&name, attributes, fields, false);
        let codec = self.target.codec(body);
        let layout = codec.layout_impl(&self.target.instance_name(&name), field_types);
        self.all_impls(&codec, &identity, &quote!(Self)).into_iter().chain(layout).collect()
    }

    fn record(
        &mut self,
        name: &str,
        attributes: &Attributes,
        fields: &Fields<'_>,
        is_variant: bool,
    ) -> Record {
        let (rt, mut namer) = (self.rt, Namer::new(attributes, self.checks));
        let (mut codecs, mut definitions, mut markers) = (Vec::new(), Vec::new(), Vec::new());
        for field in &fields.on_wire {
            self.allow(
                &field.attributes,
                &format!("rename alias doc default property {TYPE_ATTRIBUTES}"),
                "a field",
            );
            let name =
                namer.name(&field.rust_name(), &field.member, &field.attributes, self.checks);
            let marker = markers::of_field(field, self.target, self.checks);
            let (tokens, ty) = (&marker.tokens, self.target.spelled(field.ty));
            let text = text_literal(&attribute_text(Vec::new(), &field.attributes));
            let default =
                field.default_value().map(|value| quote!(.with_default::<#tokens, #ty>(#value)));
            definitions.push(quote!(#rt::FieldDefinition::new(#name, <#tokens as #rt::Wire>::describe(definitions), #text) #default));
            codecs.push(FieldCodec { member: field.member.clone(), name, marker: tokens.clone() });
            markers.push(marker);
        }
        let outline = outline(codecs.iter().map(|field| &*field.name));
        let record_type = |name: TokenStream| {
            let name = type_name(rt, &name, None, outline);
            quote!(#rt::Type::Record(#name))
        };
        let (ty, concrete_type) =
            (record_type(self.target.instance_name(name)), record_type(quote!(#name)));
        let field_types = markers
            .iter()
            .map(|Marker { tokens, .. }| quote!(<#tokens as #rt::Wire>::TYPE))
            .collect();
        self.check_fields(&concrete_type, &fields.on_wire, markers);
        Record {
            body: Body::Record { fields: codecs, skipped: fields.skipped_values(), is_variant },
            identity: self.identity(
                ty,
                &attribute_text(vec![("type", "record".into())], attributes),
                &definitions,
            ),
            field_types,
            concrete_type,
        }
    }

    fn check_fields(&mut self, record: &TokenStream, fields: &[Field<'_>], markers: Vec<Marker>) {
        let rt = self.rt;
        let own = (!self.target.is_generic()).then_some(record);
        let types: Vec<&TokenStream> = own
            .into_iter()
            .chain(markers.iter().filter_map(|marker| marker.concrete_type.as_ref()))
            .collect();
        let all = self.checks.constant_of(quote!(&[#rt::Type]), quote!(&[#(#types),*]));
        let checked =
            fields.iter().zip(markers).filter(|(_, marker)| marker.concrete_type.is_some());
        for (position, (field, mut marker)) in (usize::from(own.is_some())..).zip(checked) {
            let message = format!(
                "`{}` has the Avro name of a different type in this record; `rename` one",
                shown(field.ty)
            );
            marker.requirements.push((quote!(#rt::has_distinct_name(#all, #position)), message));
            self.checks.require(field.ty, marker.requirements);
        }
    }

    /// The marker of a field that stands for its whole struct or variant.
    fn sole_field(&mut self, field: &Field<'_>, place: &str) -> Marker {
        self.allow(&field.attributes, TYPE_ATTRIBUTES, place);
        if mentions(field.ty, |name| name == "Self" || name == self.target.ident) {
            self.checks.error(
                field.ty,
                "only a record can contain itself in Avro; give this field a name, in braces",
            );
            return Marker {
                tokens: TokenStream::new(),
                requirements: Vec::new(),
                concrete_type: None,
            };
        }
        markers::of_field(field, self.target, self.checks)
    }

    fn newtype(&mut self, fields: &Fields<'_>) -> Option<TokenStream> {
        let [field] = &fields.on_wire[..] else {
            let message = "a tuple struct or a `transparent` one needs exactly one field that is not skipped; a record's fields have names";
            self.checks.error(self.input.ident, message);
            return None;
        };
        let (rt, attributes, inner) =
            (self.rt, &self.input.attributes, self.target.spelled(field.ty));
        let body = Body::Wrapper {
            member: field.member.clone(),
            inner: inner.to_token_stream(),
            skipped: fields.skipped_values(),
        };
        let codec = self.target.codec(body);
        let is_bytes =
            container(field.ty).is_some_and(|(name, items)| name == "[]" && is_u8(items[0]));
        let is_plain = attributes.key("transparent").is_none()
            && field.attributes.misplaced("", "").is_empty();
        if let (syn::Type::Array(syn::TypeArray { len, .. }), true) = (&inner, is_bytes && is_plain)
        {
            self.allow(attributes, "crate namespace rename alias doc property", "a fixed type");
            let name = self.own_name();
            let name = type_name(rt, &self.target.instance_name(&name), None, 0);
            let text = attribute_text(vec![("type", "fixed".into())], attributes);
            let identity = self.identity(quote!(#rt::Type::Fixed(#name, #len)), &text, &[]);
            return Some(self.all_impls(&codec, &identity, &quote!(#rt::NamedFixed<Self>)));
        }
        self.allow(attributes, "crate transparent", "a newtype, which has the schema of its field");
        let Marker { tokens, requirements, .. } = self.sole_field(field, "the field of a newtype");
        self.checks.require(field.ty, requirements);
        let public = self.target.public_impls(&codec, &quote!(#rt::Wrapped<#tokens>));
        Some(public.into_iter().chain(codec.impls()).collect())
    }

    fn symbols(&mut self, variants: &[Variant<'_>]) -> TokenStream {
        let (rt, attributes) = (self.rt, &self.input.attributes);
        self.allow(
            attributes,
            "crate namespace rename rename_all alias doc property",
            "an enum that is the source of its schema",
        );
        let (name, mut namer) = (self.own_name(), Namer::new(attributes, self.checks));
        let (mut symbols, mut fallback) = (Vec::new(), None);
        for Variant { ident, attributes, .. } in variants {
            self.allow(attributes, "rename other", "a symbol");
            let symbol = namer.name(&ident.unraw().to_string(), ident, attributes, self.checks);
            if let Some(key) = attributes.key("other")
                && fallback.replace(symbol.clone()).is_some()
            {
                self.checks.error(key, "only one variant can stand for the other symbols");
            }
            symbols.push(symbol);
        }
        let name = type_name(
            rt,
            &self.target.instance_name(&name),
            None,
            outline(symbols.iter().map(String::as_str)),
        );
        let mut members = vec![
            ("type", "enum".into()),
            ("symbols", Json::Array(symbols.into_iter().map(Json::String).collect())),
        ];
        members.extend(fallback.map(|symbol| ("default", Json::String(symbol))));
        let identity = self.identity(
            quote!(#rt::Type::Enum(#name)),
            &attribute_text(members, attributes),
            &[],
        );
        let codec = self
            .target
            .codec(Body::Enum(variants.iter().map(|variant| variant.ident.clone()).collect()));
        self.all_impls(&codec, &identity, &quote!(#rt::Enum<Self>))
    }

    fn union(&mut self, variants: &[Variant<'_>]) -> TokenStream {
        let rt = self.rt;
        self.allow(
            &self.input.attributes,
            "crate namespace",
            "an enum with data, which is a union and has no name",
        );
        let (mut impls, mut codecs, mut markers) = (TokenStream::new(), Vec::new(), Vec::new());
        for (position, variant) in variants.iter().enumerate() {
            let marker = match variant.fields.newtype() {
                Some(field) => {
                    self.allow(&variant.attributes, "", "a variant that holds one value");
                    self.sole_field(field, "the value of a variant")
                }
                None => self.variant_record(position, variant, &mut impls),
            };
            codecs.push(VariantCodec {
                ident: variant.ident.clone(),
                marker: marker.tokens.clone(),
                is_inline: variant.fields.newtype().is_none(),
            });
            markers.push(marker);
        }
        let tokens: Vec<&TokenStream> = markers.iter().map(|marker| &marker.tokens).collect();
        let identity = Identity {
            ty: quote!(#rt::Type::Union(&[#(<#tokens as #rt::Wire>::TYPE),*])),
            describe: quote!(#rt::Json::Array(::std::vec![#(<#tokens as #rt::Wire>::describe(definitions)),*])),
        };
        self.check_branches(variants, markers);
        impls.extend(self.all_impls(
            &self.target.codec(Body::Union(codecs)),
            &identity,
            &quote!(#rt::Union<Self>),
        ));
        impls
    }

    /// A variant with named fields, or none, is a record. A type of its own serves as its marker.
    fn variant_record(
        &mut self,
        position: usize,
        variant: &Variant<'_>,
        impls: &mut TokenStream,
    ) -> Marker {
        let Variant { ident, attributes, fields } = variant;
        if fields.is_tuple() {
            self.checks.error(
                fields.syntax,
                "a branch of a union is one value; give these fields names, in braces",
            );
            return Marker {
                tokens: TokenStream::new(),
                requirements: Vec::new(),
                concrete_type: None,
            };
        }
        self.allow(
            attributes,
            "rename rename_all alias doc property",
            "a variant that is a record",
        );
        let name = full_name(
            &ident.unraw().to_string(),
            ident,
            attributes,
            &self.input.attributes,
            self.checks,
        );
        let Record { body, identity, concrete_type, .. } =
            self.record(&name, attributes, fields, true);
        let (marker, own_type, own_name) =
            (format_ident!("__AvroVariant{position}"), &self.target.ty, self.target.ident);
        let codec = Codec {
            marker: quote!(#marker<#own_type>),
            path: quote!(#own_name::#ident),
            ..self.target.codec(body)
        };
        impls.extend([quote!(struct #marker<T>(T);), codec.wire_impl(&identity), codec.impls()]);
        Marker {
            tokens: codec.marker,
            requirements: Vec::new(),
            concrete_type: Some(concrete_type),
        }
    }

    fn check_branches(&mut self, variants: &[Variant<'_>], markers: Vec<Marker>) {
        let (rt, types) =
            (self.rt, markers.iter().filter_map(|marker| marker.concrete_type.as_ref()));
        let all = self.checks.constant_of(quote!(&[#rt::Type]), quote!(&[#(#types),*]));
        let checked =
            variants.iter().zip(markers).filter(|(_, marker)| marker.concrete_type.is_some());
        for (position, (variant, mut marker)) in checked.enumerate() {
            let ident = variant.ident;
            marker.requirements.extend([
                (quote!(#all[#position].is_not_union()), format!("`{ident}` holds an `Option` or a union, which a union cannot; put it in a record")),
                (quote!(#rt::is_distinct_branch(#all, #position)), format!("`{ident}` has the Avro type of an earlier variant, and a union cannot have one twice; put it in a record")),
            ]);
            let place = variant
                .fields
                .newtype()
                .map_or(ident.to_token_stream(), |field| field.ty.to_token_stream());
            self.checks.require(place, marker.requirements);
        }
    }
}
