use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Signature, Visibility};

/// A function whose body is passed on untouched.
///
/// Taking a body apart would lose the invisible parentheses that `macro_rules!` puts around an `$expr`,
/// and so change what it computes.
pub struct Function {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub sig: Signature,
    pub body: TokenTree,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (attrs, vis, sig) =
            (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        match input.parse::<TokenStream>()?.into_iter().next() {
            Some(body @ TokenTree::Group(_)) => Ok(Self { attrs, vis, sig, body }),
            _ => Err(input.error("expected the function's body")),
        }
    }
}
