//! Generated code and the interpreter accept the same bytes, and read the same values from them.

use std::net::SocketAddr;

use fastrand::Rng;
use lobby_protocol::{Cause, Serializable};
use lobby_schema::{Error, Form, Schema};

use super::describe::describe;
use super::kinds::{Containers, Empty, Message, Point, Region, Rules, Scalars, Wide};
use super::{all_types, bytes_of, parse, runtime};

/// Gives `$object` an ID, and calls all of the setters or some, so that it is complete or partial.
macro_rules! random {
    ($rng:ident, $object:expr, $($setter:ident($value:expr)),*) => {{
        let mut object = $object;
        object.set_unique_id($rng.u32(..));
        let complete = $rng.bool();
        if !complete {
            object.clear_dirty();
        }
        $(if complete || $rng.bool() {
            object.$setter($value);
        })*
        object
    }};
}

fn single(rng: &mut Rng) -> f32 {
    let any = rng.u32(..);
    let bits = [any, any | 0x7f80_0000, any >> 12, 1 << 31, 0xff80_0000, 0x7fc0_0000];
    f32::from_bits(rng.choice(bits).unwrap())
}

fn double(rng: &mut Rng) -> f64 {
    let any = rng.u64(..);
    let bits = [any, any | 0x7ff << 52, any >> 16, 1 << 63, 0x7ff << 52, 0x7ff8 << 48];
    f64::from_bits(rng.choice(bits).unwrap())
}

fn address(rng: &mut Rng) -> SocketAddr {
    match rng.u8(..3) {
        0 => (rng.u32(..).to_be_bytes(), rng.u16(..)).into(),
        1 => ((0xffff << 32 | u128::from(rng.u32(..))).to_be_bytes(), 0).into(),
        _ => (rng.u128(..).to_be_bytes(), rng.u16(..)).into(),
    }
}

fn text(rng: &mut Rng) -> String {
    (0..rng.u8(..6)).map(|_| if rng.bool() { rng.char(..'\u{a0}') } else { rng.char(..) }).collect()
}

fn point(rng: &mut Rng) -> Point {
    random! { rng, Point::default(), set_x(rng.i16(..)), set_y(rng.i16(..)) }
}

fn message(rng: &mut Rng) -> Message {
    match rng.u8(..8) {
        0..3 => Message::from(random! { rng, Scalars::default(),
            set_alive(rng.bool()), set_tilt(rng.i8(..)), set_ticks(rng.u64(..)),
            set_speed(single(rng)), set_clock(double(rng)), set_region(Region(rng.u8(..4))),
            set_rules(Rules(rng.u16(..) & 0x8103)), set_host(address(rng))
        }),
        3..6 => Message::from(random! { rng, Containers::default(),
            set_blob((0..rng.u8(..5)).map(|_| rng.u8(..)).collect()),
            set_tags((0..rng.u8(..4)).map(|_| text(rng)).collect()),
            set_position([(); 3].map(|()| single(rng))),
            set_limit(rng.bool().then(|| rng.u16(..))),
            set_target(rng.bool().then(|| point(rng))),
            set_corners([point(rng), point(rng)])
        }),
        6 => Message::from(random! { rng, Wide::default(),
            set_a(rng.u8(..)), set_e(rng.u8(..)), set_h(rng.u8(..)), set_i(rng.u8(..))
        }),
        _ => Message::from(random! { rng, Empty::default(), }),
    }
}

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    match rng.u8(..6) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at + 1, rng.u8(..)),
        2 => drop(bytes.remove(at)),
        3 => bytes[at] = rng.u8(..10),
        _ => bytes[at] ^= 1 << rng.u8(..8),
    }
}

/// Returns whether the bytes are valid.
fn assert_agree(schema: &Schema, bytes: &[u8], form: Form) -> bool {
    let case = format!("{form:?} {}", hex::encode(bytes));
    match (Message::decode(bytes, runtime(form)), schema.decode(bytes, Some(form))) {
        (Ok(message), Ok(json)) => {
            assert_eq!(parse(&json), describe(&message, form), "{case}");
            assert_eq!(schema.encode(&json, None).unwrap(), bytes, "{case}");
            assert_eq!(bytes_of(&message, form), bytes, "{case}");
            true
        }
        (Err(error), Err(Error::Decode { offset, report, .. })) => {
            assert!(report.contains(error.path()), "{case}: {error} / {report}");
            // The runtime blames the start of a text or a run of numbers, not the part within it.
            match error.cause() {
                Cause::Truncated { .. } | Cause::NotUtf8 => {
                    assert!((error.offset().unwrap()..=bytes.len()).contains(&offset), "{case}");
                }
                _ => assert_eq!(error.offset(), Some(offset), "{case}"),
            }
            false
        }
        (generated, interpreted) => panic!("{case}: {generated:?} / {interpreted:?}"),
    }
}

#[test]
fn generated_code_and_interpreter_agree_on_valid_and_damaged_bytes() {
    let (schema, rng) = (all_types(), &mut Rng::with_seed(1));
    for form in [Form::Plain, Form::Selective] {
        let mut outcomes = [0; 2];
        for _ in 0..1500 {
            let bytes = bytes_of(&message(rng), form);
            assert!(assert_agree(&schema, &bytes, form));
            for _ in 0..4 {
                let mut damaged = bytes.clone();
                damage(&mut damaged, rng);
                outcomes[usize::from(assert_agree(&schema, &damaged, form))] += 1;
            }
        }
        assert!(outcomes.iter().all(|&count| count > 1000), "{form:?}: {outcomes:?}");
    }
}
