//! What a game may look like. The server enforces it, and the client checks before it sends.

use crate::messages::RegisterMsg;

/// The UDP port on which a lobby listens unless told otherwise.
pub const DEFAULT_PORT: u16 = 5555;

/// A datagram of this size crosses any path on the internet in one piece.
pub const SAFE_DATAGRAM_LEN: usize = 1200;

const MAX_NAME_LEN: usize = 128;
const MAX_TYPE_LEN: usize = 64;

/// A value that the lobby does not take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Invalid {
    #[error("{what} has {len} bytes, but must have {min} to {max}")]
    Length { what: &'static str, len: usize, min: usize, max: usize },
    #[error("{0} has a control character")]
    Control(&'static str),
    #[error("{0} is negative")]
    Negative(&'static str),
}

/// Checks a game's base fields.
pub fn check_game(game: &RegisterMsg) -> Result<(), Invalid> {
    check_count("the player count", game.num_players())?;
    check_count("the number of places", game.max_players())?;
    check_text("the game's name", game.game_name(), 1, MAX_NAME_LEN)?;
    check_text("the game's type", game.game_type(), 0, MAX_TYPE_LEN)
}

fn check_count(what: &'static str, count: i16) -> Result<(), Invalid> {
    if count < 0 { Err(Invalid::Negative(what)) } else { Ok(()) }
}

fn check_text(what: &'static str, text: &str, min: usize, max: usize) -> Result<(), Invalid> {
    if !(min..=max).contains(&text.len()) {
        Err(Invalid::Length { what, len: text.len(), min, max })
    } else if text.contains(char::is_control) {
        Err(Invalid::Control(what))
    } else {
        Ok(())
    }
}
