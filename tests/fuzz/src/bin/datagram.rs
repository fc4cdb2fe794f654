//! A datagram either decodes and encodes back to the same bytes, or has a fault that can be named.

#![no_main]

use lobby_protocol::lobby::datagram;
use lobby_protocol::messages::Message;
use lobby_protocol::{Buffer, Cause, Error, Form};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match datagram::decode(bytes) {
        Some((message, form)) => check_round_trip(&message, form, bytes),
        None => check_diagnosis(&datagram::why_unreadable(bytes), bytes),
    }
    for form in [Form::Plain, Form::Full, Form::Delta] {
        match Message::decode(bytes, form) {
            Ok(message) => check_round_trip(&message, form, bytes),
            Err(error) => check_diagnosis(&error, bytes),
        }
    }
});

fn check_round_trip(message: &Message, form: Form, bytes: &[u8]) {
    let mut out = Buffer::new();
    message.encode(&mut out, form).unwrap();
    assert_eq!(out.as_slice(), bytes, "{form:?} {message:?}");
}

/// No trailing bytes would mean that the decoder refused what the diagnosis accepts.
fn check_diagnosis(error: &Error, bytes: &[u8]) {
    assert_ne!(error.cause(), Cause::TrailingBytes(0));
    assert!(error.offset().is_some_and(|offset| offset <= bytes.len()), "{error}");
}
