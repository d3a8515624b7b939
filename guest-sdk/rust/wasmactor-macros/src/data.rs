//! Expands `#[data]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_derive_internals::ast::{Container, Data};
use serde_derive_internals::attr::RenameRule;
use serde_derive_internals::{Ctxt, Derive};
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Error, Fields, Meta, Path, Result, Token, parse_quote};

use crate::options::{BodyOptions, Options};
use crate::{shape, snapshot};

pub fn expand(arguments: TokenStream, mut item: DeriveInput) -> Result<TokenStream> {
    let bodies = take_options(arguments, &mut item)?;
    add_derives(&mut item);

    // Serde's own reading of its attributes, so that the schema cannot disagree with it.
    let errors = Ctxt::new();
    let container = Container::from_ast(
        &errors,
        &item,
        Derive::Deserialize,
        &parse_quote!(__private),
    );
    errors.check()?;
    let container =
        container.ok_or_else(|| Error::new_spanned(&item.ident, "serde cannot read this type"))?;

    let shape = shape::of(&container, &bodies)?;
    let methods = snapshot::methods(&container, &bodies);
    let name = &item.ident;
    let mut generics = item.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::wasmactor::Data));
    }
    let (parameters, arguments, clause) = generics.split_for_impl();
    let implement = |what: TokenStream, body: TokenStream| {
        quote! {
            #[automatically_derived]
            impl #parameters #what for #name #arguments #clause { #body }
        }
    };

    let data = implement(
        quote!(::wasmactor::Data),
        quote! {
            fn shape() -> ::wasmactor::__private::Shape {
                ::wasmactor::__private::Shape::Named(::core::any::type_name::<Self>(), || #shape)
            }
            #methods
        },
    );
    let message = match &container.data {
        Data::Enum(_) if shape::is_custom(&container) => quote!(),
        Data::Enum(variants) => {
            let idents = variants.iter().map(|v| &v.ident);
            let names = variants.iter().map(|v| v.attrs.name().serialize_name());
            let message = implement(
                quote!(::wasmactor::Message),
                quote! {
                    fn name(&self) -> &str { match *self { #(Self::#idents { .. } => #names,)* } }
                    fn write_body(&self, out: &mut ::std::vec::Vec<u8>) -> ::core::result::Result<(), ::wasmactor::Error> {
                        ::wasmactor::__private::write_variant(self, out)
                    }
                },
            );
            let variants = implement(quote!(::wasmactor::__private::Variants), quote!());
            quote!(#message #variants)
        }
        Data::Struct(..) => {
            let mut wire_name = container.attrs.name().serialize_name().to_string();
            if *name == wire_name {
                wire_name = RenameRule::SnakeCase.apply_to_variant(&wire_name);
            }
            implement(
                quote!(::wasmactor::Message),
                quote! {
                    fn name(&self) -> &str { #wire_name }
                    fn write_body(&self, out: &mut ::std::vec::Vec<u8>) -> ::core::result::Result<(), ::wasmactor::Error> {
                        ::wasmactor::__private::write_data(self, out)
                    }
                },
            )
        }
    };
    Ok(quote!(#item #data #message))
}

fn take_options(arguments: TokenStream, item: &mut DeriveInput) -> Result<Vec<BodyOptions>> {
    let mut own = Options::default();
    own.parse(arguments, &["reply"])?;
    match &mut item.data {
        syn::Data::Union(_) => Err(Error::new_spanned(
            &item.ident,
            "a union cannot be data; use an enum",
        )),
        syn::Data::Struct(_) if own.reply.is_some() => Err(Error::new_spanned(
            own.reply,
            "put `reply` on the enum of commands, or on a variant of it",
        )),
        syn::Data::Struct(data)
            if data.fields.is_empty() && !matches!(data.fields, Fields::Named(_)) =>
        {
            Err(Error::new_spanned(
                &item.ident,
                format!(
                    "write `struct {} {{}}`, which is `{{}}` in JSON",
                    item.ident
                ),
            ))
        }
        syn::Data::Struct(data) => {
            let fields = take_field_options(&mut data.fields, &["opaque"])?;
            Ok(vec![BodyOptions { own, fields }])
        }
        syn::Data::Enum(data) => (data.variants.iter_mut())
            .map(|variant| {
                let mut options = Options::take(
                    &mut variant.attrs,
                    &["private", "allow_unknown_fields", "reply"],
                )?;
                options.reply = options.reply.or_else(|| own.reply.clone());
                let fields = take_field_options(&mut variant.fields, &["opaque", "callback"])?;
                Ok(BodyOptions {
                    own: options,
                    fields,
                })
            })
            .collect(),
    }
}

fn take_field_options(fields: &mut Fields, allowed: &[&str]) -> Result<Vec<Options>> {
    let mut all: Vec<Options> = Vec::new();
    for field in fields {
        let options = Options::take(&mut field.attrs, allowed)?;
        if options.callback {
            if all.iter().any(|other| other.callback) {
                return Err(Error::new_spanned(
                    field,
                    "a command is the callback of one effect; remove this field",
                ));
            }
            field.attrs.push(
                parse_quote!(#[serde(skip, default = "::wasmactor::__private::Notice::current")]),
            );
        }
        all.push(options);
    }
    Ok(all)
}

fn add_derives(item: &mut DeriveInput) {
    let (derived, settings) = (listed(&item.attrs, "derive"), listed(&item.attrs, "serde"));
    let lacks = |list: &[String], name: &str| !list.iter().any(|other| other == name);
    let wanted: [Path; 5] = [
        parse_quote!(Debug),
        parse_quote!(Clone),
        parse_quote!(PartialEq),
        parse_quote!(::wasmactor::serde::Serialize),
        parse_quote!(::wasmactor::serde::Deserialize),
    ];
    let missing = wanted
        .iter()
        .filter(|path| lacks(&derived, &last_name(path)));
    item.attrs.insert(0, parse_quote!(#[derive(#(#missing),*)]));
    item.attrs
        .push(parse_quote!(#[serde(crate = "::wasmactor::serde")]));
    if matches!(item.data, syn::Data::Enum(_)) && lacks(&settings, "rename_all") {
        item.attrs
            .push(parse_quote!(#[serde(rename_all = "snake_case")]));
    }
    let parameters: Vec<_> = item.generics.type_params().map(|p| &p.ident).collect();
    if !parameters.is_empty() && lacks(&settings, "bound") {
        let bound = quote!(#(#parameters: ::wasmactor::Data),*).to_string();
        item.attrs.push(parse_quote!(#[serde(bound = #bound)]));
    }
}

/// The names inside every attribute such as `#[derive(A, B)]`.
fn listed(attributes: &[Attribute], name: &str) -> Vec<String> {
    (attributes.iter().filter(|a| a.path().is_ident(name)))
        .filter_map(|a| {
            a.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                .ok()
        })
        .flatten()
        .map(|meta| last_name(meta.path()))
        .collect()
}

fn last_name(path: &Path) -> String {
    path.segments.last().to_token_stream().to_string()
}
