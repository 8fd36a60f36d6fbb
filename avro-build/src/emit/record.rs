//! The codec of a record or a newtype: one call into the runtime for each field.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Codec, FieldCodec};

/// A record with more fields is long: they are read and written by shared functions, not inlined.
const INLINED_FIELDS: usize = 16;

type Skipped = [(syn::Member, TokenStream)];

/// A record's fields as the code of its codec names them.
struct Parts<'f> {
    markers: Vec<&'f TokenStream>,
    names: Vec<&'f str>,
    positions: Vec<Literal>,
    /// The variable that each is read into.
    bindings: Vec<Ident>,
    /// Where each is in `value`.
    places: Vec<TokenStream>,
    /// Makes the places usable.
    unpack: Option<TokenStream>,
    /// Gives the fields that are not on the wire their values.
    reset: TokenStream,
    /// Builds the record from the bindings.
    build: TokenStream,
}

impl Codec {
    pub(super) fn record(
        &self,
        fields: &[FieldCodec],
        skipped: &Skipped,
        is_variant: bool,
    ) -> TokenStream {
        let parts = self.parts(fields, skipped, is_variant);
        if fields.len() > INLINED_FIELDS {
            self.long_record(parts)
        } else {
            self.short_record(parts)
        }
    }

    fn parts<'f>(
        &self,
        fields: &'f [FieldCodec],
        skipped: &Skipped,
        is_variant: bool,
    ) -> Parts<'f> {
        let Self { rt, path, .. } = self;
        let (others, fresh): (Vec<_>, Vec<_>) =
            skipped.iter().map(|(member, fresh)| (member, fresh)).unzip();
        let members =
            Vec::from_iter(fields.iter().map(|field| &field.member).chain(others.clone()));
        let mut bindings = Vec::from_iter((0..members.len()).map(|at| format_ident!("field{at}")));

        // A variant's fields can only be reached through a pattern.
        let unpack = is_variant.then(|| {
            quote! {
                #[allow(irrefutable_let_patterns, unused_variables)]
                let #path { #(#members: #bindings),* } = value else { #rt::no_such_branch() };
            }
        });
        let place =
            |(member, binding)| if is_variant { quote!(*#binding) } else { quote!(value.#member) };
        let mut places: Vec<_> = members.iter().zip(&bindings).map(place).collect();
        let other_places = places.split_off(fields.len());
        bindings.truncate(fields.len());
        Parts {
            markers: fields.iter().map(|field| &field.marker).collect(),
            names: fields.iter().map(|field| &*field.name).collect(),
            positions: (0..fields.len()).map(Literal::usize_unsuffixed).collect(),
            reset: quote!(#(#other_places = #fresh;)*),
            build: quote!(#path { #(#members: #bindings,)* #(#others: #fresh),* }),
            bindings,
            places,
            unpack,
        }
    }

    /// Its code is compiled once to be called, and again where the runtime finds inlining worth it.
    fn short_record(&self, parts: Parts<'_>) -> TokenStream {
        let (Self { rt, value, .. }, de) = (self, self.input_lifetime());
        let Parts { markers, names, positions, bindings, places, unpack, reset, build } = parts;
        let count = Literal::usize_unsuffixed(names.len());
        let unused = names.is_empty().then(|| quote!(#[allow(unused_variables)]));
        let enter = quote! {
            let marks = &mut #rt::marks::<#count>();
            let mut record = #rt::RecordReader::new(reader, &plan, marks)?;
        };
        let (encode, decode) =
            (self.encode_head(quote!(EncodeAs)), self.decode_head(quote!(DecodeAs)));
        // With the reads inside the struct literal, each `?` would get code to drop all earlier fields.
        quote! {
            #unused
            #encode {
                const IS_SMALL: bool = #rt::is_small::<#value>();

                #[inline]
                fn encode(value: &#value, out: &mut #rt::Buffer, depth: #rt::Depth) -> #rt::Result<()> {
                    #rt::encode_shared::<Self, _>(value, out, depth)
                }

                #[inline(always)]
                fn encode_inlined(value: &#value, out: &mut #rt::Buffer, depth: #rt::Depth) -> #rt::Result<()> {
                    #unpack
                    let record = #rt::RecordWriter::new(depth)?;
                    #(record.write::<#markers, _>(#names, &#places, out)?;)*
                    #rt::Ok(())
                }
            }

            #unused
            #decode {
                #[inline(never)]
                fn decode(reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<#value> {
                    <Self as #rt::DecodeAs<#de, #value>>::decode_inlined(reader, plan)
                }

                #[inline(always)]
                fn decode_inlined(reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<#value> {
                    #enter
                    #(let #bindings = record.read::<#markers, _>(#positions, #names)?;)*
                    record.end()?;
                    #rt::Ok(#build)
                }

                #[inline]
                fn decode_into(value: &mut #value, reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<()> {
                    #unpack
                    #enter
                    #(record.read_into::<#markers, _>(#positions, #names, &mut #places)?;)*
                    #reset
                    record.end()
                }
            }
        }
    }

    fn long_record(&self, parts: Parts<'_>) -> TokenStream {
        let (Self { rt, value, .. }, de) = (self, self.input_lifetime());
        let Parts { markers, names, positions, bindings, places, unpack, reset, build } = parts;
        let (count, names) = (Literal::usize_unsuffixed(names.len()), quote!(&[#(#names),*]));
        let enter = quote! {
            let marks = &mut #rt::marks::<#count>();
            let mut record = #rt::LongReader::new(reader, &plan, marks, #names)?;
        };
        let (encode, decode) =
            (self.encode_head(quote!(EncodeAs)), self.decode_head(quote!(DecodeAs)));
        let decode_long = self.decode_head(quote!(DecodeLong));
        quote! {
            #encode {
                #[inline]
                fn encode(value: &#value, out: &mut #rt::Buffer, depth: #rt::Depth) -> #rt::Result<()> {
                    #unpack
                    let record = #rt::LongWriter::new(depth, #names)?;
                    #(record.write::<#markers, _>(#positions, &#places, out)?;)*
                    #rt::Ok(())
                }
            }

            #decode {
                #[inline]
                fn decode(reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<#value> {
                    <Self as #rt::DecodeLong<#de, #value>>::decode_long(reader, plan.evolved())
                }

                #[inline]
                fn decode_into(value: &mut #value, reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<()> {
                    <Self as #rt::DecodeLong<#de, #value>>::decode_long_into(value, reader, plan.evolved())
                }
            }

            #decode_long {
                #[inline(never)]
                fn decode_long(reader: &mut #rt::Reader<#de>, plan: impl #rt::AnyPlan) -> #rt::Result<#value> {
                    #enter
                    #(let #bindings = record.read::<#markers, _>(#positions);)*
                    record.end()?;
                    let (#(#rt::Some(#bindings),)*) = (#(#bindings,)*) else { #rt::no_such_branch() };
                    #rt::Ok(#build)
                }

                #[inline(never)]
                fn decode_long_into(value: &mut #value, reader: &mut #rt::Reader<#de>, plan: impl #rt::AnyPlan) -> #rt::Result<()> {
                    #unpack
                    #enter
                    #(record.read_into::<#markers, _>(#positions, &mut #places);)*
                    #reset
                    record.end()
                }
            }
        }
    }

    pub(super) fn wrapper(
        &self,
        member: &syn::Member,
        inner: &TokenStream,
        skipped: &Skipped,
    ) -> TokenStream {
        let Self { rt, value, .. } = self;
        let head = self.head(quote!(#rt::Wrapper for #value), None, false);
        let (others, fresh): (Vec<_>, Vec<_>) =
            skipped.iter().map(|(member, fresh)| (member, fresh)).unzip();
        let wrapped = match (member, skipped) {
            (syn::Member::Unnamed(_), []) => quote!(Self(inner)),
            _ => quote!(Self { #member: inner, #(#others: #fresh),* }),
        };
        quote! {
            #head {
                type Inner = #inner;

                #[inline]
                fn wrap(inner: #inner) -> Self {
                    #wrapped
                }

                #[inline]
                fn inner(&self) -> &#inner {
                    &self.#member
                }

                #[inline]
                fn inner_mut(&mut self) -> #rt::Option<&mut #inner> {
                    #(self.#others = #fresh;)*
                    #rt::Some(&mut self.#member)
                }
            }
        }
    }
}
