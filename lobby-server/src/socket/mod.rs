//! The event loop. This module and those below it own the sockets and the clock.

#[cfg(target_os = "linux")]
mod batched;
mod journal;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
mod udp;

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use mio::{Events, Interest, Poll, Token, Waker};

#[cfg(target_os = "linux")]
use self::batched::Batched as Native;
use self::journal::Journal;
#[cfg(not(target_os = "linux"))]
use self::portable::Portable as Native;
use self::udp::{Calls, Endpoint, Port};
use crate::route::Via;
use crate::{Config, Error, Lobby};

const WAKER: Token = Token(usize::MAX);

/// A lobby with its sockets.
pub struct Server {
    lobby: Lobby,
    poll: Poll,
    endpoints: Vec<Endpoint>,
    handle: Handle,
}

/// Controls a running [`Server`] from another thread.
#[derive(Clone, Debug)]
pub struct Handle(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    waker: Waker,
    stop: AtomicBool,
}

impl Handle {
    /// Makes [`Server::run`] return.
    pub fn stop(&self) {
        self.0.stop.store(true, Ordering::Release);
        self.wake();
    }

    fn wake(&self) {
        if let Err(error) = self.0.waker.wake() {
            tracing::warn!("cannot wake the server: {error}");
        }
    }
}

impl Server {
    /// Checks the settings and opens the sockets. Datagrams wait there until [`run`](Self::run).
    pub fn bind(config: Config) -> Result<Self, Error> {
        config.check()?;
        let poll = Poll::new().map_err(Error::System)?;
        let waker = Waker::new(poll.registry(), WAKER).map_err(Error::System)?;
        let mut endpoints = udp::bind_all(&config.bind)?;
        for endpoint in &mut endpoints {
            let token = Token(endpoint.index.into());
            let registered =
                poll.registry().register(&mut endpoint.socket, token, Interest::READABLE);
            registered.map_err(Error::System)?;
        }
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| Error::System(std::io::Error::other(error.to_string())))?;
        let handle = Handle(Arc::new(Shared { waker, stop: AtomicBool::new(false) }));
        Ok(Self { lobby: Lobby::new(config, secret, Instant::now()), poll, endpoints, handle })
    }

    /// Where it listens for UDP, with the ports that the system chose for port 0.
    pub fn udp_addresses(&self) -> Vec<SocketAddr> {
        self.endpoints.iter().map(|endpoint| endpoint.address).collect()
    }

    /// A way to stop it.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Serves until it is stopped. A failed send or receive is counted and logged, and ends nothing.
    pub fn run(self) -> Result<(), Error> {
        self.run_with::<Native>()
    }

    fn run_with<C: Calls>(self) -> Result<(), Error> {
        let Self { mut lobby, mut poll, endpoints, handle } = self;
        let mut ports = Vec::from_iter(endpoints.into_iter().map(Port::<C>::new));
        let (mut events, mut journal) = (Events::with_capacity(1024), Journal::new(Instant::now()));
        let mut now = Instant::now();
        while !handle.0.stop.load(Ordering::Acquire) {
            let deadline = lobby.deadline().into_iter().chain(journal.deadline(&lobby.stats)).min();
            let wait = match ports.iter().any(|port| port.readable) {
                true => Some(Duration::ZERO),
                false => deadline.map(|deadline| deadline.saturating_duration_since(now)),
            };
            match poll.poll(&mut events, wait) {
                Err(error) if error.kind() != ErrorKind::Interrupted => {
                    return Err(Error::System(error));
                }
                _ => now = Instant::now(),
            }
            for event in &events {
                if let Some(port) = ports.get_mut(event.token().0) {
                    port.readable = true;
                }
            }
            ports.iter_mut().for_each(|port| port.receive(now, &mut lobby, &mut journal));
            if lobby.deadline().is_some_and(|deadline| deadline <= now) {
                lobby.handle_timeout(now, SystemTime::now());
            }
            flush(&mut lobby, &mut ports, &mut journal);
            journal.write(now, &lobby.stats);
        }
        Ok(())
    }
}

/// Sends all that the lobby has queued, in runs that go out by the same way.
fn flush<C: Calls>(lobby: &mut Lobby, ports: &mut [Port<C>], journal: &mut Journal) {
    let mut parcels = lobby.outbox.take(usize::MAX);
    while let Some((first, _)) = parcels.clone().next() {
        let run = parcels.clone().take_while(|(route, _)| route.via == first.via);
        let done = match first.via {
            Via::Udp { socket, local } => {
                ports[usize::from(socket)].send(local, run, &mut lobby.stats, journal)
            }
        };
        parcels.nth(done.saturating_sub(1));
    }
}

#[cfg(test)]
mod tests;
