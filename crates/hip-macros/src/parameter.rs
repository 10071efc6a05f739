//! How each kind of kernel parameter gets from the host to a thread.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Error, GenericArgument, Generics, Ident, PathArguments, Type, TypeParamBound, WherePredicate,
};

/// The types of `hip-device` that stand for a buffer that the kernel writes.
const WRITTEN_VIEWS: [&str; 4] = ["Disjoint", "PerBlock", "PerWarp", "Scatter"];

/// Those for which the host cuts the buffer up, and what it passes for them.
const CUT_VIEWS: [(&str, [&str; 2]); 2] =
    [("ChunksMut", ["Chunks", "BlockChunks"]), ("RowsMut", ["Disjoint2d", "Tiles"])];

/// One parameter, as each part of the host's stub writes it.
pub struct Parameter {
    /// Its type in the stub's signature.
    pub host_type: TokenStream,
    /// A type parameter that the stub gains.
    pub generic: Option<TokenStream>,
    /// A bound that the stub gains.
    pub bound: Option<TokenStream>,
    /// Makes what is sent from `name` and `buffers`.
    pub send: TokenStream,
    /// Makes the kernel's argument from `name`, which is what was sent, and `pointers`.
    pub receive: TokenStream,
}

impl Parameter {
    pub fn new(
        name: &Ident,
        ty: &Type,
        generics: &Generics,
        [buffers, pointers]: [&Ident; 2],
    ) -> syn::Result<Self> {
        let private = quote!(::hip::__private);
        let is_value = |ty: &Type| {
            is_generic(quote!(#ty), generics).then(|| quote_spanned!(ty.span()=> #ty: ::hip::Value))
        };
        let view = |host_type, element, method: TokenStream| Self {
            host_type,
            generic: None,
            bound: is_value(element),
            send: quote_spanned!(ty.span()=> { #buffers.need(<#ty as ::hip::__private::abi::View>::need(#name.len())); #buffers.#method(#name) }),
            receive: quote!(#pointers.view(#name)),
        };
        let closure = |closure: TokenStream, generic| Self {
            host_type: quote!(impl ::hip::Func<#closure> + 'launch),
            generic,
            bound: None,
            send: quote!(#private::Capture::send(#name, &mut #buffers)),
            receive: quote!(#private::abi::Bind::<#closure>::bind(#name, #pointers)),
        };
        Ok(match ty {
            Type::Group(group) => {
                return Self::new(name, &group.elem, generics, [buffers, pointers]);
            }
            Type::Reference(reference) => match (&*reference.elem, reference.mutability) {
                (Type::Slice(slice), None) => {
                    let element = &*slice.elem;
                    view(quote!(&'launch ::hip::Slice<#element>), element, quote!(read))
                }
                (_, None) => {
                    return Err(Error::new_spanned(
                        ty,
                        "a GPU cannot follow a host reference: take the value itself, or a buffer as `&[T]`",
                    ));
                }
                (_, Some(_)) => {
                    return Err(Error::new_spanned(
                        ty,
                        "every thread would hold this `&mut`: take `Disjoint<T>` or `Scatter<T>`",
                    ));
                }
            },
            Type::Ptr(_) => Self {
                host_type: quote!(#ty),
                generic: None,
                bound: None,
                send: quote!(::hip::DevicePtr::new(#name)),
                receive: quote!(#name.get()),
            },
            Type::ImplTrait(bounds) if bounds.bounds.iter().any(is_fn) => {
                let (generic, bounds) =
                    (format_ident!("Closure_{name}", span = Span::call_site()), &bounds.bounds);
                closure(
                    quote!(#generic),
                    Some(quote!(#[allow(non_camel_case_types)] #generic: #bounds)),
                )
            }
            Type::ImplTrait(_) => {
                return Err(Error::new_spanned(
                    ty,
                    "only a closure can be `impl Trait` here: use a type parameter",
                ));
            }
            _ if is_closure(ty, generics) => closure(quote!(#ty), None),
            _ if let Some((host, element)) = CUT_VIEWS
                .iter()
                .find_map(|(host, names)| Some((format_ident!("{host}"), element(ty, names)?))) =>
            {
                Self {
                    host_type: quote!(::hip::#host<'launch, #element>),
                    generic: None,
                    bound: is_value(element),
                    send: quote_spanned!(ty.span()=> { let (slice, rows) = #name.into_parts(); #buffers.need(<#ty as ::hip::__private::FromRows>::need(rows)); (#buffers.write(slice), rows) }),
                    receive: quote!(#pointers.rows(#name)),
                }
            }
            _ if let Some(element) = element(ty, &WRITTEN_VIEWS) => {
                view(quote!(&'launch mut ::hip::Slice<#element>), element, quote!(write))
            }
            _ => Self {
                host_type: quote!(#ty),
                generic: None,
                bound: is_value(ty),
                send: quote!(#private::abi::value::<#ty>(#name)),
                receive: quote!(#name),
            },
        })
    }
}

fn is_generic(tokens: TokenStream, generics: &Generics) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => generics.type_params().any(|parameter| parameter.ident == name),
        TokenTree::Group(group) => is_generic(group.stream(), generics),
        _ => false,
    })
}

fn is_fn(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    bound
        .path
        .segments
        .last()
        .is_some_and(|last| ["Fn", "FnMut", "FnOnce"].iter().any(|name| last.ident == name))
}

/// Whether `ty` is a type parameter with a bound such as `Fn(f32) -> f32`.
fn is_closure(ty: &Type, generics: &Generics) -> bool {
    let is_named =
        |ty: &Type, name: &Ident| matches!(ty, Type::Path(path) if path.path.is_ident(name));
    let Some(parameter) = generics.type_params().find(|parameter| is_named(ty, &parameter.ident))
    else {
        return false;
    };
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let clauses = clauses.filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate) if is_named(&predicate.bounded_ty, &parameter.ident) => {
            Some(&predicate.bounds)
        }
        _ => None,
    });
    clauses.chain([&parameter.bounds]).flatten().any(is_fn)
}

/// The element type, if `ty` is a view with one of these names.
fn element<'a>(ty: &'a Type, names: &[&str]) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let view =
        path.path.segments.last().filter(|last| names.iter().any(|name| last.ident == name))?;
    let PathArguments::AngleBracketed(arguments) = &view.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(element) => Some(element),
        _ => None,
    })
}
