//! Writes the methods of `Data` that visit every field.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use serde_derive_internals::ast::{Container, Data, Field};
use syn::spanned::Spanned;

use crate::options::BodyOptions;

pub fn methods(container: &Container, options: &[BodyOptions]) -> TokenStream {
    let bodies: Vec<(TokenStream, &[Field])> = match &container.data {
        Data::Struct(_, fields) => vec![(quote!(Self), fields)],
        Data::Enum(variants) => (variants.iter().map(|v| (&v.ident, &v.fields[..])))
            .map(|(name, fields)| (quote!(Self::#name), fields))
            .collect(),
    };
    let tagged = matches!(container.data, Data::Enum(_));

    let (mut save, mut restore, mut finite) = (quote!(), quote!(), quote!());
    for (((path, fields), options), tag) in bodies.iter().zip(options).zip(0u32..) {
        let (mut bindings, mut saves, mut restores, mut checks) =
            (quote!(), quote!(), quote!(), quote!(true));
        if tagged {
            saves.extend(quote!(::wasmactor::Data::save(&#tag, out)?;));
        }
        for (index, (field, options)) in fields.iter().zip(&options.fields).enumerate() {
            let (member, ty, value) = (&field.member, field.ty, format_ident!("_field{index}"));
            bindings.extend(quote!(#member: ref #value,));
            if options.callback {
                restores.extend(quote!(#member: ::wasmactor::__private::Notice::current(),));
            } else if options.opaque {
                saves.extend(quote!(::wasmactor::__private::save_opaque(#value, out)?;));
                restores.extend(quote!(#member: ::wasmactor::__private::restore_opaque(input)?,));
            } else {
                let data = quote_spanned!(ty.span()=> <#ty as ::wasmactor::Data>);
                saves.extend(quote!(#data::save(#value, out)?;));
                restores.extend(quote!(#member: #data::restore(input)?,));
                if !field.attrs.skip_serializing() && field.attrs.serialize_with().is_none() {
                    checks.extend(quote!(&& #data::is_finite(#value)));
                }
            }
        }
        save.extend(quote!(#path { #bindings } => { #saves Ok(()) }));
        restore.extend(quote!(#tag => Ok(#path { #restores }),));
        finite.extend(quote!(#path { #bindings } => #checks,));
    }

    let tag = if tagged {
        quote!(<u32 as ::wasmactor::Data>::restore(input)?)
    } else {
        quote!(0)
    };
    quote! {
        fn save(&self, out: &mut ::std::vec::Vec<u8>) -> ::core::result::Result<(), ::wasmactor::Error> {
            match *self { #save }
        }
        fn restore(input: &mut &[u8]) -> ::core::result::Result<Self, ::wasmactor::Error> {
            match #tag { #restore _ => Err(::wasmactor::Error::malformed()) }
        }
        fn is_finite(&self) -> bool {
            match *self { #finite }
        }
    }
}
