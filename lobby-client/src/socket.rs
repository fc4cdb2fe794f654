//! The only code in the library that touches a socket or reads the clock.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Token};
use socket2::{Domain, Socket, Type};

use crate::{Client, Error, Event};

const READABLE: Token = Token(0);
const WOKEN: Token = Token(1);

/// The most datagrams read from a socket in one call, so that a flood cannot hold up a frame.
const BATCH: usize = 256;

/// A [`Client`] with sockets and a clock.
#[derive(Debug)]
pub struct Connection {
    client: Client,
    ipv4: Option<UdpSocket>,
    ipv6: Option<UdpSocket>,
    poll: Poll,
    ready: Events,
    waker: Waker,
    incoming: Box<[u8]>,
}

/// Ends a [`Connection::wait`] from another thread.
#[derive(Clone, Debug)]
pub struct Waker(Arc<mio::Waker>);

impl Waker {
    /// Ends the current wait, or else the next one that would block.
    ///
    /// # Errors
    ///
    /// If the operating system refuses.
    pub fn wake(&self) -> Result<(), Error> {
        self.0.wake().map_err(Error::Socket)
    }
}

impl Connection {
    /// Opens a socket for each IP version among the client's candidates that this machine has.
    ///
    /// # Errors
    ///
    /// If it can open none.
    pub fn open(client: Client) -> Result<Self, Error> {
        let poll = Poll::new().map_err(Error::Socket)?;
        let waker = mio::Waker::new(poll.registry(), WOKEN).map_err(Error::Socket)?;
        let open = |any, loopback| {
            local_ip(client.candidates(), any, loopback).map(|ip| bind(ip, &poll)).transpose()
        };
        let ipv4 = open(Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::LOCALHOST.into());
        let ipv6 = open(Ipv6Addr::UNSPECIFIED.into(), Ipv6Addr::LOCALHOST.into());
        let (ipv4, ipv6) = match (ipv4, ipv6) {
            (Err(error), Err(_) | Ok(None)) | (Ok(None), Err(error)) => {
                return Err(Error::Socket(error));
            }
            (ipv4, ipv6) => (ipv4.ok().flatten(), ipv6.ok().flatten()),
        };
        let (ready, incoming) = (Events::with_capacity(8), vec![0; 1 << 16].into());
        Ok(Self { client, ipv4, ipv6, poll, ready, waker: Waker(Arc::new(waker)), incoming })
    }

    /// The client, for its commands. They go out with the next poll or wait.
    pub fn client(&mut self) -> &mut Client {
        &mut self.client
    }

    /// A handle that ends a [`wait`](Self::wait).
    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    /// Receives and sends what it can without blocking, and returns the next event. Call it each
    /// frame until it gives `None`.
    ///
    /// # Errors
    ///
    /// If a socket is broken. An unreachable server is an [`Event`].
    pub fn poll(&mut self) -> Result<Option<Event>, Error> {
        self.wait(Some(Duration::ZERO))
    }

    /// Serves the client until it has an event. Gives `None` after `timeout`, or when woken.
    ///
    /// # Errors
    ///
    /// As [`poll`](Self::poll).
    pub fn wait(&mut self, timeout: Option<Duration>) -> Result<Option<Event>, Error> {
        let end = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        // Events leave before more datagrams enter, which bounds their queue.
        if let Some(event) = self.client.poll_event() {
            return Ok(Some(event));
        }
        loop {
            let drained = self.exchange().map_err(Error::Socket)?;
            let (event, now) = (self.client.poll_event(), Instant::now());
            if event.is_some() || end.is_some_and(|end| end <= now) {
                return Ok(event);
            }
            // Readiness is reported once, so a socket that still holds datagrams would not wake us.
            let until = [end, self.client.deadline(), (!drained).then_some(now)];
            let pause = until.into_iter().flatten().min().map(|at| at.duration_since(now));
            match self.poll.poll(&mut self.ready, pause) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => result.map_err(Error::Socket)?,
            }
            if self.ready.iter().any(|event| event.token() == WOKEN) {
                return Ok(None);
            }
        }
    }

    /// Tells whether the sockets are now empty.
    fn exchange(&mut self) -> io::Result<bool> {
        let mut drained = true;
        for socket in self.ipv4.iter().chain(&self.ipv6) {
            drained &= receive(socket, &mut self.incoming, &mut self.client)?;
        }
        self.client.handle_timeout(Instant::now());
        while let Some((to, datagram)) = self.client.poll_transmit() {
            if let Some(socket) = if to.is_ipv4() { &self.ipv4 } else { &self.ipv6 } {
                // A failed send is a lost datagram: it is repeated, and the route may be back.
                let _ = socket.send_to(datagram, to);
            }
        }
        Ok(drained)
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

fn bind(ip: IpAddr, poll: &Poll) -> io::Result<UdpSocket> {
    let address = SocketAddr::new(ip, 0);
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if ip.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    let mut socket = UdpSocket::from_std(socket.into());
    poll.registry().register(&mut socket, READABLE, Interest::READABLE)?;
    Ok(socket)
}
