//! `#[hip::device]` and `#[hip::host]`.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse_quote;

use crate::function::Function;
use crate::image;
use crate::pass::Pass;

pub fn device(mut function: Function) -> TokenStream {
    // The compiler can follow a call into another crate only if it is inline.
    if !function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline]));
    }
    let guard = quote_spanned!(function.sig.ident.span()=> ::hip::__private::abi::device_only(););
    starting_with(guard, function)
}

pub fn host(mut function: Function) -> TokenStream {
    let marker = quote_spanned!(function.sig.ident.span()=> ::hip::__private::abi::host_only(););
    if Pass::current() == Pass::DeviceWithoutHostBodies {
        function.body = Group::new(Delimiter::Brace, quote!(loop {})).into();
    }
    starting_with(
        if Pass::current() == Pass::Outer { TokenStream::new() } else { marker },
        function,
    )
}

fn starting_with(
    statement: TokenStream,
    Function { attrs, vis, sig, body }: Function,
) -> TokenStream {
    if let Some(constness) = sig.constness {
        return syn::Error::new_spanned(
            constness,
            "a `const fn` serves both sides: remove the marker",
        )
        .into_compile_error();
    }
    // Outside a test build, a test is thrown away, and the crate's image would go with it.
    let is_test = attrs
        .iter()
        .filter_map(|attribute| attribute.path().segments.last())
        .any(|name| name.ident == "test");
    let image = if is_test { TokenStream::new() } else { image::once() };
    quote! {
        #(#attrs)*
        #[allow(unused_braces)]
        #vis #sig {
            #image
            #statement
            #body
        }
    }
}
