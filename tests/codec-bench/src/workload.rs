//! Seeded pools of varied values.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::model::{Entry, List, Ping, Register};

/// Values in a pool of single messages. A pool of lists holds about as many entries.
const POOL: usize = 2048;
const LIST_LEN: usize = 100;

/// What the names of games look like.
#[derive(Clone, Copy)]
pub struct Names {
    max_len: usize,
    percent_not_ascii: u8,
}

impl Names {
    pub const USUAL: Self = Self { max_len: 32, percent_not_ascii: 5 };
    pub const LONG: Self = Self { max_len: 64, ..Self::USUAL };
    pub const NOT_ASCII: Self = Self { percent_not_ascii: 100, ..Self::USUAL };

    fn draw(self, rng: &mut Rng) -> String {
        let len = rng.usize(8..=self.max_len);
        if rng.u8(..100) >= self.percent_not_ascii {
            return ascii(rng, len..=len);
        }
        let script = if rng.bool() { 'а'..='я' } else { 'ぁ'..='ん' };
        let letters = len / script.start().len_utf8();
        let mut name = String::from_iter((0..letters).map(|_| rng.char(script.clone())));
        name.extend((name.len()..len).map(|_| rng.digit(10)));
        name
    }
}

fn ascii(rng: &mut Rng, len: RangeInclusive<usize>) -> String {
    (0..rng.usize(len)).map(|_| rng.alphanumeric()).collect()
}

fn pool<T>(len: usize, mut draw: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(5555);
    (0..len).map(|_| draw(&mut rng)).collect()
}

fn register(rng: &mut Rng, names: Names) -> Register {
    let max_players = rng.i16(2..=64);
    let num_players = rng.i16(0..=max_players);
    Register { num_players, max_players, game_name: names.draw(rng), game_type: ascii(rng, 3..=9) }
}

fn entry(rng: &mut Rng, names: Names) -> Entry {
    let Register { num_players, max_players, game_name, game_type } = register(rng, names);
    let ping_result = Ping { seconds: 0, microseconds: rng.i32(1_000..300_000) };
    Entry { num_players, max_players, game_name, game_type, ping_result }
}

pub fn pings() -> Vec<Ping> {
    pool(POOL, |rng| Ping {
        seconds: rng.i64(1_700_000_000..1_900_000_000),
        microseconds: rng.i32(0..1_000_000),
    })
}

pub fn registers(names: Names) -> Vec<Register> {
    pool(POOL, |rng| register(rng, names))
}

pub fn lists(names: Names) -> Vec<List> {
    pool(POOL / LIST_LEN, |rng| List {
        entries: (0..LIST_LEN).map(|_| entry(rng, names)).collect(),
    })
}

pub fn list_limits() -> Vec<i16> {
    pool(POOL, |rng| rng.i16(1..=500))
}

/// Texts as long as the server's errors.
pub fn errors() -> Vec<String> {
    pool(POOL, |rng| ascii(rng, 16..=80))
}
