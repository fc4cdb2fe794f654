//! Why a call failed.

use std::io;

/// Why a call failed. Trouble on the network is an [`Event`](crate::Event) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server's name is malformed.
    #[error("`{0}` is not HOST or HOST:PORT, with a port from 1 to 65535")]
    BadAddress(String),
    /// The server's name has no address.
    #[error("cannot find the host `{host}`")]
    UnknownHost {
        /// The name.
        host: String,
        /// What the resolver said.
        source: io::Error,
    },
    /// The list of server addresses is empty.
    #[error("no server address was given")]
    NoServer,
    /// The lobby would refuse this game, for the reason given.
    #[error("{0}")]
    BadOffer(String),
    /// The [`HostId`](crate::HostId) is not one of this client's.
    #[error("this client does not host that game")]
    NotHosted,
    /// A stream carries only the selective form.
    #[error("the plain form cannot travel over TCP")]
    PlainOverTcp,
    /// The operating system refused a socket call.
    #[error("cannot use a socket")]
    Socket(#[source] io::Error),
}
