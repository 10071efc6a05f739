//! `hip::func!`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprClosure, Ident, Token, bracketed, parse_quote, token};

use crate::{image, site::site};

/// `[name, name = value, ..] |..| ..`
pub struct Func {
    captures: Vec<(Ident, Expr)>,
    closure: TokenStream,
    span: Span,
}

impl Parse for Func {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut captures = Vec::new();
        if input.peek(token::Bracket) {
            let list;
            bracketed!(list in input);
            captures.extend(list.parse_terminated(capture, Token![,])?);
        }
        let span = input.span();
        let mut closure = match input.parse()? {
            Expr::Group(group) => *group.expr,
            other => other,
        };
        if let Expr::Closure(ExprClosure { capture, .. }) = &mut closure {
            capture.get_or_insert_default();
        }
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { captures, closure: closure.into_token_stream(), span })
    }
}

fn capture(input: ParseStream) -> syn::Result<(Ident, Expr)> {
    let name = input.parse()?;
    let value = if input.parse::<Option<Token![=]>>()?.is_some() {
        input.parse()?
    } else {
        parse_quote!(#name)
    };
    Ok((name, value))
}

pub fn expand(Func { captures, closure, span }: Func) -> TokenStream {
    // `$crate` is printed differently from pass to pass, so only the words of the closure count.
    let words = closure.to_string().replace("$crate", "");
    let (image, site) = (image::once(), site(span, &words));
    let (names, values) =
        captures.iter().rfold((quote!(()), quote!(())), |(names, values), (name, value)| {
            (quote!((#name, #names)), quote!(((#value).captured(), #values)))
        });
    quote! {{
        #image
        #[allow(unused_imports)]
        use ::hip::__private::Capture as _;
        ::hip::__private::closure::<#site, _, _, _>(#values, move |#names| #closure)
    }}
}
