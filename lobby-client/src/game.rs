//! Games, as their hosts offer them and as players see them.

use std::time::Duration;

/// A game on the lobby's list.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Game {
    /// The name that its host gave it.
    pub name: String,
    /// The type that its host gave it.
    pub game_type: String,
    /// Players in the game now.
    pub players: u16,
    /// Places in the game.
    pub max_players: u16,
    /// The round trip from the lobby to the host, once the lobby has measured one.
    pub ping: Option<Duration>,
}

/// What a host says about its game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Offer {
    /// 1 to 128 bytes, without control characters.
    pub name: String,
    /// Up to 64 bytes, without control characters.
    pub game_type: String,
    /// Players in the game now, up to 32,767.
    pub players: u16,
    /// Places in the game, up to 32,767.
    pub max_players: u16,
}

impl Offer {
    /// A game with no players yet.
    pub fn new(name: impl Into<String>, game_type: impl Into<String>, max_players: u16) -> Self {
        Self { name: name.into(), game_type: game_type.into(), players: 0, max_players }
    }
}

/// One of the games that a client hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(pub(crate) u64);
