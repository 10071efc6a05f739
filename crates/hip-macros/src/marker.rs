//! `#[hip::device]` and `#[hip::host]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::{ItemFn, parse_quote};

use crate::image;
use crate::pass::Pass;

pub fn device(mut function: ItemFn) -> TokenStream {
    // The compiler can follow a call into another crate only if it is inline.
    if !function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline]));
    }
    let guard = quote_spanned!(function.sig.ident.span()=> ::hip::__private::abi::device_only(););
    starting_with(guard, function)
}

pub fn host(mut function: ItemFn) -> TokenStream {
    let marker = quote_spanned! {function.sig.ident.span()=>
        ::hip::__private::abi::host_only();
    };
    match Pass::current() {
        Pass::Outer => starting_with(TokenStream::new(), function),
        Pass::Host | Pass::Device => starting_with(marker, function),
        Pass::DeviceWithoutHostBodies => {
            function.block = parse_quote!({ loop {} });
            starting_with(marker, function)
        }
    }
}

fn starting_with(statement: TokenStream, mut function: ItemFn) -> TokenStream {
    let image = image::once();
    let start: syn::Block = parse_quote!({ #image #statement });
    function.block.stmts.splice(..0, start.stmts);
    function.into_token_stream()
}
