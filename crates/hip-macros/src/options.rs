//! The options of `#[hip::kernel(..)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Meta, Token};

#[derive(Default)]
pub struct Options {
    contract: bool,
    approximate: bool,
    max_threads: Option<TokenStream>,
    min_blocks: Option<TokenStream>,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::default();
        for option in input.parse_terminated(Meta::parse, Token![,])? {
            let name = option.path().to_token_stream().to_string();
            match (name.as_str(), &option) {
                ("contract", Meta::Path(_)) => options.contract = true,
                ("approximate", Meta::Path(_)) => options.approximate = true,
                ("max_threads", Meta::NameValue(pair)) => {
                    options.max_threads = Some(pair.value.to_token_stream())
                }
                ("min_blocks", Meta::NameValue(pair)) => {
                    options.min_blocks = Some(pair.value.to_token_stream())
                }
                _ => {
                    let known =
                        "expected `contract`, `approximate`, `max_threads = N` or `min_blocks = N`";
                    return Err(Error::new_spanned(option, known));
                }
            }
        }
        Ok(options)
    }
}

impl Options {
    /// Four constants, of which zero means unset.
    pub fn constants(&self) -> TokenStream {
        let Self { contract, approximate, max_threads, min_blocks } = self;
        let [max_threads, min_blocks] = [max_threads, min_blocks].map(|bound| match bound {
            Some(bound) => quote!(const { ::hip::__private::abi::bound(#bound) }),
            None => quote!(0),
        });
        quote!(#contract, #approximate, #max_threads, #min_blocks)
    }
}
