//! However a stream is cut, it gives the same messages and the same error.

#![no_main]

use lobby_protocol::messages::Message;
use lobby_protocol::{Error, Form, StreamReader};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((stream, cuts)) = input.split_last_chunk::<4>() else { return };
    let whole = read(stream, &[stream.len()]);
    assert!(stream.starts_with(&whole.0.concat()));
    assert_eq!(read(stream, &[1]), whole);
    assert_eq!(read(stream, &cuts.map(|cut| usize::from(cut) + 1)), whole);
});

/// The bytes of each message, and then the error or how many bytes are left over.
fn read(mut stream: &[u8], cuts: &[usize]) -> (Vec<Vec<u8>>, Result<usize, Error>) {
    let (mut reader, mut messages) = (StreamReader::<Message>::new(), Vec::new());
    let mut cuts = cuts.iter().cycle();
    while !stream.is_empty() {
        reader.push(stream.split_off(..stream.len().min(*cuts.next().unwrap())).unwrap());
        while let Some(next) = reader.next_bytes().transpose() {
            match next {
                Ok(bytes) => {
                    Message::decode(bytes, Form::Delta).expect("what was let through decodes");
                    messages.push(bytes.to_vec());
                }
                Err(error) => return (messages, Err(error)),
            }
        }
    }
    (messages, Ok(reader.buffered()))
}
