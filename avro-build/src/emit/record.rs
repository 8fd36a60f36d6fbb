//! The codec of a record or a newtype: one call into the runtime for each field.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Codec, FieldCodec};

const INLINED_FIELDS: usize = 16;

type Skipped = [(syn::Member, TokenStream)];

impl Codec {
    pub(super) fn record(
        &self,
        fields: &[FieldCodec],
        skipped: &Skipped,
        is_variant: bool,
    ) -> TokenStream {
        let (Self { rt, value, path, .. }, de) = (self, self.input_lifetime());
        let members: Vec<&syn::Member> = fields
            .iter()
            .map(|field| &field.member)
            .chain(skipped.iter().map(|(member, _)| member))
            .collect();

        // A variant's fields can only be reached through a pattern.
        let bindings: Vec<_> =
            (0..members.len()).map(|position| format_ident!("field{position}")).collect();
        let unpack = is_variant.then(|| {
            quote! {
                #[allow(irrefutable_let_patterns, unused_variables)]
                let #path { #(#members: #bindings),* } = value else { #rt::no_such_branch() };
            }
        });
        let place = |position: usize| match (members[position], &bindings[position]) {
            (_, binding) if is_variant => quote!(*#binding),
            (member, _) => quote!(value.#member),
        };

        let (mut writes, mut reads, mut overwrites) = (Vec::new(), Vec::new(), Vec::new());
        let mut parts = Vec::new();
        for (position, FieldCodec { member, name, marker }) in fields.iter().enumerate() {
            let (place, binding) = (place(position), &bindings[position]);
            let position = Literal::usize_unsuffixed(position);
            writes.push(quote!(record.write::<#marker, _>(#name, &#place, out)?;));
            // Inside the struct literal, each `?` would get its own code to drop all earlier fields.
            reads.push(quote!(let #binding = record.read::<#marker, _>(#position, #name)?;));
            parts.push(quote!(#member: #binding));
            overwrites
                .push(quote!(record.read_into::<#marker, _>(#position, #name, &mut #place)?;));
        }
        for (position, (member, fresh)) in (fields.len()..).zip(skipped) {
            let place = place(position);
            parts.push(quote!(#member: #fresh));
            overwrites.push(quote!(#place = #fresh;));
        }

        let count = Literal::usize_unsuffixed(fields.len());
        let (unused, writer, reader) = match fields {
            [] => (Some(quote!(#[allow(unused_variables)])), None, None),
            _ => (None, Some(quote!(let record =)), Some(quote!(let mut record =))),
        };
        let enter = quote! {
            let marks = &mut #rt::marks::<#count>();
            #reader #rt::RecordReader::new(reader, &plan, marks)?;
        };
        // A long record gains nothing from being compiled again for each caller.
        let inline = if fields.len() > INLINED_FIELDS {
            quote!(#[inline(never)])
        } else {
            quote!(#[inline])
        };
        let (encode, decode) =
            (self.encode_head(quote!(EncodeAs)), self.decode_head(quote!(DecodeAs)));
        quote! {
            #unused
            #encode {
                #[inline]
                fn encode(value: &#value, out: &mut #rt::Buffer, depth: #rt::Depth) -> #rt::Result<()> {
                    #unpack
                    #writer #rt::RecordWriter::new(depth)?;
                    #(#writes)*
                    #rt::Ok(())
                }
            }

            #unused
            #decode {
                #inline
                fn decode(reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<#value> {
                    #enter
                    #(#reads)*
                    #rt::Ok(#path { #(#parts),* })
                }

                #inline
                fn decode_into(value: &mut #value, reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<()> {
                    #unpack
                    #enter
                    #(#overwrites)*
                    #rt::Ok(())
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
