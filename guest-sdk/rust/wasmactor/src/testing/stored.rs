//! Chooses what reads a stored event, as the host does.

use serde_json::Value;

use crate::Actor;
use crate::message::Variants;
use crate::read::{self, Mode};
use crate::shape::Shape;

/// How an event's fields match a type's. The worst of its objects counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// Some are unknown, or some are missing.
    Loose,
    /// Both, in one object.
    Renamed,
}

/// The name to apply it by: that of the first reader that it fits exactly, or else loosely.
pub fn reader<'a, A: Actor>(name: &'a str, json: &str) -> &'a str {
    let (value, json) = (
        serde_json::from_str(json).unwrap_or_default(),
        json.as_bytes(),
    );
    let current = (A::Event::variants().into_iter())
        .filter(|event| event.names().any(|other| other == name))
        .map(|event| {
            let reads = read::variant::<A::Event>(name, json, Mode::Lenient).is_ok();
            (name, event.body, reads)
        });
    let upcasters = (A::upcasters().into_iter())
        .filter(|upcaster| upcaster.stored == name)
        .map(|upcaster| (upcaster.op, upcaster.from, (upcaster.reads)(json)));
    (current.chain(upcasters))
        .min_by_key(|(_, shape, reads)| {
            if *reads {
                fit(shape, &value)
            } else {
                Fit::Renamed
            }
        })
        .map_or(name, |(op, ..)| op)
}

fn fit(shape: &Shape, value: &Value) -> Fit {
    let worst = |fits: &mut dyn Iterator<Item = Fit>| fits.max().unwrap_or(Fit::Exact);
    match (shape, value) {
        (Shape::Named(_, expand), _) => fit(&expand(), value),
        (Shape::Optional(inner), _) => fit(inner, value),
        (Shape::List(item) | Shape::Array(item, _), Value::Array(all)) => {
            worst(&mut all.iter().map(|value| fit(item, value)))
        }
        (Shape::Tuple(parts), Value::Array(all)) => {
            worst(&mut parts.iter().zip(all).map(|(part, value)| fit(part, value)))
        }
        (Shape::Map(_, item), Value::Object(all)) => {
            worst(&mut all.values().map(|value| fit(item, value)))
        }
        (Shape::Enum(variants), Value::Object(all)) => worst(
            &mut (variants.iter())
                .filter_map(|v| Some(fit(&v.body, v.names().find_map(|name| all.get(name))?))),
        ),
        (Shape::Nothing, Value::Object(all)) if !all.is_empty() => Fit::Loose,
        (Shape::Struct(fields), Value::Object(all)) => {
            let known = |key: &str| {
                (fields.iter().filter(|field| field.read || field.written))
                    .find(|field| field.name == key || field.aliases.contains(&key))
            };
            let unknown = all.keys().any(|key| known(key).is_none());
            let missing = (fields.iter())
                .any(|field| field.is_always_stored() && !all.contains_key(field.name));
            let own =
                [Fit::Exact, Fit::Loose, Fit::Renamed][usize::from(unknown) + usize::from(missing)];
            own.max(worst(&mut (all.iter()).filter_map(|(key, value)| {
                Some(fit(&known(key)?.shape, value))
            })))
        }
        _ => Fit::Exact,
    }
}
