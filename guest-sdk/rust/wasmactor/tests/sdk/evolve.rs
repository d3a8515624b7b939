//! Reading what earlier builds have stored.

use wasmactor::testing::{Guest, World, given, given_state};
use wasmactor::{Decision, actor, data, emit, json, named};

use crate::frames::{APPLY, LOAD, SNAPSHOT, STATE, loaded, manifest, run};

#[data]
enum Command {
    Add { n: i64 },
}

#[data]
enum Size {
    #[serde(alias = "big")]
    Large,
}

#[data]
enum Event {
    Added {
        n: i64,
    },
    Sized {
        size: Option<Size>,
        #[serde(alias = "colour")]
        shade: bool,
        #[serde(default)]
        gift: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        memo: Option<bool>,
        #[serde(skip_serializing)]
        legacy: bool,
    },
}

#[data]
struct AddedV1 {
    dozens: i8,
}

#[data]
struct Boxed {
    boxes: Vec<AddedV1>,
}

#[data]
#[derive(Default)]
struct Tally {
    n: i64,
}

#[data]
struct TallyV1 {
    boxes: Vec<AddedV1>,
}

#[actor("tally", snapshot_version = "2", keep_events = 50, expire_after = "1h")]
impl Tally {
    fn decide(&self, Command::Add { n }: Command) -> Decision<Self> {
        emit(Event::Added { n })
    }

    fn apply(&mut self, event: Event) {
        if let Event::Added { n } = event {
            self.n += n;
        }
    }

    #[upcast("added")]
    #[upcast("bought")]
    fn added_v1(old: AddedV1) -> Event {
        Event::Added {
            n: 12 * i64::from(old.dozens),
        }
    }

    #[upcast("added")]
    fn boxed(old: Boxed) -> Event {
        Event::Added {
            n: 12 * i64::from(old.boxes[0].dozens),
        }
    }

    #[migrate("1")]
    fn from_v1(old: TallyV1) -> Self {
        Self {
            n: old.boxes.iter().map(|b| 12 * i64::from(b.dozens)).sum(),
        }
    }
}

#[test]
fn the_manifest_lists_upcasters_and_defaults() {
    let manifest = manifest::<Tally>().unwrap();
    let schema = json!({
        "type": "object", "required": ["dozens"], "additionalProperties": false,
        "properties": {"dozens": {"type": "integer", "minimum": -128, "maximum": 127}},
    });
    assert_eq!(
        manifest["upcasters"][1],
        json!({"event": "bought", "as": "bought@2", "schema": schema})
    );
    assert_eq!(
        manifest["defaults"],
        json!({"keep_events": 50, "expire_after": "1h"})
    );
}

#[test]
fn an_events_schema_has_every_name_that_is_read_and_requires_what_is_always_written() {
    let flag = json!({"type": "boolean"});
    assert_eq!(
        manifest::<Tally>().unwrap()["events"]["sized"]["schema"],
        json!({
            "type": "object", "required": ["size", "gift"], "additionalProperties": false,
            "properties": {
                "size": {"anyOf": [{"enum": ["large", "big"]}, {"type": "null"}]},
                "shade": flag, "colour": flag, "gift": flag, "legacy": flag, "memo": {"type": ["boolean", "null"]},
            },
        })
    );
}

#[test]
fn the_kit_gives_an_old_event_to_the_reader_that_the_host_would_choose() {
    for (name, body, n) in [
        ("added", json!({"n": 1}), 1),
        ("added", json!({"dozens": 2}), 24),
        ("bought", json!({"dozens": 3}), 36),
        ("added", json!({"dozens": 4, "dropped": true}), 48),
        (
            "added",
            json!({"boxes": [{"dozens": 5, "dropped": true}]}),
            60,
        ),
        ("added", json!({}), 0),
    ] {
        given::<Tally>([])
            .and_stored(named(name, body))
            .state(Tally { n });
    }
}

#[test]
fn the_kit_starts_from_an_old_or_a_current_state() {
    given_state::<Tally>(TallyV1 {
        boxes: vec![AddedV1 { dozens: 2 }],
    })
    .and_stored_old(AddedV1 { dozens: 1 })
    .state(Tally { n: 36 });
    given_state::<Tally>(Tally { n: 3 })
        .when(Command::Add { n: 1 })
        .state(Tally { n: 4 });
}

#[test]
fn a_migration_reads_the_snapshot_of_the_old_build_whatever_its_types_were_called() {
    #[data]
    struct Carton {
        dozens: i8,
    }

    #[data]
    struct Old {
        boxes: Vec<Carton>,
    }

    impl Default for Old {
        fn default() -> Self {
            Self {
                boxes: vec![Carton { dozens: 2 }],
            }
        }
    }

    #[actor("tally", snapshot_version = "1")]
    impl Old {
        fn decide(&self, _: Command) -> Decision<Self> {
            wasmactor::accept()
        }
    }

    // Released modules' snapshots are stored under such texts.
    let version = "1+rust84ae036e2ac3d49d";
    assert_eq!(manifest::<Old>().unwrap()["snapshot_version"], version);
    assert_eq!(
        manifest::<Tally>().unwrap()["snapshot_migrations"],
        json!([version])
    );
    let snapshot = run(&mut loaded::<Old>(), SNAPSHOT, "", &[]).unwrap();
    let mut guest = Guest::new::<Tally>();
    run(&mut guest, LOAD, version, &snapshot).unwrap();
    assert_eq!(run(&mut guest, STATE, "", &[]).unwrap(), br#"{"n":24}"#);
    let cut = run(&mut guest, LOAD, version, &snapshot[..2]).unwrap_err();
    assert!(cut.contains("cut short"), "{cut}");
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    for (kind, name, data, want) in [
        (APPLY, "added", r#"{"n":"1"}"#, r#"event "added": n: "#),
        (
            APPLY,
            "added@3",
            r#"{"boxes":[{"dozens":300}]}"#,
            "boxes.0.dozens: ",
        ),
        (APPLY, "added@3", r#"{"boxes":[]}"#, "in boxed ("),
        (APPLY, "bought", "{}", "unknown event"),
        (
            LOAD,
            "0+1",
            "R",
            r#"no migration reads the snapshot version "0+1""#,
        ),
    ] {
        let got = run(&mut loaded::<Tally>(), kind, name, data.as_bytes()).unwrap_err();
        assert!(got.contains(want), "{got}");
    }
}

#[test]
fn a_function_that_would_never_be_chosen_is_a_mistake() {
    macro_rules! mistake {
        ($(#[$mark:meta])+ $to:ty) => {{
            #[data]
            #[derive(Default)]
            struct Careless {}

            #[actor("careless", snapshot_version = "1")]
            impl Careless {
                fn decide(&self, _: Command) -> Decision<Self> {
                    wasmactor::accept()
                }

                fn apply(&mut self, _: Event) {}

                $(#[$mark])+
                fn read(_: Tally) -> $to {
                    unreachable!()
                }
            }
            manifest::<Careless>().unwrap_err()
        }};
    }
    assert!(
        mistake!(
            #[upcast("added")]
            Event
        )
        .contains("cannot tell")
    );
    assert!(
        mistake!(
            #[upcast("gone")]
            #[upcast("gone")]
            Event
        )
        .contains("cannot tell")
    );
    assert!(
        mistake!(
            #[migrate("0")]
            #[migrate("0")]
            Self
        )
        .contains("already reads")
    );
}

#[test]
fn a_world_replays_an_exported_history() {
    let world = World::new::<Tally>();
    let actor = world.import("../../conformance/testdata/tally.jsonl");
    world.ask(&actor, Command::Add { n: 1 });
    world
        .state("tally/a", Tally { n: 30 })
        .state_at(&actor, 2, Tally { n: 29 })
        .state_at(&actor, 1, Tally { n: 24 });
}
