//! A reader that applies every delta stays equal to the writer, whatever the writer calls.

use lobby_protocol::{Form, Serializable, default_object};

use crate::edits::Editor;
use crate::world::{Any, World, random};
use crate::{bytes_of, send, state_of};

/// Calls `round` with the writer after each burst of edits. It starts dirty throughout.
fn edit_in_rounds(seed: u64, mut round: impl FnMut(&mut World, &mut fastrand::Rng)) {
    let mut editor = Editor::new(seed);
    let mut writer: World = random(&mut editor.rng);
    writer.mark_dirty();
    for _ in 0..60 {
        round(&mut writer, &mut editor.rng);
        for _ in 0..editor.rng.u8(..6) {
            editor.world(&mut writer);
        }
    }
}

#[track_caller]
fn assert_same(copy: &World, writer: &World, seed: u64) {
    // The complete form has the unique IDs, and floats by their bits.
    assert_eq!(bytes_of(copy, Form::Full), bytes_of(writer, Form::Full), "seed {seed}");
    assert_eq!((copy.host(), copy.peers()), (writer.host(), writer.peers()), "seed {seed}");
}

#[test]
fn writer_reader_and_third_copy_stay_equal() {
    for seed in 0..400 {
        let (mut reader, mut third) = (default_object(), default_object());
        edit_in_rounds(seed, |writer, rng| {
            assert_eq!(send(writer, &mut reader, Form::Delta), Ok(()), "seed {seed}");
            assert_same(&reader, writer, seed);
            // Each side sometimes lets changes pile up, or sends them again.
            if rng.u8(..4) > 0 {
                writer.clear_dirty();
            }
            if rng.u8(..3) > 0 {
                assert_eq!(send(&reader, &mut third, Form::Delta), Ok(()), "seed {seed}");
                assert_same(&third, writer, seed);
                if rng.u8(..4) > 0 {
                    reader.clear_dirty();
                }
            }
        });
    }
}

#[test]
fn decode_then_apply_agrees_with_read_object() {
    for seed in 0..100 {
        let [mut read, mut decoded, mut direct] = [(); 3].map(|()| default_object::<World>());
        edit_in_rounds(seed, |writer, _| {
            let delta = bytes_of(writer, Form::Delta);
            let Ok(Any::World(update)) = Any::decode(&delta, Form::Delta) else {
                panic!("seed {seed}")
            };
            assert_eq!(bytes_of(&update, Form::Delta), delta, "seed {seed}");
            send(writer, &mut read, Form::Delta).unwrap();
            decoded.apply(&update).unwrap();
            direct.apply(writer).unwrap();
            assert_eq!(bytes_of(&read, Form::Delta), delta, "seed {seed}");
            assert_eq!(state_of(&decoded), state_of(&read), "seed {seed}");
            assert_eq!(state_of(&direct), state_of(&read), "seed {seed}");
            [writer, &mut read, &mut decoded, &mut direct]
                .into_iter()
                .for_each(Serializable::clear_dirty);
        });
    }
}
