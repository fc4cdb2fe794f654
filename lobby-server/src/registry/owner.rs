//! Who may change a game.

use crate::cluster::PeerId;
use crate::liveness::HostId;
use crate::sessions::SessionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Host(HostId),
    Session(SessionId),
    /// Another server, whose game this is a copy of.
    Peer(PeerId),
}

/// An owner in half the space, as every game holds two. Its kind is in the low two bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Packed(u32);

impl From<Owner> for Packed {
    fn from(owner: Owner) -> Self {
        Self(match owner {
            Owner::Host(HostId(id)) => id << 2,
            Owner::Session(SessionId(id)) => id << 2 | 1,
            Owner::Peer(PeerId(id)) => id << 2 | 2,
        })
    }
}

impl From<Packed> for Owner {
    fn from(Packed(bits): Packed) -> Self {
        match bits & 3 {
            0 => Self::Host(HostId(bits >> 2)),
            1 => Self::Session(SessionId(bits >> 2)),
            _ => Self::Peer(PeerId(bits >> 2)),
        }
    }
}
