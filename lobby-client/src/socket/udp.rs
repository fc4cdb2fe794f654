//! The server over UDP.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Instant;

use mio::net::UdpSocket;
use mio::{Interest, Registry};
use socket2::{Domain, Socket, Type};

use super::{BATCH, READY};
use crate::Client;

#[derive(Debug)]
pub(super) struct Datagrams {
    ipv4: Option<UdpSocket>,
    ipv6: Option<UdpSocket>,
    incoming: Box<[u8]>,
}

impl Datagrams {
    /// Opens a socket for each IP version among `candidates` that this machine has.
    pub(super) fn open(candidates: &[SocketAddr], registry: &Registry) -> io::Result<Self> {
        let open = |any, loopback| {
            local_ip(candidates, any, loopback).map(|ip| bind(ip, registry)).transpose()
        };
        let ipv4 = open(Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::LOCALHOST.into());
        let ipv6 = open(Ipv6Addr::UNSPECIFIED.into(), Ipv6Addr::LOCALHOST.into());
        let (ipv4, ipv6) = match (ipv4, ipv6) {
            (Err(error), Err(_) | Ok(None)) | (Ok(None), Err(error)) => return Err(error),
            (ipv4, ipv6) => (ipv4.ok().flatten(), ipv6.ok().flatten()),
        };
        Ok(Self { ipv4, ipv6, incoming: vec![0; 1 << 16].into() })
    }

    /// Tells whether the sockets are now empty.
    pub(super) fn receive(&mut self, client: &mut Client) -> io::Result<bool> {
        let mut drained = true;
        for socket in self.ipv4.iter().chain(&self.ipv6) {
            drained &= receive(socket, &mut self.incoming, client)?;
        }
        Ok(drained)
    }

    pub(super) fn send(&mut self, client: &mut Client) {
        while let Some((to, datagram)) = client.poll_transmit() {
            if let Some(socket) = if to.is_ipv4() { &self.ipv4 } else { &self.ipv6 } {
                // A failed send is a lost datagram: it is repeated, and the route may be back.
                let _ = socket.send_to(datagram, to);
            }
        }
    }
}

fn receive(socket: &UdpSocket, buffer: &mut [u8], client: &mut Client) -> io::Result<bool> {
    use ErrorKind::*;
    for _ in 0..BATCH {
        match socket.recv_from(buffer) {
            Ok((len, from)) => client.handle_datagram(Instant::now(), from, &buffer[..len]),
            Err(error) => match error.kind() {
                WouldBlock => return Ok(true),
                // Some systems report here that an earlier datagram did not arrive.
                ConnectionReset | ConnectionRefused | HostUnreachable | NetworkUnreachable => {}
                Interrupted => {}
                _ => return Err(error),
            },
        }
    }
    Ok(false)
}

/// Where to bind for the candidates of one IP version. A local server needs no open port.
fn local_ip(candidates: &[SocketAddr], any: IpAddr, loopback: IpAddr) -> Option<IpAddr> {
    let mut peers = candidates.iter().filter(|peer| peer.is_ipv4() == any.is_ipv4()).peekable();
    peers.peek()?;
    Some(if peers.all(|peer| peer.ip().is_loopback()) { loopback } else { any })
}

fn bind(ip: IpAddr, registry: &Registry) -> io::Result<UdpSocket> {
    let address = SocketAddr::new(ip, 0);
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if ip.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    let mut socket = UdpSocket::from_std(socket.into());
    registry.register(&mut socket, READY, Interest::READABLE)?;
    Ok(socket)
}
