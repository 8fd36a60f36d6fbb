//! The one emitter of codec code. A schema file and a derived Rust type both lower to a [`Codec`]
//! and an [`Identity`], and get the same impls from them.

mod record;
mod variants;
pub(crate) mod wire;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use syn::{Generics, Lifetime, parse_quote};

pub use self::wire::logical_marker;

/// How values of one Rust type are written and read.
#[derive(Clone)]
pub struct Codec {
    /// The path of the runtime's `codec` module.
    pub rt: TokenStream,
    /// The type that the impls are for. It is the Rust type itself, except for views and variants.
    pub marker: TokenStream,
    /// The Rust type.
    pub value: TokenStream,
    /// Its generic parameters.
    pub generics: Generics,
    /// The type parameters whose values go on the wire.
    pub wire_parameters: Vec<Ident>,
    /// The lifetimes for which its fields borrow from the input.
    pub borrows: Vec<Lifetime>,
    /// The path that builds a value: a struct's name, an enum's name, or a variant.
    pub path: TokenStream,
    /// What the type is made of.
    pub body: Body,
}

/// The parts of a type.
#[derive(Clone)]
pub enum Body {
    /// A record.
    Record {
        /// Its fields, in wire order.
        fields: Vec<FieldCodec>,
        /// Rust fields that are not on the wire, and the value that each gets.
        skipped: Vec<(syn::Member, TokenStream)>,
        /// Whether it is one variant of an enum.
        is_variant: bool,
    },
    /// An enum's variants, in the order of its symbols.
    Enum(Vec<Ident>),
    /// A union's variants, in the order of its branches.
    Union(Vec<VariantCodec>),
    /// A struct that is on the wire what its one field is.
    Wrapper {
        /// That field.
        member: syn::Member,
        /// Its type.
        inner: TokenStream,
        /// Other fields, as in a record.
        skipped: Vec<(syn::Member, TokenStream)>,
    },
}

/// A field of a record.
#[derive(Clone)]
pub struct FieldCodec {
    /// The Rust field.
    pub member: syn::Member,
    /// The Avro name.
    pub name: String,
    /// The marker of its Avro type.
    pub marker: TokenStream,
}

/// A variant of a union.
#[derive(Clone)]
pub struct VariantCodec {
    /// The Rust variant.
    pub ident: Ident,
    /// The marker of its Avro type.
    pub marker: TokenStream,
    /// Whether the variant's own fields are the record, instead of it holding one value.
    pub is_inline: bool,
}

/// What a type's schema is.
pub struct Identity {
    /// A constant expression of the runtime's `Type`.
    pub ty: TokenStream,
    /// An expression that adds the type to `definitions`.
    pub describe: TokenStream,
}

impl Codec {
    /// The impls that write and read the type.
    pub fn impls(&self) -> TokenStream {
        match &self.body {
            Body::Record { fields, skipped, is_variant } => {
                self.record(fields, skipped, *is_variant)
            }
            Body::Enum(variants) => self.symbols(variants),
            Body::Union(variants) => self.union(variants),
            Body::Wrapper { member, inner, skipped } => self.wrapper(member, inner, skipped),
        }
    }

    /// The impl that gives the marker its schema.
    pub fn wire_impl(&self, Identity { ty, describe }: &Identity) -> TokenStream {
        let (rt, marker) = (&self.rt, &self.marker);
        let head = self.head(quote!(#rt::Wire for #marker), Some(quote!(#rt::AvroType)), false);
        quote! {
            #head {
                const TYPE: #rt::Type = #ty;

                fn describe(definitions: &mut #rt::Definitions) -> #rt::Json {
                    #describe
                }
            }
        }
    }

    /// The impls that make the type usable on its own: `codec` is its marker, and `lent` is the
    /// type with the lifetime [`Codec::input_lifetime`], under `bounds`.
    pub fn public_impls(
        &self,
        codec: &TokenStream,
        lent: &TokenStream,
        bounds: &[syn::WherePredicate],
    ) -> TokenStream {
        let (rt, value, de) = (&self.rt, &self.value, self.input_lifetime());
        let avro_type =
            self.head(quote!(#rt::AvroType for #value), Some(quote!(#rt::AvroType)), false);
        let mut generics = self.generics.clone();
        generics.params.insert(0, parse_quote!(#de));
        generics.make_where_clause().predicates.extend(bounds.iter().cloned());
        let (parameters, _, bounds) = generics.split_for_impl();
        quote! {
            #avro_type {
                type Codec = #codec;
            }

            impl #parameters #rt::Lend<#de> for #value #bounds {
                type Value = #lent;
            }
        }
    }

    /// The layout constants of a record. `types` has the `Type` of each field.
    pub fn layout_impl(
        &self,
        full_name: &TokenStream,
        types: impl IntoIterator<Item = TokenStream>,
    ) -> TokenStream {
        let (rt, value) = (&self.rt, &self.value);
        let head =
            self.head(quote!(#rt::AvroRecord for #value), Some(quote!(#rt::AvroType)), false);
        let fields = match &self.body {
            Body::Record { fields, .. } => &fields[..],
            _ => &[],
        };
        let fields = fields.iter().zip(types).enumerate().map(
            |(position, (FieldCodec { name, .. }, ty))| {
                let position = Literal::usize_unsuffixed(position);
                quote!(#rt::Field::new(#position, #name, #ty))
            },
        );
        quote! {
            #head {
                const FULL_NAME: &'static str = #full_name;
                const FIELDS: &'static [#rt::Field] = &[#(#fields),*];
            }
        }
    }

    /// The constant that types from a file have.
    pub fn fingerprint_const(fingerprint: u64) -> TokenStream {
        let fingerprint = wire::hex(fingerprint);
        quote! {
            /// The CRC-64-AVRO of the schema's Parsing Canonical Form.
            pub const FINGERPRINT: u64 = #fingerprint;
        }
    }

    /// The lifetime of the bytes being decoded: `'de`, unless the type has one of that name.
    pub fn input_lifetime(&self) -> Lifetime {
        let is_taken = self.generics.lifetimes().any(|parameter| parameter.lifetime.ident == "de");
        Lifetime::new(if is_taken { "'__de" } else { "'de" }, Span::call_site())
    }

    /// `impl<…> subject where …`, with `bound` on the wire parameters.
    fn head(&self, subject: TokenStream, bound: Option<TokenStream>, reads: bool) -> TokenStream {
        let de = self.input_lifetime();
        if self.generics.params.is_empty() && self.borrows.is_empty() {
            return if reads { quote!(impl<#de> #subject) } else { quote!(impl #subject) };
        }
        let mut generics = self.generics.clone();
        if reads {
            let borrowed = &self.borrows;
            generics.params.insert(0, parse_quote!(#de: #(#borrowed)+*));
        }
        for (parameter, bound) in self.wire_parameters.iter().zip(bound.iter().cycle()) {
            generics.make_where_clause().predicates.push(parse_quote!(#parameter: #bound));
        }
        let (parameters, _, bounds) = generics.split_for_impl();
        quote!(impl #parameters #subject #bounds)
    }

    fn encode_head(&self, name: TokenStream) -> TokenStream {
        let Self { rt, marker, value, .. } = self;
        self.head(quote!(#rt::#name<#value> for #marker), Some(quote!(#rt::Encode)), false)
    }

    fn decode_head(&self, name: TokenStream) -> TokenStream {
        let (Self { rt, marker, value, .. }, de) = (self, self.input_lifetime());
        self.head(quote!(#rt::#name<#de, #value> for #marker), Some(quote!(#rt::Decode<#de>)), true)
    }
}

/// `text` as a string literal; a raw one where that is safe, so that JSON stays readable.
pub fn text_literal(text: &str) -> TokenStream {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.contains("\"#");
    let raw = is_plain.then(|| format!("r#\"{text}\"#").parse().ok()).flatten();
    raw.unwrap_or_else(|| quote!(#text))
}
