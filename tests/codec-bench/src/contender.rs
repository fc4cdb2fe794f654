//! A codec with its pool of values: checked first, then ready to be timed.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use lobby_protocol::messages::RegisterMsg;
use lobby_protocol::{Buffer, Form, Reader, Serializable};
use rkyv::util::AlignedVec;

use crate::codecs::Codec;
use crate::race::{Cost, Runner};

pub struct Contender {
    pub encode: Runner,
    pub decode: Runner,
    /// The mean size of a message.
    pub size: Cost,
    /// All its messages, one after another.
    pub bytes: Vec<u8>,
}

/// Fails unless every value survives a round trip.
pub fn contender<C: Codec<T>, T: Clone + PartialEq + 'static>(pool: &[T]) -> Result<Contender> {
    let (mut codec, count) = (C::default(), pool.len());
    // rkyv needs aligned input, so everyone gets it.
    let mut messages = Vec::<AlignedVec>::new();
    for value in pool {
        let mut message = AlignedVec::new();
        message.extend_from_slice(codec.encode(value).context(C::NAME)?);
        ensure!(codec.decode(&message).as_ref() == Some(value), "{} changed a value", C::NAME);
        messages.push(message);
    }
    let bytes = Vec::from_iter(messages.iter().flat_map(|message| message.iter().copied()));
    let size = Cost { name: C::NAME, amount: bytes.len() as f64 / count as f64 };
    let (pool, mut encoder) = (pool.to_vec(), C::default());
    let encode = Runner::new(C::NAME, count, move || {
        for value in &pool {
            black_box(encoder.encode(black_box(value)));
        }
    });
    let decode = Runner::new(C::NAME, count, move || {
        for message in &messages {
            black_box(&codec.decode(black_box(message)));
        }
    });
    Ok(Contender { encode, decode, size, bytes })
}

/// Changes each value and brings its replica up to date with `send`. Fails unless they then agree.
fn replicating<T: Clone + PartialEq + 'static>(
    name: &'static str,
    pool: &[T],
    mut send: impl FnMut(&mut T, &mut T) -> Option<()> + 'static,
) -> Result<Runner> {
    let mut pairs = Vec::from_iter(pool.iter().map(|value| (value.clone(), value.clone())));
    for ((value, replica), before) in pairs.iter_mut().zip(pool) {
        send(value, replica).context(name)?;
        ensure!(replica == value && replica != before, "{name} did not carry a change");
    }
    Ok(Runner::new(name, pool.len(), move || {
        for (value, replica) in &mut pairs {
            black_box(send(black_box(value), black_box(replica)));
        }
    }))
}

/// Carries a change by sending the whole value again.
pub fn resending<C: Codec<T>, T: Clone + PartialEq + 'static>(
    pool: &[T],
    change: impl Fn(&mut T) + 'static,
) -> Result<Runner> {
    let (mut sender, mut receiver) = (C::default(), C::default());
    replicating(C::NAME, pool, move |value, replica| {
        change(value);
        *replica = receiver.decode(black_box(sender.encode(value)?))?;
        Some(())
    })
}

/// Carries a change of the player count as a delta.
pub fn sending_deltas(pool: &[RegisterMsg]) -> Result<Runner> {
    let mut out = Buffer::new();
    replicating("delta", pool, move |game, replica| {
        game.clear_dirty();
        game.set_num_players(game.num_players() ^ 1);
        out.clear();
        game.write_object(&mut out, Form::Delta).ok()?;
        replica.read_object(&mut Reader::new(black_box(out.as_slice())), Form::Delta).ok()
    })
}
