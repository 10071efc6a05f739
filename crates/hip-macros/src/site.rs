use proc_macro2::{Span, TokenStream};
use quote::quote;

/// A type that differs for each kernel and closure, and is the same in every pass.
///
/// `line!()` is that of the outermost macro call. `span` adds the place inside a `macro_rules!`, and
/// `text` what that macro was given.
pub fn site(span: Span, text: &str) -> TokenStream {
    let inner = span.unwrap();
    let inner = format!("{}:{} {text}", inner.line(), inner.column());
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
