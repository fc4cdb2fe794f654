//! A host changes its [`World`] through setters, and spectators follow it by deltas.
//!
//! ```
//! use arena_example::protocol::{Player, Team, World};
//! use arena_example::{follow, publish, snapshot};
//!
//! let ada = Player::new("ada", Team::Red, [0.0, 0.0], 100);
//! let mut host = World::new(0, "dunes", vec![ada]);
//! let mut spectator = World::default();
//! follow(&mut spectator, snapshot(&host)?.as_slice())?;
//!
//! if let Some(mut ada) = host.players_mut().get_mut(0) {
//!     ada.set_health(80);
//! }
//! follow(&mut spectator, publish(&mut host)?.as_slice())?;
//! assert_eq!(spectator.players()[0].health(), 80);
//! # Ok::<(), lobby_protocol::Error>(())
//! ```

use lobby_protocol::{Buffer, Error, Form, Reader, Serializable};

use crate::protocol::World;

/// The types that `build.rs` generates from `arena.yaml`.
pub mod protocol {
    include!(concat!(env!("OUT_DIR"), "/arena.rs"));
}

/// The whole world, for a spectator who has just arrived.
pub fn snapshot(world: &World) -> Result<Buffer, Error> {
    let mut out = Buffer::new();
    world.write_object(&mut out, Form::Full)?;
    Ok(out)
}

/// What changed since the last call. Every spectator must get it once, and in order.
pub fn publish(world: &mut World) -> Result<Buffer, Error> {
    let mut out = Buffer::new();
    world.write_object(&mut out, Form::Delta)?;
    world.clear_dirty();
    Ok(out)
}

/// Applies a snapshot or a delta.
pub fn follow(world: &mut World, bytes: &[u8]) -> Result<(), Error> {
    world.read_object(&mut Reader::new(bytes), Form::Delta)
}

#[cfg(test)]
mod tests;
