//! The codecs of Rust enums: as an Avro enum, or as a union.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::{Codec, VariantCodec};

fn positions() -> impl Iterator<Item = Literal> {
    (0..).map(Literal::usize_unsuffixed)
}

impl Codec {
    pub(super) fn symbols(&self, variants: &[Ident]) -> TokenStream {
        let Self { rt, value, .. } = self;
        let head = self.head(quote!(#rt::Symbols for #value), None, false);
        let (count, positions) = (
            Literal::usize_unsuffixed(variants.len()),
            Vec::from_iter(positions().take(variants.len())),
        );
        let at = matching(
            quote!(position),
            quote!(#(#positions => Self::#variants,)*),
            quote!(#rt::no_such_branch()),
        );
        let unused = variants.is_empty().then(|| quote!(#[allow(unused_variables)]));
        quote! {
            #unused
            #head {
                const COUNT: usize = #count;

                #[inline]
                fn position(&self) -> usize {
                    match *self {
                        #(Self::#variants => #positions,)*
                    }
                }

                #[inline]
                fn at(position: usize) -> Self {
                    #at
                }
            }
        }
    }

    pub(super) fn union(&self, variants: &[VariantCodec]) -> TokenStream {
        let (Self { rt, value, path, .. }, de) = (self, self.input_lifetime());
        let (mut writes, mut reads, mut overwrites) = (Vec::new(), Vec::new(), Vec::new());
        for (position, VariantCodec { ident, marker, is_inline }) in positions().zip(variants) {
            let (pattern, read) = match is_inline {
                true => {
                    (quote!(value @ #path::#ident { .. }), quote!(plan.read::<#marker, _>(reader)))
                }
                false => (
                    quote!(#path::#ident(value)),
                    quote!(#rt::read_variant::<Self, #marker, _, _, _>(#path::#ident, reader, plan)),
                ),
            };
            writes.push(quote!(#pattern => branch.write::<#marker, _>(#position, value, out),));
            reads.push(quote!(#position => #read,));
            overwrites.push(
                quote!((#position, #pattern) => plan.read_into::<#marker, _>(value, reader),),
            );
        }
        let write = if variants.is_empty() {
            quote!(match *value {})
        } else {
            quote!(match value { #(#writes)* })
        };
        let read = matching(quote!(branch), quote!(#(#reads)*), quote!(#rt::no_such_branch()));
        let replace = quote!(<Self as #rt::DecodeUnion<#de, #value>>::decode(branch, reader, plan).map(|new| *value = new));
        let overwrite = matching(quote!((branch, &mut *value)), quote!(#(#overwrites)*), replace);

        let unused = variants.is_empty().then(|| quote!(#[allow(unused_variables)]));
        let (encode, decode) =
            (self.encode_head(quote!(EncodeUnion)), self.decode_head(quote!(DecodeUnion)));
        quote! {
            #unused
            #encode {
                #[inline]
                fn encode(value: &#value, branch: #rt::BranchWriter, out: &mut #rt::Buffer) -> #rt::Result<()> {
                    #write
                }
            }

            #unused
            #decode {
                #[inline]
                fn decode(branch: usize, reader: &mut #rt::Reader<#de>, plan: impl #rt::Plan) -> #rt::Result<#value> {
                    #read
                }

                #[inline]
                fn decode_into(
                    value: &mut #value,
                    branch: usize,
                    reader: &mut #rt::Reader<#de>,
                    plan: impl #rt::Plan,
                ) -> #rt::Result<()> {
                    #overwrite
                }
            }
        }
    }
}

/// A `match` with a last arm for the rest, or that arm's expression if there are no others.
fn matching(subject: TokenStream, arms: TokenStream, rest: TokenStream) -> TokenStream {
    if arms.is_empty() { rest } else { quote!(match #subject { #arms _ => #rest, }) }
}
