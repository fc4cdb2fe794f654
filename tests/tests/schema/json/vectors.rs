//! The fixed test vectors, in both directions.

use lobby_schema::{Error, Form, Schema};
use serde_json::Value;

use super::describe::describe;
use super::kinds::{Containers, Empty, Message, Point, Region, Rules, Scalars, Wide};
use super::{all_types, bytes_of, parse, runtime};
use lobby_protocol::Serializable;

const BASE: &str = include_str!("../../../data/base-vectors.json");
const TYPES: &str = include_str!("../../../data/type-vectors.json");

fn cases(file: &str, kind: &str) -> Vec<(Vec<u8>, Form, Value)> {
    let read = |case: &Value| {
        let form = if case["form"] == "plain" { Form::Plain } else { Form::Selective };
        (hex::decode(case["hex"].as_str().unwrap()).unwrap(), form, case.clone())
    };
    parse(file)[kind].as_array().unwrap().iter().map(read).collect()
}

fn lobby() -> Schema {
    Schema::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../schema/lobby.yaml")).unwrap()
}

#[test]
fn base_vectors_decode_and_encode() {
    let (schema, cases) = (lobby(), cases(BASE, "valid"));
    assert_eq!(cases.len(), 20);
    for (bytes, form, case) in cases {
        assert_eq!(parse(&schema.decode(&bytes, Some(form)).unwrap()), case["value"]);
        for form in [Some(form), None] {
            assert_eq!(schema.encode(&case["value"].to_string(), form).unwrap(), bytes, "{case}");
        }
    }
}

#[test]
fn invalid_base_vectors_fit_neither_form() {
    let (schema, cases) = (lobby(), cases(BASE, "invalid"));
    assert_eq!(cases.len(), 12);
    for (bytes, _, case) in cases {
        for form in [Form::Plain, Form::Selective] {
            assert!(schema.decode(&bytes, Some(form)).is_err(), "{case}");
        }
    }
}

fn with_id<T: Serializable>(mut object: T, id: u32) -> T {
    object.set_unique_id(id);
    object
}

fn changed<T: Serializable + Clone + Into<Message>>(object: &T, edit: fn(&mut T)) -> Message {
    let mut object = object.clone();
    object.clear_dirty();
    edit(&mut object);
    object.into()
}

/// What each valid type vector's name describes, in the order of the file.
fn described() -> [Message; 12] {
    let (rules, host) = (Rules::FriendlyFire | Rules::Ranked, "192.0.2.1:27015".parse().unwrap());
    let scalars = Scalars::new(true, -2, u64::MAX, 1.5, -0.0, Region::Asia, rules, host);
    let scalars = with_id(scalars, 7);
    let point = |x, y, id| with_id(Point::new(x, y), id);
    let (blob, tags) = (vec![0xde, 0xad], vec!["a".into(), String::new()]);
    let (target, corners) = (Some(point(1, -1, 2)), [point(0, 0, 3), point(8, 9, 4)]);
    let containers = with_id(Containers::new(blob, tags, [1., 2., 3.], None, target, corners), 1);
    [
        scalars.clone().into(),
        scalars.clone().into(),
        changed(&scalars, |m| m.set_host("[2001:db8::1]:5555".parse().unwrap())),
        changed(&scalars, |m| {
            m.set_region(Region(99));
            m.set_rules(Rules::FriendlyFire | Rules(0x8000));
        }),
        containers.clone().into(),
        containers.clone().into(),
        changed(&containers, |m| {
            m.blob_mut().clear();
            m.set_limit(Some(500));
            m.set_target(None);
        }),
        changed(&containers, |m| m.corners_mut().get_mut(1).unwrap().set_y(5)),
        Wide::new(1, 2, 3, 4, 5, 6, 7, 8, 9).into(),
        changed(&with_id(Wide::default(), 7), |m| {
            m.set_a(1);
            m.set_i(9);
        }),
        Empty::new().into(),
        with_id(Empty::new(), 7).into(),
    ]
}

#[test]
fn type_vectors_hold_both_ways_in_generated_code_and_in_json() {
    let (schema, cases) = (all_types(), cases(TYPES, "valid"));
    assert_eq!(cases.len(), described().len());
    for ((bytes, form, case), message) in cases.into_iter().zip(described()) {
        let json = describe(&message, form);
        assert_eq!(bytes_of(&message, form), bytes, "{case}");
        assert_eq!(describe(&Message::decode(&bytes, runtime(form)).unwrap(), form), json);
        assert_eq!(schema.encode(&json.to_string(), Some(form)).unwrap(), bytes, "{case}");
        assert_eq!(parse(&schema.decode(&bytes, Some(form)).unwrap()), json);
    }
}

#[test]
fn invalid_type_vectors_are_refused_at_the_faulty_byte() {
    let expected = [
        ("a bool is 0 or 1, not 2", 7),
        ("an address family is 4 or 6, not 5", 7),
        ("a presence byte is 0 or 1, not 2", 7),
        ("length 5 is over the limit of 4", 9),
        ("cut short", 15),
        ("flag 0x200 has a bit beyond the 9 fields", 6),
        ("flag 0x1 has a bit beyond the 0 fields", 6),
    ];
    let (schema, cases) = (all_types(), cases(TYPES, "invalid"));
    assert_eq!(cases.len(), expected.len());
    for ((bytes, form, case), (cause, at)) in cases.into_iter().zip(expected) {
        let generated = Message::decode(&bytes, runtime(form)).unwrap_err().to_string();
        let Err(Error::Decode { offset, report, .. }) = schema.decode(&bytes, Some(form)) else {
            panic!("{case}")
        };
        assert!(
            generated.starts_with(cause) && report.starts_with(cause),
            "{generated} / {report}"
        );
        assert_eq!(offset, at, "{case}");
    }
}
