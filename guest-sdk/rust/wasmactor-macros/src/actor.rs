//! Expands `#[actor]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{
    Error, ExprArray, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl, LitInt, LitStr, ReceiverKind,
    Result, ReturnType, Signature, Token, Type, parse_quote,
};

pub struct Arguments {
    name: LitStr,
    /// Constants of the `Actor` trait.
    settings: TokenStream,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = input
            .parse()
            .map_err(|e| Error::new(e.span(), "name the actor type, as in #[actor(\"order\")]"))?;
        let mut settings = quote!();
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let key: Ident = input.parse()?;
            input.parse::<Token![=]>()?;
            settings.extend(if key == "on_failure" {
                let directive: Ident = input.parse()?;
                quote!(const ON_FAILURE: Option<::wasmactor::Directive> = Some(::wasmactor::Directive::#directive);)
            } else if key == "retry_after" {
                let waits: ExprArray = input.parse()?;
                quote!(const RETRY_AFTER: Option<&'static [&'static str]> = Some(&#waits);)
            } else if key == "indexes" {
                let fields: ExprArray = input.parse()?;
                quote!(const INDEXES: &'static [&'static str] = &#fields;)
            } else if key == "keep_events" {
                let count: LitInt = input.parse()?;
                quote!(const KEEP_EVENTS: Option<u32> = Some(#count);)
            } else if key == "expire_after" {
                let wait: LitStr = input.parse()?;
                quote!(const EXPIRE_AFTER: Option<&'static str> = Some(#wait);)
            } else if key == "snapshot_version" {
                let version: LitStr = input.parse()?;
                quote!(const SNAPSHOT_VERSION: Option<&'static str> = Some(#version);)
            } else {
                return Err(Error::new(key.span(), "the options are: on_failure, retry_after, indexes, keep_events, expire_after, snapshot_version"));
            });
        }
        Ok(Self { name, settings })
    }
}

pub fn expand(Arguments { name, settings }: Arguments, mut block: ItemImpl) -> Result<TokenStream> {
    let state = block.self_ty.clone();
    let (mut decide, mut queries) = (None, Vec::new());
    let (mut upcasters, mut migrations) = (Vec::new(), Vec::new());
    let mut apply = quote! {
        type Event = ::wasmactor::__private::NoEvent;
        fn apply(&mut self, event: Self::Event) { match event {} }
    };
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let (stored, versions) = (
            take_texts(method, "upcast")?,
            take_texts(method, "migrate")?,
        );
        for name in &stored {
            let op = format!("{}@{}", name.value(), upcasters.len() + 1);
            let converter = converter(&method.sig, UPCAST)?;
            upcasters.push(quote!(::wasmactor::__private::Upcaster::new(#name, #op, #converter)));
        }
        for version in &versions {
            let converter = converter(&method.sig, MIGRATE)?;
            migrations.push(quote!(::wasmactor::__private::Migration::new(#version, #converter)));
        }
        let attributes = method.attrs.len();
        method.attrs.retain(|a| !a.path().is_ident("query"));
        if method.attrs.len() < attributes {
            queries.push(query(&method.sig)?);
        } else if method.sig.ident == "decide" {
            decide = Some(decider(&method.sig)?);
        } else if method.sig.ident == "apply" {
            apply = applier(&method.sig)?;
        } else if stored.is_empty() && versions.is_empty() {
            continue;
        }
        // The host names the functions on the stack when one runs out of fuel or memory.
        if !method.attrs.iter().any(|a| a.path().is_ident("inline")) {
            method.attrs.push(parse_quote!(#[inline(never)]));
        }
    }
    let decide = decide.ok_or_else(|| Error::new_spanned(&state, format!("add {DECIDE}")))?;
    Ok(quote! {
        #block

        #[automatically_derived]
        impl ::wasmactor::Actor for #state {
            const NAME: &'static str = #name;
            #settings
            #decide
            #apply
            fn queries() -> ::std::vec::Vec<::wasmactor::__private::Query<Self>> {
                ::std::vec![#(#queries),*]
            }
            fn upcasters() -> ::std::vec::Vec<::wasmactor::__private::Upcaster<Self::Event>> {
                ::std::vec![#(#upcasters),*]
            }
            fn migrations() -> ::std::vec::Vec<::wasmactor::__private::Migration<Self>> {
                ::std::vec![#(#migrations),*]
            }
        }

        ::wasmactor::__export!(#state);
    })
}

const DECIDE: &str = "`fn decide(&self, command: Command) -> Decision<Self>`, with or without a `&Context` before the command";
const APPLY: &str = "`fn apply(&mut self, event: Event)`";
const QUERY: &str =
    "`fn name(&self) -> Reply`, which may also take a `&Context` and then a struct of arguments";
const UPCAST: &str = "`#[upcast(\"stored_name\")] fn name(old: OldEvent) -> Event`";
const MIGRATE: &str = "`#[migrate(\"old_snapshot_version\")] fn name(old: OldState) -> Self`";

/// Removes each attribute such as `#[upcast("paid")]`, and returns their texts.
fn take_texts(method: &mut ImplItemFn, name: &str) -> Result<Vec<LitStr>> {
    let texts = (method.attrs.iter().filter(|a| a.path().is_ident(name)))
        .map(syn::Attribute::parse_args)
        .collect();
    method.attrs.retain(|a| !a.path().is_ident(name));
    texts
}

/// The last arguments that make an upcaster or a migration: its source, and the function.
fn converter(signature: &Signature, form: &str) -> Result<TokenStream> {
    if signature.receiver().is_some() || signature.inputs.len() != 1 {
        return Err(Error::new_spanned(signature, format!("write {form}")));
    }
    let (method, source) = (&signature.ident, source(signature));
    Ok(quote_spanned!(method.span()=> #source, Self::#method))
}

fn decider(signature: &Signature) -> Result<TokenStream> {
    let Some((context, Some(command))) = parameters(signature, false) else {
        return Err(Error::new_spanned(signature, format!("write {DECIDE}")));
    };
    let (method, source) = (&signature.ident, source(signature));
    Ok(quote! {
        type Command = #command;
        const DECIDE_SOURCE: &'static str = #source;
        fn decide(&self, _context: &::wasmactor::Context<'_>, command: Self::Command) -> ::wasmactor::Decision<Self> {
            Self::#method(self, #context command)
        }
    })
}

fn applier(signature: &Signature) -> Result<TokenStream> {
    let (Some((None, Some(event))), ReturnType::Default) =
        (parameters(signature, true), &signature.output)
    else {
        return Err(Error::new_spanned(signature, format!("write {APPLY}")));
    };
    let (method, source) = (&signature.ident, source(signature));
    Ok(quote! {
        type Event = #event;
        const APPLY_SOURCE: &'static str = #source;
        fn apply(&mut self, event: Self::Event) { Self::#method(self, event) }
    })
}

fn query(signature: &Signature) -> Result<TokenStream> {
    let (Some((context, arguments)), ReturnType::Type(_, result)) =
        (parameters(signature, false), &signature.output)
    else {
        return Err(Error::new_spanned(signature, format!("a query is {QUERY}")));
    };
    let (method, name, source) = (
        &signature.ident,
        signature.ident.unraw().to_string(),
        source(signature),
    );
    let passed = arguments.map(|_| quote!(_arguments));
    let arguments = arguments.map_or(
        quote!(::wasmactor::__private::NoArguments),
        ToTokens::to_token_stream,
    );
    let new =
        quote_spanned!(result.span()=> ::wasmactor::__private::Query::new::<#arguments, #result>);
    Ok(
        quote!(#new(#name, #source, |state: &Self, _context, _arguments| Self::#method(state, #context #passed))),
    )
}

/// Reads `(&self, &Context?, Input?)` as the context to pass and the input's type.
fn parameters(
    signature: &Signature,
    mutable: bool,
) -> Option<(Option<TokenStream>, Option<&Type>)> {
    signature
        .receiver()
        .filter(|r| matches!(r.kind, ReceiverKind::Reference(_, _, m) if m.is_some() == mutable))?;
    let mut types = (signature.inputs.iter())
        .filter_map(|input| match input {
            FnArg::Typed(typed) => Some(&*typed.ty),
            FnArg::Receiver(_) => None,
        })
        .peekable();
    let context = types
        .next_if(|ty| matches!(ty, Type::Reference(_)))
        .map(|_| quote!(_context,));
    let input = types.next();
    types.next().is_none().then_some((context, input))
}

/// An expression such as `"decide (src/lib.rs:12)"`.
fn source(signature: &Signature) -> TokenStream {
    let name = signature.ident.to_string();
    quote_spanned!(signature.ident.span()=> ::core::concat!(#name, " (", ::core::file!(), ":", ::core::line!(), ")"))
}
