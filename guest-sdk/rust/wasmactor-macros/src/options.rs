//! The options of `#[data(...)]`.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::{Attribute, Result, Type};

#[derive(Default)]
pub struct Options {
    pub private: bool,
    pub allow_unknown_fields: bool,
    pub callback: bool,
    pub opaque: bool,
    pub reply: Option<Type>,
}

impl Options {
    pub fn parse(&mut self, tokens: TokenStream, allowed: &[&str]) -> Result<()> {
        syn::meta::parser(|meta| {
            match allowed
                .iter()
                .copied()
                .find(|name| meta.path.is_ident(name))
            {
                Some("private") => self.private = true,
                Some("allow_unknown_fields") => self.allow_unknown_fields = true,
                Some("callback") => self.callback = true,
                Some("opaque") => self.opaque = true,
                Some("reply") => self.reply = Some(meta.value()?.parse()?),
                _ => {
                    return Err(meta.error(format!("the options here are: {}", allowed.join(", "))));
                }
            }
            Ok(())
        })
        .parse2(tokens)
    }

    /// Also removes the attributes, which the compiler would not know.
    pub fn take(attributes: &mut Vec<Attribute>, allowed: &[&str]) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("data")) {
            options.parse(attribute.meta.require_list()?.tokens.clone(), allowed)?;
        }
        attributes.retain(|a| !a.path().is_ident("data"));
        Ok(options)
    }
}

/// The options of a variant, or of a struct, and those of its fields in order.
pub struct BodyOptions {
    pub own: Options,
    pub fields: Vec<Options>,
}
