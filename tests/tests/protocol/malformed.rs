//! No bytes make a reader panic or stop halfway, and every refusal has a true cause.

use std::collections::HashSet;
use std::mem::discriminant;

use fastrand::Rng;
use lobby_protocol::lobby::datagram;
use lobby_protocol::messages::{GameEntry, GameListMsg, PingMsg};
use lobby_protocol::{Buffer, Cause, Form, Reader, Serializable};

use crate::edits::Editor;
use crate::world::{Any, World, random};
use crate::{bytes_of, state_of};

const FORMS: [Form; 3] = [Form::Plain, Form::Full, Form::Delta];

fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.u8(1..3) {
        let at = rng.usize(..=bytes.len());
        match (rng.u8(..8), bytes.get_mut(at)) {
            (0, _) => bytes.truncate(at),
            (1, _) | (_, None) => bytes.insert(at, rng.u8(..)),
            (2, _) => drop(bytes.remove(at)),
            (3, _) => rng.fill(&mut bytes[at..]),
            (4, Some(byte)) => *byte = rng.u8(..10),
            (_, Some(byte)) => *byte ^= 1 << rng.u8(..8),
        }
    }
    bytes
}

/// Reads `bytes` in every way there is. Returns why `read_object` refused them, if it did.
fn try_reading(before: &World, bytes: &[u8], form: Form) -> Option<Cause> {
    let context = format!("{form:?} {}", hex::encode(bytes));
    let (mut target, mut input) = (before.clone(), Reader::new(bytes));
    let decoded = Any::decode(bytes, form);
    let Err(error) = target.read_object(&mut input, form) else {
        let (read, rest) = bytes.split_at(input.position());
        assert_eq!(bytes_of(&target, form), read, "{context}");
        let trailing = (!rest.is_empty()).then_some(Cause::TrailingBytes(rest.len()));
        assert_eq!(decoded.err().map(|error| error.cause()), trailing, "{context}");
        return None;
    };
    assert_eq!((input.position(), state_of(&target)), (0, state_of(before)), "{context}");
    // The scanner says this of bytes in which it found no fault.
    assert!(!matches!(error.cause(), Cause::TrailingBytes(_)), "{context}");
    assert!(error.path().starts_with("World"), "{context}");
    assert!(error.offset().unwrap() <= bytes.len(), "{context}");
    if let Ok(Any::World(update)) = decoded {
        let refusal = target.apply(&update).unwrap_err();
        assert_eq!((refusal.cause(), refusal.path()), (error.cause(), error.path()), "{context}");
        assert_eq!(state_of(&target), state_of(before), "{context}");
    }
    Some(error.cause())
}

#[test]
fn damaged_message_is_read_whole_or_not_at_all() {
    let mut outcomes = HashSet::new();
    for seed in 0..100 {
        let mut editor = Editor::new(seed);
        let mut writer: World = random(&mut editor.rng);
        writer.clear_dirty();
        let mut before = writer.clone();
        if seed % 4 == 0 {
            before.players_mut().clear();
            before.clear_dirty();
        }
        (0..12).for_each(|_| editor.world(&mut writer));
        for form in FORMS {
            let valid = bytes_of(&writer, form);
            for _ in 0..30 {
                let cause = try_reading(&before, &damaged(&valid, &mut editor.rng), form);
                outcomes.insert(cause.as_ref().map(discriminant));
            }
        }
    }
    assert_eq!(outcomes.len(), 12, "success, and each cause that `read_object` can have");
}

#[test]
fn every_prefix_of_a_message_is_cut_short() {
    let world: World = random(&mut Rng::with_seed(1));
    for form in [Form::Plain, Form::Full] {
        let bytes = bytes_of(&world, form);
        for len in 0..bytes.len() {
            let cause = try_reading(&world, &bytes[..len], form);
            assert!(matches!(cause, Some(Cause::Truncated { .. })), "{len}: {cause:?}");
        }
    }
}

#[test]
fn any_datagram_is_read_exactly_or_explained() {
    let mut rng = Rng::with_seed(2);
    let list = GameListMsg::new(vec![GameEntry::new(1, 2, "é", "", PingMsg::default()); 2]);
    for _ in 0..20_000 {
        let mut bytes = vec![0, rng.u8(..11)];
        bytes.extend((0..rng.u8(..20)).map(|_| rng.choice([0, 0, 0, 1, 3, 8, 9, 255]).unwrap()));
        if rng.bool() {
            bytes = damaged(&bytes_of(&list, rng.choice(FORMS).unwrap()), &mut rng);
        }
        if let Some((message, form)) = datagram::decode(&bytes) {
            let mut out = Buffer::new();
            message.encode(&mut out, form).unwrap();
            assert_eq!(out.as_slice(), bytes);
        } else {
            let cause = datagram::why_unreadable(&bytes).cause();
            assert_ne!(cause, Cause::TrailingBytes(0), "{bytes:02x?}");
        }
    }
}
