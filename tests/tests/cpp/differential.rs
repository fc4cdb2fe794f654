//! Rust and C++ write the same bytes, follow each other's deltas and refuse the same input.

use fastrand::Rng;
use lobby_protocol::{Buffer, Form, Protocol, Reader, Serializable};
use lobby_schema::Schema;

use crate::peer::{FORMS, Peer, refusal};
use crate::random::{Random, damage};
use crate::{kinds, nested, path};

fn bytes(object: &impl Serializable, form: Form) -> Vec<u8> {
    let mut out = Buffer::new();
    object.write_object(&mut out, form).unwrap();
    out.as_slice().to_vec()
}

/// The three forms together show every value, unique ID and flag.
#[track_caller]
fn assert_same(peer: &mut Peer, object: &impl Serializable) {
    for form in FORMS {
        assert_eq!(hex::encode(peer.write(form)), hex::encode(bytes(object, form)), "{form:?}");
    }
}

/// Both sides read `input` into the same object. Returns whether they accepted it.
fn assert_read_alike(
    peer: &mut Peer,
    held: &mut impl Serializable,
    input: &[u8],
    form: Form,
) -> bool {
    let (answer, mut reader) = (peer.read(input, form), Reader::new(input));
    let result = held.read_object(&mut reader, form);
    let case = format!("{form:?} {}: {result:?} / {answer}", hex::encode(input));
    match &result {
        Ok(()) => assert_eq!(answer, reader.position().to_string(), "{case}"),
        Err(error) => assert!(answer.starts_with(&refusal(error)), "{case}"),
    }
    if form == Form::Plain && result.is_ok() {
        // Each side has made up its own IDs for the nested objects.
        assert_eq!(peer.write(form), bytes(held, form), "{case}");
    } else {
        assert_same(peer, held);
    }
    result.is_ok()
}

fn assert_decode_alike<P: Protocol>(peer: &mut Peer, input: &[u8], form: Form) {
    let answer = peer.decode(input, form);
    match P::decode(input, form) {
        Ok(_) => assert_eq!(answer, hex::encode(input), "{form:?}"),
        Err(error) => {
            let case = format!("{form:?} {}: {error} / {answer}", hex::encode(input));
            assert!(answer.starts_with(&refusal(&error)), "{case}");
        }
    }
}

/// Puts both sides back to `object`, with nothing dirty.
fn reset<T: Serializable + Clone>(peer: &mut Peer, object: &T) -> T {
    let mut replica = object.clone();
    assert!(assert_read_alike(peer, &mut replica, &bytes(object, Form::Full), Form::Full));
    peer.clear_dirty();
    replica.clear_dirty();
    replica
}

fn follow_rust<T: Serializable + Random, P: Protocol>(rounds: usize) {
    let (mut peer, rng) = (Peer::start(T::TYPE_ID), &mut Rng::with_seed(T::TYPE_ID.into()));
    let (mut writer, mut outcomes) = (T::default(), [0; 2]);
    for _ in 0..rounds {
        let before = writer.clone();
        writer.clear_dirty();
        (0..rng.u8(..8)).for_each(|_| writer.change(rng));
        for form in FORMS {
            let sound = bytes(&writer, form);
            let damaged = damage(&sound, rng);
            assert_decode_alike::<P>(&mut peer, &sound, form);
            assert_decode_alike::<P>(&mut peer, &damaged, form);

            let mut replica = reset(&mut peer, &before);
            outcomes[usize::from(assert_read_alike(&mut peer, &mut replica, &damaged, form))] += 1;
            let mut replica = reset(&mut peer, &before);
            assert!(assert_read_alike(&mut peer, &mut replica, &sound, form));
            assert_eq!(peer.write(Form::Plain), bytes(&writer, Form::Plain));
        }
    }
    assert!(outcomes.iter().all(|&count| count > rounds / 4), "{outcomes:?}");
    peer.finish();
}

#[test]
#[ignore = "needs g++"]
fn every_field_type_reads_alike_sound_or_damaged() {
    follow_rust::<kinds::Scalars, kinds::Message>(300);
    follow_rust::<kinds::Containers, kinds::Message>(500);
    follow_rust::<kinds::Wide, kinds::Message>(50);
}

#[test]
#[ignore = "needs g++"]
fn nested_objects_read_alike_sound_or_damaged() {
    follow_rust::<nested::World, nested::Message>(400);
}

/// Rust follows C++, which makes its own edits and also passes on those of a Rust writer.
#[test]
#[ignore = "needs g++"]
fn edits_made_in_cpp_converge_in_rust() {
    let (mut peer, rng) = (Peer::start(nested::World::TYPE_ID), &mut Rng::with_seed(1));
    let (mut replica, mut partial) = (reset(&mut peer, &nested::World::default()), 0);
    for round in 0..3000 {
        if rng.u8(..4) == 0 {
            let delta = bytes(&replica.changed(rng), Form::Delta);
            assert_eq!(peer.read(&delta, Form::Delta), delta.len().to_string());
        }
        peer.edit(rng.u64(..));
        let (delta, full) = (peer.write(Form::Delta), peer.write(Form::Full));
        replica.read_object(&mut Reader::new(&delta), Form::Delta).unwrap();
        assert_eq!(bytes(&replica, Form::Full), full, "round {round}");
        assert_eq!(bytes(&replica, Form::Delta), delta, "round {round}");
        partial += usize::from(delta.len() < full.len() / 2);
        replica.clear_dirty();
        peer.clear_dirty();
    }
    assert!(partial > 1000, "only {partial} deltas were small");
    peer.finish();
}

#[test]
fn generated_rust_for_the_nested_schema_is_current() {
    let file = path("data/schemas/nested.yaml");
    let schema = Schema::load(&file).unwrap();
    if let Err(error) = schema.verify(schema.targets()) {
        panic!("{error}\nrun `cargo schema --schema {} generate`", file.display());
    }
}
