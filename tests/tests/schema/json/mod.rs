//! `decode` and `encode`, against fixed bytes and against generated code.

mod agreement;
mod describe;
mod notation;
mod vectors;

use lobby_protocol::{Buffer, Protocol};
use lobby_schema::{Form, Schema};

#[deny(warnings)]
mod kinds {
    include!("../../../data/schemas/all-types.rs");
}

fn all_types() -> Schema {
    Schema::load(crate::data("all-types.yaml")).unwrap()
}

fn runtime(form: Form) -> lobby_protocol::Form {
    if form == Form::Plain { lobby_protocol::Form::Plain } else { lobby_protocol::Form::Delta }
}

fn bytes_of(message: &impl Protocol, form: Form) -> Vec<u8> {
    let mut out = Buffer::new();
    message.encode(&mut out, runtime(form)).unwrap();
    out.as_slice().to_vec()
}

fn parse(json: &str) -> serde_json::Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn generated_code_for_all_types_is_current() {
    let path = crate::data("all-types.rs");
    let target = lobby_schema::Target::new(lobby_schema::Output::RUST, &path);
    if let Err(error) = all_types().verify(&[target]) {
        let (schema, rust) = (path.with_extension("yaml"), path.display());
        panic!("{error}\nrun `cargo schema --schema {} generate --rust {rust}`", schema.display());
    }
}
