//! Seeded tests over many values. A failure names its seed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use wasmactor::{Decision, Json, Message, Timestamp, actor, data, emit};

use crate::frames::{APPLY, DECIDE, LOAD, SNAPSHOT, STATE, loaded, run};

#[data]
enum Value {
    Nothing,
    Integers(i64, u64),
    Float(f64),
    Text { text: String, maybe: Option<bool> },
    Time(Timestamp),
    Raw(Json),
    Queue(VecDeque<Value>),
    Map(BTreeMap<i16, Value>),
    Set(BTreeSet<String>),
    Boxed(Box<[Value; 2]>),
}

#[data]
enum Put {
    Put { value: Value },
}

#[data]
#[derive(Default)]
struct Store {
    values: Vec<Value>,
    /// What JSON could not hold.
    #[serde(skip)]
    hidden: (f64, Option<Option<u8>>),
}

#[actor("store")]
impl Store {
    fn decide(&self, command: Put) -> Decision<Self> {
        emit(command).reply((self.hidden.0.to_bits(), self.hidden.1.is_some()))
    }

    fn apply(&mut self, Put::Put { value }: Put) {
        self.values.push(value);
        self.hidden = (f64::INFINITY, Some(None));
    }
}

struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        self.0 ^ (self.0 >> 29)
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.roll() >> 33) as usize % bound
    }

    fn text(&mut self) -> String {
        (0..self.below(8))
            .map(|_| ['a', ' ', '\0', '\n', '"', '\\', 'é', '\u{2028}', '🦀'][self.below(9)])
            .collect()
    }

    fn value(&mut self, depth: u8) -> Value {
        match self.below(if depth == 0 { 7 } else { 10 }) {
            0 => Value::Nothing,
            1 => Value::Integers(self.roll() as i64 >> self.below(64), self.roll()),
            2 => Value::Float(
                Some(f64::from_bits(self.roll()))
                    .filter(|float| float.is_finite())
                    .unwrap_or(0.1),
            ),
            3 => Value::Text {
                text: self.text(),
                maybe: [None, Some(true), Some(false)][self.below(3)],
            },
            4 => Value::Time(Timestamp::from_unix_millis(
                (self.roll() % 315_000_000_000_000) as i64 - 62_000_000_000_000,
            )),
            5 => Value::Raw(
                format!(
                    "[{}9{}e999,{}]",
                    self.below(9) + 1,
                    self.roll(),
                    Json::of(self.text())
                )
                .parse()
                .unwrap(),
            ),
            6 => Value::Set((0..self.below(4)).map(|_| self.text()).collect()),
            7 => Value::Queue((0..self.below(4)).map(|_| self.value(depth - 1)).collect()),
            8 => Value::Map(
                (0..self.below(4))
                    .map(|_| (self.roll() as i16, self.value(depth - 1)))
                    .collect(),
            ),
            _ => Value::Boxed([self.value(depth - 1), self.value(depth - 1)].into()),
        }
    }

    fn damage(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        let at = self.below(bytes.len());
        match self.below(3) {
            0 => bytes.truncate(at.max(1)),
            1 => bytes[at] = b"\"\\{}[],:-e.n0\xff"[self.below(14)],
            _ => _ = bytes.remove(at),
        }
        bytes
    }
}

fn body(value: Value) -> Vec<u8> {
    let mut body = Vec::new();
    Put::Put { value }.write_body(&mut body).unwrap();
    body
}

#[test]
fn values_survive_an_event_and_a_snapshot() {
    for seed in 0..1000 {
        let value = Dice(seed).value(3);
        let (mut live, mut restored) = (loaded::<Store>(), loaded::<Store>());
        run(&mut live, APPLY, "put", &body(value.clone())).unwrap();
        run(
            &mut restored,
            LOAD,
            "",
            &run(&mut live, SNAPSHOT, "", &[]).unwrap(),
        )
        .unwrap();

        let want = serde_json::to_vec(&Store {
            values: vec![value],
            ..Store::default()
        })
        .unwrap();
        assert_eq!(run(&mut restored, STATE, "", &[]), Ok(want), "seed {seed}");
        let hidden = serde_json::to_vec(&(f64::INFINITY.to_bits(), true)).unwrap();
        assert_eq!(
            run(&mut restored, DECIDE, "put", &body(Value::Nothing)),
            Ok(hidden),
            "seed {seed}"
        );
    }
}

#[test]
fn damaged_input_never_panics() {
    for seed in 0..3000 {
        let (mut dice, mut guest) = (Dice(seed), loaded::<Store>());
        let body = body(dice.value(3));
        run(&mut guest, APPLY, "put", &body).unwrap();
        let snapshot = run(&mut guest, SNAPSHOT, "", &[]).unwrap();
        for (kind, input) in [(DECIDE, body.clone()), (APPLY, body), (LOAD, snapshot)] {
            let result = run(&mut guest, kind, "put", &dice.damage(input));
            assert!(
                !result
                    .as_ref()
                    .is_err_and(|detail| detail.starts_with("panicked")),
                "seed {seed}: {result:?}"
            );
        }
    }
}
