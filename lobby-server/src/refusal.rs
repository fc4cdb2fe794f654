//! Why the server refuses a message, in the words that its sender gets.

use lobby_protocol::lobby::rules::Invalid;

use crate::stats::Reason;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Malformed(#[from] lobby_protocol::Error),
    #[error("a server does not take a {0}")]
    Unexpected(&'static str),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("unknown game {0:#010x}: send it complete")]
    UnknownGame(u32),
    #[error("the lobby is at its limit of {0} games (max-games)")]
    LobbyFull(usize),
    #[error("your address is at its limit of {0} games (max-games-per-address)")]
    AddressFull(usize),
}

impl Refusal {
    pub(crate) fn reason(&self) -> Reason {
        match self {
            Self::Malformed(_) => Reason::Malformed,
            Self::Unexpected(_) => Reason::Unexpected,
            Self::Invalid(_) => Reason::Invalid,
            Self::UnknownGame(_) => Reason::UnknownGame,
            Self::LobbyFull(_) => Reason::LobbyFull,
            Self::AddressFull(_) => Reason::AddressFull,
        }
    }
}
