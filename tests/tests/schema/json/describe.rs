//! The JSON that a generated message should have, from its getters and flags alone.

use lobby_protocol::Serializable;
use lobby_schema::Form;
use serde_json::{Map, Value, json};

use super::kinds::{Containers, Message, Point, Region, Rules, Scalars, Wide};
use super::parse;

pub fn describe(message: &Message, form: Form) -> Value {
    match message {
        Message::Scalars(m) => scalars(m, form),
        Message::Point(m) => point(m, form),
        Message::Containers(m) => containers(m, form),
        Message::Wide(m) => wide(m, form),
        Message::Empty(m) => object("Empty", m, form, []),
    }
}

fn object<const N: usize>(
    name: &str,
    object: &impl Serializable,
    form: Form,
    fields: [(&str, Value); N],
) -> Value {
    let flags: u64 = if form == Form::Plain { u64::MAX } else { object.dirty_flags().into() };
    let flagged = fields.into_iter().enumerate().filter(|(bit, _)| flags >> bit & 1 == 1);
    let fields: Map<_, _> = flagged.map(|(_, (name, value))| (name.to_owned(), value)).collect();
    match form {
        Form::Plain => json!({ "type": name, "fields": fields }),
        _ => json!({ "type": name, "unique_id": object.unique_id(), "fields": fields }),
    }
}

fn scalars(m: &Scalars, form: Form) -> Value {
    let region = match m.region() {
        Region::Europe => json!("Europe"),
        Region::Asia => json!("Asia"),
        Region(other) => json!(other),
    };
    let Rules(bits) = m.rules();
    let rules =
        [(1, json!("FriendlyFire")), (0x100, json!("Ranked")), (!0x101, json!(bits & !0x101))];
    let rules = rules.into_iter().filter(|(mask, _)| bits & mask != 0).map(|(_, part)| part);
    let fields = [
        ("alive", json!(m.alive())),
        ("tilt", json!(m.tilt())),
        ("ticks", json!(m.ticks())),
        ("speed", single(m.speed())),
        ("clock", float(m.clock(), m.clock().to_bits())),
        ("region", region),
        ("rules", rules.collect()),
        ("host", json!(m.host())),
    ];
    object("Scalars", m, form, fields)
}

fn point(m: &Point, form: Form) -> Value {
    object("Point", m, form, [("x", json!(m.x())), ("y", json!(m.y()))])
}

fn containers(m: &Containers, form: Form) -> Value {
    let fields = [
        ("blob", json!(m.blob())),
        ("tags", json!(m.tags())),
        ("position", m.position().iter().copied().map(single).collect()),
        ("limit", json!(m.limit())),
        ("target", json!(m.target().map(|target| point(target, form)))),
        ("corners", m.corners().iter().map(|corner| point(corner, form)).collect()),
    ];
    object("Containers", m, form, fields)
}

fn wide(m: &Wide, form: Form) -> Value {
    let values = [m.a(), m.b(), m.c(), m.d(), m.e(), m.f(), m.g(), m.h(), m.i()];
    let fields: [_; 9] = std::array::from_fn(|at| (&"abcdefghi"[at..=at], json!(values[at])));
    object("Wide", m, form, fields)
}

fn single(value: f32) -> Value {
    float(value, value.to_bits().into())
}

fn float(value: impl std::fmt::Debug, bits: u64) -> Value {
    match (format!("{value:?}").as_str(), bits) {
        ("inf", _) => json!("Infinity"),
        ("-inf", _) => json!("-Infinity"),
        ("NaN", 0x7fc0_0000 | 0x7ff8_0000_0000_0000) => json!("NaN"),
        ("NaN", _) => json!(format!("NaN:{bits:#x}")),
        (digits, _) => parse(digits),
    }
}
