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
    #[error("this {0} must be complete")]
    Partial(&'static str),
    #[error("session version {0} is not known here")]
    Version(u8),
    #[error("the lobby is at its limit of {0} sessions (max-sessions)")]
    SessionsFull(usize),
    #[error("your address is at its limit of {0} sessions (max-sessions-per-address)")]
    AddressSessionsFull(usize),
    #[error("this session already hosts another game with unique ID {0:#010x}")]
    KeyInUse(u32),
    #[error("this session is at its limit of {limit} {what}")]
    TooMany { what: &'static str, limit: usize },
    #[error("your address is at its limit of {0} requests a second (replies-per-second)")]
    Rate(u32),
    #[error("the name is taken: `{0}` is in the room")]
    NameTaken(String),
    #[error("the chat name must show something, and nothing that looks like a colon")]
    MisleadingName,
    #[error("the room is at its limit of {0} people")]
    RoomFull(usize),
    #[error("you are not in that room")]
    NotInRoom,
}

impl Refusal {
    pub(crate) fn reason(&self) -> Reason {
        match self {
            Self::Malformed(_) => Reason::Malformed,
            Self::Unexpected(_) => Reason::Unexpected,
            Self::Invalid(_) => Reason::Invalid,
            Self::UnknownGame(_) => Reason::UnknownGame,
            Self::Partial(_) | Self::Version(_) | Self::KeyInUse(_) => Reason::Invalid,
            Self::SessionsFull(_) | Self::AddressSessionsFull(_) => Reason::SessionLimit,
            Self::TooMany { .. } | Self::Rate(_) => Reason::RequestRate,
            Self::NameTaken(_) | Self::MisleadingName | Self::RoomFull(_) | Self::NotInRoom => {
                Reason::Chat
            }
            Self::LobbyFull(_) => Reason::LobbyFull,
            Self::AddressFull(_) => Reason::AddressFull,
        }
    }
}
