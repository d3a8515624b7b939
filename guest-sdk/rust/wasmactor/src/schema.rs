//! JSON Schemas. They are lean, because the host checks every command against one.

use crate::json::quote;
use crate::read::Mode;
use crate::shape::{Expand, Field, Shape, Variant};

/// The schema of what a type reads in this mode.
pub fn input(shape: &Shape, mode: Mode) -> String {
    Writer {
        mode: Some(mode),
        ..Writer::default()
    }
    .root(shape)
}

/// The schema of what a type writes.
pub fn output(shape: &Shape) -> String {
    Writer::default().root(shape)
}

/// The schema of a stored event. The host knows a renamed field, and an event of an earlier build, by what
/// is unknown and missing. So it has every name that is read, and requires all that is always written.
pub fn event(shape: &Shape) -> String {
    Writer {
        event: true,
        ..Writer::default()
    }
    .root(shape)
}

#[derive(Default)]
struct Writer {
    /// `None` for output.
    mode: Option<Mode>,
    event: bool,
    /// The types being described, outermost first.
    open: Vec<&'static str>,
    /// The types that contain themselves, and so go in `$defs`.
    recursive: Vec<(&'static str, Expand)>,
}

impl Writer {
    fn root(mut self, shape: &Shape) -> String {
        let mut keywords = self.keywords(shape);
        let mut definitions = Vec::new();
        while let Some((_, expand)) = self.recursive.get(definitions.len()).copied() {
            definitions.push(format!(
                r#""t{}":{}"#,
                definitions.len(),
                self.schema(&expand())
            ));
        }
        if !definitions.is_empty() {
            keywords += &format!(r#","$defs":{{{}}}"#, definitions.join(","));
        }
        format!("{{{keywords}}}")
    }

    fn schema(&mut self, shape: &Shape) -> String {
        format!("{{{}}}", self.keywords(shape))
    }

    /// The inside of a schema's object.
    fn keywords(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::Any(_) | Shape::Custom(_) => String::new(),
            Shape::Nothing => self.object(&[]),
            Shape::Null => r#""type":"null""#.into(),
            Shape::Bool => r#""type":"boolean""#.into(),
            Shape::Integer { min, max } => {
                format!(r#""type":"integer","minimum":{min},"maximum":{max}"#)
            }
            Shape::Float { .. } => r#""type":"number""#.into(),
            Shape::Text => r#""type":"string""#.into(),
            Shape::Time => r#""type":"string","format":"date-time""#.into(),
            Shape::Optional(inner) => nullable(self.keywords(inner)),
            Shape::List(item) => format!(r#""type":"array","items":{}"#, self.schema(item)),
            Shape::Array(item, n) => format!(
                r#""type":"array","items":{},"minItems":{n},"maxItems":{n}"#,
                self.schema(item)
            ),
            Shape::Tuple(parts) => {
                let (n, parts) = (
                    parts.len(),
                    parts
                        .iter()
                        .map(|part| self.schema(part))
                        .collect::<Vec<_>>(),
                );
                format!(
                    r#""type":"array","prefixItems":[{}],"minItems":{n},"maxItems":{n}"#,
                    parts.join(",")
                )
            }
            Shape::Map(_, value) => format!(
                r#""type":"object","additionalProperties":{}"#,
                self.schema(value)
            ),
            Shape::Struct(fields) => self.object(fields),
            Shape::Enum(variants) => self.choice(variants),
            Shape::Named(name, expand) => self.named(name, *expand),
        }
    }

    fn named(&mut self, name: &'static str, expand: Expand) -> String {
        if let Some(reference) = self.reference(name) {
            return reference;
        }
        let mut keywords = String::new();
        if self.open.contains(&name) {
            self.recursive.push((name, expand));
        } else {
            self.open.push(name);
            keywords = self.keywords(&expand());
            self.open.pop();
        }
        self.reference(name).unwrap_or(keywords)
    }

    fn reference(&self, name: &str) -> Option<String> {
        let index = self
            .recursive
            .iter()
            .position(|(other, _)| *other == name)?;
        Some(format!(r##""$ref":"#/$defs/t{index}""##))
    }

    fn object(&mut self, fields: &[Field]) -> String {
        let (mode, event) = (self.mode, self.event);
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        for field in fields.iter().filter(|field| {
            if mode.is_some() {
                field.read
            } else {
                field.written || event && field.read
            }
        }) {
            let schema = self.schema(&field.shape);
            let aliases = if mode.is_some() || event {
                field.aliases
            } else {
                &[]
            };
            properties.extend(
                [field.name]
                    .iter()
                    .chain(aliases)
                    .map(|name| format!("{}:{schema}", quote(name))),
            );
            let optional = match mode {
                None => field.may_be_skipped,
                Some(Mode::Lenient) => true,
                Some(_) => field.has_default || !aliases.is_empty(),
            };
            let is_required = if event {
                field.is_always_stored()
            } else {
                !optional && !is_optional(&field.shape)
            };
            if is_required {
                required.push(quote(field.name));
            }
        }
        let mut keywords = r#""type":"object""#.to_owned();
        if !properties.is_empty() {
            keywords += &format!(r#","properties":{{{}}}"#, properties.join(","));
        }
        if !required.is_empty() {
            keywords += &format!(r#","required":[{}]"#, required.join(","));
        }
        if matches!(mode, None | Some(Mode::Strict)) {
            keywords += r#","additionalProperties":false"#;
        }
        keywords
    }

    fn choice(&mut self, variants: &[Variant]) -> String {
        let (mut words, mut choices) = (Vec::new(), Vec::new());
        for variant in variants {
            for name in variant
                .names()
                .take(if self.mode.is_some() || self.event {
                    usize::MAX
                } else {
                    1
                })
                .map(quote)
            {
                match &variant.body {
                    Shape::Nothing => words.push(name),
                    body => choices.push(format!(
                        r#""type":"object","properties":{{{name}:{}}},"required":[{name}],"additionalProperties":false"#,
                        self.schema(body)
                    )),
                }
            }
        }
        if !words.is_empty() {
            choices.push(format!(r#""enum":[{}]"#, words.join(",")));
        }
        match choices.len() {
            0 => r#""not":{}"#.into(),
            1 => choices.remove(0),
            _ => format!(r#""anyOf":[{{{}}}]"#, choices.join("},{")),
        }
    }
}

fn is_optional(shape: &Shape) -> bool {
    match shape {
        Shape::Custom(inner) => is_optional(inner),
        Shape::Any(name) => name.starts_with("core::option::Option<"),
        shape => matches!(shape, Shape::Optional(_)),
    }
}

fn nullable(keywords: String) -> String {
    match keywords
        .strip_prefix(r#""type":""#)
        .and_then(|rest| rest.split_once('"'))
    {
        Some(("null", _)) => keywords,
        Some((name, rest)) => format!(r#""type":["{name}","null"]{rest}"#),
        None if keywords.is_empty() => keywords,
        None => format!(r#""anyOf":[{{{keywords}}},{{"type":"null"}}]"#),
    }
}
