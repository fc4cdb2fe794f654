//! Where a message came from, and so where its answer goes.

use std::net::{IpAddr, SocketAddr};

/// A peer's address, and the way by which it reached the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    remote: SocketAddr,
    pub(crate) via: Via,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Via {
    /// On a wildcard socket, `local` is the address that the peer asked.
    Udp {
        socket: u8,
        local: Option<IpAddr>,
    },
    Tcp {
        connection: u32,
    },
}

impl Route {
    /// A peer that sent a datagram from `remote`.
    pub fn udp(remote: SocketAddr) -> Self {
        Self::new(remote, Via::Udp { socket: 0, local: None })
    }

    pub(crate) fn new(mut remote: SocketAddr, via: Via) -> Self {
        // An IPv4 peer is the same peer when a dual-stack socket calls it `::ffff:a.b.c.d`.
        remote.set_ip(remote.ip().to_canonical());
        Self { remote, via }
    }

    /// The peer's address. An IPv4 address is never mapped into IPv6.
    pub fn remote(&self) -> SocketAddr {
        self.remote
    }

    /// Whether both lead to one peer, which may ask at any of the server's addresses.
    pub(crate) fn is_same_peer(&self, other: &Self) -> bool {
        self.remote == other.remote
            && (self.via == other.via || !(self.is_stream() || other.is_stream()))
    }

    pub(crate) fn is_stream(&self) -> bool {
        matches!(self.via, Via::Tcp { .. })
    }

    /// The size of the IP and UDP headers on each datagram.
    pub(crate) fn overhead(&self) -> usize {
        if self.remote.is_ipv4() { 20 + 8 } else { 40 + 8 }
    }
}
