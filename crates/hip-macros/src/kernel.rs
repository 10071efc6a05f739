//! `#[hip::kernel]`: the function moves inside a stub that builds its launch.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Error, FnArg, GenericParam, Ident, Pat, ReturnType, Signature};

use crate::function::Function;
use crate::options::Options;
use crate::parameter::Parameter;
use crate::{image, site::site};

pub fn expand(options: Options, function: Function) -> syn::Result<TokenStream> {
    let Function { attrs, vis, sig, body } = function;
    let Signature { ident: name, generics, safety, .. } = &sig;
    check(&sig)?;
    let [buffers, pointers, arguments] =
        ["buffers", "pointers", "arguments"].map(|name| Ident::new(name, Span::mixed_site()));

    let (mut names, mut parameters) = (Vec::new(), Vec::new());
    for (index, input) in sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "a kernel cannot be a method"));
        };
        if let Some(cfg) = input.attrs.iter().find(|attribute| attribute.path().is_ident("cfg")) {
            return Err(Error::new_spanned(
                cfg,
                "a kernel's parameter cannot have a `cfg`: put it on the kernel",
            ));
        }
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            _ => format_ident!("argument{index}", span = Span::mixed_site()),
        };
        parameters.push(Parameter::new(&name, &input.ty, generics, [&buffers, &pointers])?);
        names.push(name);
    }
    let each = |part: fn(&Parameter) -> Option<&TokenStream>| {
        parameters.iter().filter_map(part).collect::<Vec<_>>()
    };
    let (host_types, added_generics, bounds) = (
        each(|it| Some(&it.host_type)),
        each(|it| it.generic.as_ref()),
        each(|it| it.bound.as_ref()),
    );
    let (sends, receives) = (each(|it| Some(&it.send)), each(|it| Some(&it.receive)));

    let own_generics: Vec<_> = generics.params.iter().collect();
    let generic_names = own_generics.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    let own_bounds = generics.where_clause.iter().flat_map(|clause| &clause.predicates);

    let (image, keep, site) = (image::once(), image::keep(), site(quote!(#name)));
    let about = about(name, &options);
    let call = Ident::new("call", Span::mixed_site());
    Ok(quote! {
        #(#attrs)*
        #[allow(clippy::too_many_arguments, clippy::needless_lifetimes, clippy::extra_unused_lifetimes, clippy::multiple_bound_locations)]
        #vis #safety fn #name<'launch, #(#own_generics,)* #(#added_generics),*>(#(#names: #host_types),*) -> ::hip::Launch<'launch>
        where
            #(#own_bounds,)*
            #(#bounds,)*
        {
            #image
            #keep
            struct __Kernel;
            impl __Kernel {
                #[inline(always)]
                #sig #body
            }
            let mut #buffers = ::hip::__private::build::Buffers::new();
            let #arguments = (#(#sends,)*);
            let #call = ::hip::__private::abi::Call::<#site, _, _, _>::new(#arguments, #[inline(always)] |&(#(#names,)*), #pointers| {
                #[allow(unused_unsafe)]
                unsafe {
                    #(let #names = #receives;)*
                    if !::hip::__private::abi::is_probing() {
                        __Kernel::#name::<#(#generic_names),*>(#(#names),*)
                    }
                }
            }, #about);
            unsafe { ::hip::__private::build::launch(::core::stringify!(#name), #buffers, #call) }
        }
    })
}

fn check(sig: &Signature) -> syn::Result<()> {
    if let ReturnType::Type(_, ty) = &sig.output {
        return Err(Error::new_spanned(
            ty,
            "a kernel returns nothing: write its results to a `Disjoint<T>`",
        ));
    }
    if sig.asyncness.is_some() || sig.constness.is_some() || sig.abi.is_some() {
        return Err(Error::new_spanned(
            sig.fn_token,
            "a kernel cannot be `async`, `const` or `extern`",
        ));
    }
    Ok(())
}

/// Tells the compiler the kernel's name, place and options.
fn about(name: &Ident, options: &Options) -> TokenStream {
    let (text, constants) = (name.unraw().to_string(), options.constants());
    quote_spanned!(name.span()=> || ::hip::__private::abi::about(#text, #constants))
}
