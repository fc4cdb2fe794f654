//! What it costs the stream reader to be fed one byte at a time.

use std::hint::black_box;
use std::time::Instant;

use lobby_protocol::messages::{GameEntry, GameListMsg, Message, PingMsg};
use lobby_protocol::{Form, StreamReader};
use lobby_tests::peer::encode;

const ROUNDS: usize = 300;

fn list(games: usize) -> Vec<u8> {
    let entry = GameEntry::new(1, 8, "a name of some length", "ctf", PingMsg::default());
    encode(&GameListMsg::new(vec![entry; games]), Form::Full)
}

/// The best time, in microseconds, to find and decode `wire` when it comes in pieces of `size`.
fn feed(wire: &[u8], size: usize) -> f64 {
    let mut reader = StreamReader::<Message>::new();
    let round = |_| {
        let (start, mut messages) = (Instant::now(), 0);
        for piece in black_box(wire).chunks(size) {
            reader.push(piece);
            messages += black_box(reader.next_message().unwrap()).iter().count();
        }
        assert_eq!(messages, 1);
        start.elapsed()
    };
    (0..ROUNDS).map(round).min().unwrap().as_secs_f64() * 1e6
}

fn main() {
    let (short, long) = (list(100), list(1000));
    let (short_time, long_time) = (feed(&short, 1), feed(&long, 1));
    let whole_time = feed(&long, long.len());
    println!("{} bytes, one at a time: {short_time:.0} µs", short.len());
    println!("{} bytes, one at a time: {long_time:.0} µs", long.len());
    println!("{} bytes, whole: {whole_time:.0} µs", long.len());
    println!("long against short: {:.1} (linear is 10, quadratic 100)", long_time / short_time);
    println!("one at a time against whole: {:.1}", long_time / whole_time);
}
