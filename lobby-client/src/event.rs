//! What a client reports.

use std::net::SocketAddr;
use std::time::Duration;

use crate::Game;

/// Pairs a request with the event that ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequestId(pub(crate) u64);

/// Something that happened. Its text comes from the network: escape it before you show it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The server answered, for the first time or after [`ServerSilent`](Self::ServerSilent).
    #[non_exhaustive]
    ServerFound {
        /// The address that answered.
        address: SocketAddr,
    },
    /// No server answers. A client that hosts games goes on looking for one.
    ServerSilent,
    /// The answer to [`Client::ping`](crate::Client::ping).
    #[non_exhaustive]
    Pong {
        /// The request that this ends.
        request: RequestId,
        /// The time to the server and back.
        round_trip: Duration,
    },
    /// The answer to [`Client::list`](crate::Client::list).
    #[non_exhaustive]
    Listed {
        /// The request that this ends.
        request: RequestId,
        /// Oldest first.
        games: Vec<Game>,
    },
    /// A request went unanswered for 8 s, though it was repeated.
    #[non_exhaustive]
    TimedOut {
        /// The request that this ends.
        request: RequestId,
    },
    /// The server refused something that the client sent.
    #[non_exhaustive]
    Refused {
        /// The server's own words.
        reason: String,
    },
    /// The server sent something that the client cannot read.
    #[non_exhaustive]
    Unreadable {
        /// What is wrong with it.
        cause: String,
    },
}
