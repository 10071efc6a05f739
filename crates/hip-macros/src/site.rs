use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;

/// A type that differs for each kernel's name and each closure, and is the same in every pass.
///
/// `line!()` is that of the outermost macro call. The tokens add the place inside a `macro_rules!`, and
/// what that macro was given.
pub fn site(tokens: TokenStream) -> TokenStream {
    // `$crate` is printed differently from pass to pass.
    let text = tokens.to_string().replace("$crate", "");
    let end = last_span(tokens).unwrap();
    let inner = format!("{}:{} {text}", end.line(), end.column());
    quote! {
        ::hip::__private::abi::Site<{
            ::hip::__private::abi::hash(&[
                match ::core::option_env!("CARGO_PKG_VERSION") {
                    ::core::option::Option::Some(version) => version,
                    ::core::option::Option::None => "",
                },
                ::core::concat!(::core::line!(), ":", ::core::column!()),
                #inner,
            ])
        }>
    }
}

fn last_span(tokens: TokenStream) -> Span {
    match tokens.into_iter().last() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
            last_span(group.stream())
        }
        token => token.map_or_else(Span::call_site, |token| token.span()),
    }
}
