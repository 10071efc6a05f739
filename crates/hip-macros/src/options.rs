//! The options of `#[hip::kernel(..)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprLit, Lit, Meta, Token};

#[derive(Default)]
pub struct Options {
    contract: bool,
    approximate: bool,
    max_threads: Option<TokenStream>,
    min_blocks: Option<TokenStream>,
    arch: Vec<String>,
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
                ("arch", Meta::NameValue(pair)) => options.arch = architectures(&pair.value)?,
                _ => {
                    let known = "expected `contract`, `approximate`, `max_threads = N`, `min_blocks = N` or `arch = \"..\"`";
                    return Err(Error::new_spanned(option, known));
                }
            }
        }
        Ok(options)
    }
}

/// One name, or a list of them. The compiler knows which exist.
fn architectures(value: &Expr) -> syn::Result<Vec<String>> {
    let name = |name: &Expr| match name {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if !text.value().trim().is_empty() => {
            Ok(text.value())
        }
        _ => Err(Error::new_spanned(name, "expected a name such as \"sm_90a\", or a list of them")),
    };
    match value {
        Expr::Array(list) if !list.elems.is_empty() => list.elems.iter().map(name).collect(),
        _ => Ok(vec![name(value)?]),
    }
}

impl Options {
    /// The options for `abi::about`.
    pub fn constants(&self) -> TokenStream {
        let Self { contract, approximate, max_threads, min_blocks, arch } = self;
        let arch = arch.join(" ");
        let [max_threads, min_blocks] = [max_threads, min_blocks].map(|bound| match bound {
            Some(bound) => quote!(const { ::hip::__private::abi::bound(#bound) }),
            None => quote!(0),
        });
        quote!(#contract, #approximate, #max_threads, #min_blocks, #arch)
    }
}
