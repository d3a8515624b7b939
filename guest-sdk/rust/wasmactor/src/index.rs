//! Holds the fields that a behaviour indexes to its state's shape.

use crate::shape::Shape;

/// A type may be lists of itself without end.
const MAX_DEPTH: usize = 128;

/// Says why a dotted path could never lead to a string, number or boolean in the state's JSON.
pub fn check(state: &Shape, path: &str) -> Result<(), String> {
    follow(state, &path.split('.').collect::<Vec<_>>(), 0)
        .map_err(|problem| format!("cannot index {path:?}: {problem}"))
}

fn follow(shape: &Shape, path: &[&str], depth: usize) -> Result<(), String> {
    let next = |shape: &Shape, path: &[&str]| follow(shape, path, depth + 1);
    match (shape, path) {
        _ if depth > MAX_DEPTH => Err("it is nested too deeply; index another field".into()),
        // Only their values know their fields.
        (Shape::Any(_) | Shape::Custom(_), _) => Ok(()),
        (Shape::Named(_, expand), _) => next(&expand(), path),
        (Shape::Optional(inner) | Shape::List(inner) | Shape::Array(inner, _), _) => {
            next(inner, path)
        }
        (Shape::Tuple(parts), _) => (parts.iter().map(|part| next(part, path)))
            .reduce(Result::or)
            .unwrap_or(Ok(())),
        (Shape::Map(_, value), [_, rest @ ..]) => next(value, rest),
        (Shape::Struct(fields), [name, rest @ ..]) => {
            let written = fields.iter().filter(|field| field.written);
            next(member(written.map(|f| (f.name, &f.shape)), name)?, rest)
        }
        (Shape::Enum(variants), [name, rest @ ..]) => {
            let objects = variants.iter().filter(|v| !is_word(&v.body));
            next(member(objects.map(|v| (v.name, &v.body)), name)?, rest)
        }
        (Shape::Enum(variants), []) if variants.iter().any(|v| is_word(&v.body)) => Ok(()),
        (Shape::Map(..) | Shape::Struct(_) | Shape::Enum(_), []) => {
            Err("it is an object in JSON; add a dot and one of its fields".into())
        }
        (_, [name, ..]) => Err(format!(
            "what comes before {name:?} has no fields; end the path there"
        )),
        (_, []) => Ok(()),
    }
}

/// Whether a variant with this body is a string in JSON.
fn is_word(body: &Shape) -> bool {
    matches!(body, Shape::Nothing)
}

fn member<'a>(
    members: impl Iterator<Item = (&'static str, &'a Shape)>,
    wanted: &str,
) -> Result<&'a Shape, String> {
    let mut names = Vec::new();
    for (name, shape) in members {
        if name == wanted {
            return Ok(shape);
        }
        names.push(name);
    }
    Err(format!(
        "the state's JSON has no field {wanted:?} there; it has [{}]",
        names.join(" ")
    ))
}
