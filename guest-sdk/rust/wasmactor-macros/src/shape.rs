//! Writes the expression that describes a type, from which its schema is made.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_derive_internals::ast::{Container, Data, Field, Style, Variant};
use serde_derive_internals::attr::TagType;
use syn::spanned::Spanned;
use syn::{Error, Result};

use crate::options::{BodyOptions, Options};

pub fn of(container: &Container, bodies: &[BodyOptions]) -> Result<TokenStream> {
    let shape = match &container.data {
        Data::Struct(style, fields) => {
            let style = if container.attrs.transparent() && fields.len() == 1 {
                Style::Newtype
            } else {
                *style
            };
            body(
                style,
                fields,
                &bodies[0].fields,
                !container.attrs.default().is_none(),
            )?
        }
        Data::Enum(variants) => {
            let variants = variants
                .iter()
                .zip(bodies)
                .map(variant)
                .collect::<Result<Vec<_>>>()?;
            quote!(::wasmactor::__private::Shape::Enum(
                ::std::vec![#(#variants),*]
            ))
        }
    };
    Ok(custom_if(is_custom(container), shape))
}

/// Whether the type's JSON is other than its fields or variants suggest.
pub fn is_custom(container: &Container) -> bool {
    let attributes = &container.attrs;
    let converted = attributes
        .type_from()
        .or(attributes.type_try_from())
        .or(attributes.type_into())
        .is_some();
    converted
        || !matches!(attributes.tag(), TagType::External)
        || match &container.data {
            Data::Struct(_, fields) => attributes.transparent() && fields.len() > 1,
            Data::Enum(variants) => variants.iter().any(|Variant { attrs, .. }| {
                attrs.untagged()
                    || attrs
                        .serialize_with()
                        .or(attrs.deserialize_with())
                        .is_some()
            }),
        }
}

fn custom_if(custom: bool, shape: TokenStream) -> TokenStream {
    if custom {
        quote!(::wasmactor::__private::Shape::Custom(::std::boxed::Box::new(#shape)))
    } else {
        shape
    }
}

fn variant((variant, options): (&Variant, &BodyOptions)) -> Result<TokenStream> {
    let name = variant.attrs.name().deserialize_name();
    if name != variant.attrs.name().serialize_name() {
        return Err(Error::new_spanned(&variant.ident, TWO_NAMES));
    }
    let aliases = variant
        .attrs
        .aliases()
        .iter()
        .filter(|alias| *alias != name);
    let Options {
        private,
        allow_unknown_fields,
        reply,
        ..
    } = &options.own;
    let reply = match reply {
        Some(reply) => {
            quote_spanned!(reply.span()=> Some(::wasmactor::__private::Reply::of::<#reply>()))
        }
        None => quote!(None),
    };
    let callback = variant
        .fields
        .iter()
        .zip(&options.fields)
        .find(|(_, options)| options.callback);
    let notice = match callback {
        Some((Field { ty, .. }, _)) => {
            quote_spanned!(ty.span()=> <#ty as ::wasmactor::__private::Notice>::KIND)
        }
        None => quote!(0),
    };
    let style = match variant.style {
        Style::Newtype if callback.is_some() => Style::Unit,
        style => style,
    };
    let body = body(style, &variant.fields, &options.fields, false)?;
    Ok(quote! {
        ::wasmactor::__private::Variant {
            name: #name, aliases: &[#(#aliases),*], body: #body, private: #private,
            allow_unknown_fields: #allow_unknown_fields, notice: #notice, reply: #reply,
        }
    })
}

const TWO_NAMES: &str = "what is written is read back, so it needs one name; use `rename = \"...\"`, and `alias` for others";

fn body(
    style: Style,
    fields: &[Field],
    options: &[Options],
    all_optional: bool,
) -> Result<TokenStream> {
    let fields = fields.iter().zip(options);
    Ok(match style {
        Style::Unit => quote!(::wasmactor::__private::Shape::Nothing),
        Style::Struct => {
            let fields = (fields.filter(|(_, options)| !options.callback))
                .map(|(field, options)| named_field(field, options, all_optional))
                .collect::<Result<Vec<_>>>()?;
            quote!(::wasmactor::__private::Shape::Struct(
                ::std::vec![#(#fields),*]
            ))
        }
        Style::Newtype | Style::Tuple => {
            let mut shapes = Vec::new();
            for (field, options) in fields {
                if field.attrs.skip_serializing() || field.attrs.skip_deserializing() {
                    return Err(Error::new_spanned(
                        field.ty,
                        "give these fields names, since one is left out of the JSON",
                    ));
                }
                shapes.push(field_shape(field, options));
            }
            match style {
                Style::Newtype => quote!(#(#shapes)*),
                _ => quote!(::wasmactor::__private::Shape::Tuple(
                    ::std::vec![#(#shapes),*]
                )),
            }
        }
    })
}

fn named_field(field: &Field, options: &Options, all_optional: bool) -> Result<TokenStream> {
    let attributes = &field.attrs;
    let name = attributes.name().deserialize_name();
    if attributes.flatten() {
        return Err(Error::new_spanned(
            field.original,
            "`flatten` reads numbers and old events inexactly; list the fields, or nest them",
        ));
    }
    if name != attributes.name().serialize_name() {
        return Err(Error::new_spanned(field.original, TWO_NAMES));
    }
    let aliases = attributes.aliases().iter().filter(|alias| *alias != name);
    let (read, written) = (
        !attributes.skip_deserializing(),
        !attributes.skip_serializing(),
    );
    let has_default = all_optional || !attributes.default().is_none();
    let may_be_skipped = attributes.skip_serializing_if().is_some();
    let shape = field_shape(field, options);
    Ok(quote! {
        ::wasmactor::__private::Field {
            name: #name, aliases: &[#(#aliases),*], shape: #shape, read: #read, written: #written,
            has_default: #has_default, may_be_skipped: #may_be_skipped,
        }
    })
}

fn field_shape(field: &Field, options: &Options) -> TokenStream {
    let ty = field.ty;
    if options.opaque {
        return quote!(::wasmactor::__private::Shape::Any(::core::any::type_name::<#ty>()));
    }
    let custom = field
        .attrs
        .serialize_with()
        .or(field.attrs.deserialize_with())
        .is_some();
    custom_if(
        custom,
        quote_spanned!(ty.span()=> <#ty as ::wasmactor::Data>::shape()),
    )
}
