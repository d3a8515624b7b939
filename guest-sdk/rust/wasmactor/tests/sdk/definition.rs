//! What a behaviour says of itself.

use std::collections::BTreeMap;

use wasmactor::{Decision, Ended, Json, Message, accept, actor, data, json};

use crate::frames::manifest;

#[data]
struct Tree<T> {
    value: T,
    children: Vec<Tree<T>>,
}

#[data]
enum Colour {
    DarkRed,
    Grey(u8),
}

#[data]
#[serde(rename_all = "camelCase")]
struct TopUp {
    amount_cents: u8,
    #[serde(default)]
    note: String,
    colour: Option<Colour>,
    #[data(opaque)]
    letter: char,
}

#[data]
enum Command {
    #[data(reply = bool)]
    TopUp(TopUp),
    #[data(private, allow_unknown_fields)]
    #[serde(alias = "sow")]
    Plant {
        tree: Tree<Json>,
    },
    Gone(#[data(callback)] Ended),
}

/// Declares a behaviour that accepts everything.
macro_rules! behaviour {
    ($name:ident { $($fields:tt)* } $(, $($options:tt)*)?) => {
        #[data]
        #[derive(Default)]
        struct $name { $($fields)* }

        #[actor("garden" $(, $($options)*)?)]
        impl $name {
            fn decide(&self, _: Command) -> Decision<Self> {
                accept()
            }
        }
    };
}

behaviour!(
    Garden {
        open: bool,
        #[serde(skip)]
        secret: u8
    },
    on_failure = Resume,
    retry_after = ["1s", "5m"],
    snapshot_version = "1"
);
behaviour!(
    Renamed {
        open: bool,
        #[serde(skip)]
        secret: u8
    },
    snapshot_version = "1"
);
behaviour!(
    Widened {
        open: bool,
        #[serde(skip)]
        secret: u16
    },
    snapshot_version = "1"
);

#[test]
fn schemas_come_from_the_types() {
    let manifest = manifest::<Garden>().unwrap();
    let byte = json!({"type": "integer", "minimum": 0, "maximum": 255});
    let grey = json!({"type": "object", "properties": {"grey": byte}, "required": ["grey"], "additionalProperties": false});
    let top_up = json!({
        "type": "object", "required": ["amountCents", "letter"], "additionalProperties": false,
        "properties": {
            "amountCents": byte, "note": {"type": "string"}, "letter": {},
            "colour": {"anyOf": [{"anyOf": [grey, {"enum": ["dark_red"]}]}, {"type": "null"}]},
        },
    });
    let tree = json!({"$ref": "#/$defs/t0"});
    let node = json!({"type": "object", "properties": {"value": {}, "children": {"type": "array", "items": tree}}, "required": ["value", "children"]});
    let plant = json!({"private": true, "schema": {"type": "object", "properties": {"tree": tree}, "required": ["tree"], "$defs": {"t0": node}}});
    let commands = json!({
        "top_up": {"schema": top_up, "reply": {"type": "boolean"}}, "plant": plant, "sow": plant,
        "gone": {"schema": {"type": "object"}, "private": true},
    });
    assert_eq!(manifest["commands"], commands);
    assert_eq!(
        manifest["state"]["properties"],
        json!({"open": {"type": "boolean"}})
    );
    assert_eq!(
        manifest["defaults"],
        json!({"on_failure": "resume", "retry_after": ["1s", "5m"]})
    );
}

#[data]
struct Nest(Vec<Nest>);

/// The manifest of a behaviour that indexes these fields.
macro_rules! indexing {
    ($($field:literal),*) => {{
        behaviour!(
            Shed {
                #[serde(rename = "isOpen")]
                open: bool,
                #[serde(skip)]
                secret: u8,
                top_ups: Vec<TopUp>,
                trees: BTreeMap<String, Tree<u8>>,
                pair: Option<(u8, Tree<u8>)>,
                extra: Json,
                nests: Vec<Nest>,
            },
            indexes = [$($field),*]
        );
        manifest::<Shed>()
    }};
}

#[test]
fn indexes_reach_the_manifest() {
    let manifest = indexing!(
        "isOpen",
        "top_ups.colour",
        "top_ups.colour.grey",
        "trees.oak.children.value",
        "pair.value",
        "extra.a.b"
    );
    assert_eq!(
        manifest.unwrap()["defaults"],
        json!({"indexes": ["isOpen", "top_ups.colour", "top_ups.colour.grey", "trees.oak.children.value", "pair.value", "extra.a.b"]})
    );
}

#[test]
fn an_index_that_could_never_match_is_a_mistake() {
    for (manifest, want) in [
        (
            indexing!("isOpen", "open"),
            r#"cannot index "open": the state's JSON has no field "open" there; it has [isOpen top_ups"#,
        ),
        (indexing!("secret"), r#"no field "secret""#),
        (indexing!("top_ups.amount_cents"), "it has [amountCents"),
        (indexing!("top_ups.colour.dark_red"), "it has [grey]"),
        (indexing!("isOpen.now"), "has no fields"),
        (indexing!("trees.oak"), "is an object"),
        (indexing!("nests.a"), "too deeply"),
    ] {
        let got = manifest.unwrap_err();
        assert!(got.contains(want), "{got}");
    }
}

#[test]
fn the_snapshot_version_follows_the_layout_even_of_hidden_fields() {
    let versions = [
        manifest::<Garden>(),
        manifest::<Renamed>(),
        manifest::<Widened>(),
    ]
    .map(|m| m.unwrap()["snapshot_version"].clone());
    assert_eq!(versions[0], versions[1]);
    assert_ne!(versions[0], versions[2]);
}

#[test]
fn a_struct_is_named_after_its_type() {
    assert_eq!(
        TopUp {
            amount_cents: 1,
            note: String::new(),
            colour: None,
            letter: 'a'
        }
        .name(),
        "top_up"
    );
}

#[test]
fn a_callback_cannot_be_an_event() {
    #[data]
    #[derive(Default)]
    struct Careless {}

    #[actor("careless")]
    impl Careless {
        fn decide(&self, _: Command) -> Decision<Self> {
            accept()
        }

        fn apply(&mut self, _: Command) {}
    }

    assert!(
        manifest::<Careless>()
            .unwrap_err()
            .contains(r#"event "gone" has a callback field"#)
    );
}
