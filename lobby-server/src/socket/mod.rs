//! The server as a program runs it. This module and those below it own the sockets and the clock.

#[cfg(target_os = "linux")]
mod batched;
mod connection;
mod event_loop;
mod handle;
mod journal;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
#[cfg(feature = "redis")]
mod redis;
mod tcp;
mod udp;

use std::net::SocketAddr;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use mio::{Interest, Poll, Token, Waker};

#[cfg(target_os = "linux")]
use self::batched::Batched as Native;
use self::event_loop::EventLoop;
pub use self::handle::Handle;
use self::handle::Job;
#[cfg(not(target_os = "linux"))]
use self::portable::Portable as Native;
use self::tcp::Listener;
use self::udp::{Calls, Endpoint};
use crate::{Config, Error, Lobby, http};

const WAKER: Token = Token(usize::MAX);

/// A lobby with its sockets.
pub struct Server {
    lobby: Lobby,
    poll: Poll,
    endpoints: Vec<Endpoint>,
    listener: Option<Listener>,
    http: Option<http::Endpoint>,
    handle: Handle,
    jobs: Receiver<Job>,
    #[cfg(feature = "redis")]
    log: Option<redis::Log>,
}

impl Server {
    /// Checks the settings and opens the sockets. Datagrams wait there until [`run`](Self::run).
    pub fn bind(config: Config) -> Result<Self, Error> {
        let poll = Poll::new().map_err(Error::System)?;
        let waker = Waker::new(poll.registry(), WAKER).map_err(Error::System)?;
        let mut endpoints = udp::bind_all(&config.bind)?;
        for endpoint in &mut endpoints {
            let token = Token(endpoint.index.into());
            let registered =
                poll.registry().register(&mut endpoint.socket, token, Interest::READABLE);
            registered.map_err(Error::System)?;
        }
        let listener = config.tcp.map(|address| {
            Listener::bind(address, poll.registry()).map_err(|cause| Error::Bind {
                scheme: "tcp",
                address,
                cause,
            })
        });
        let listener = listener.transpose()?;
        let http = config.http.map(|address| {
            let endpoint = tcp::listen(address).and_then(http::Endpoint::new);
            endpoint.map_err(|cause| Error::Bind { scheme: "http", address, cause })
        });
        let http = http.transpose()?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| Error::System(std::io::Error::other(error.to_string())))?;
        let (handle, jobs) = Handle::new(waker);
        Ok(Self {
            #[cfg(feature = "redis")]
            log: config.redis.as_ref().map(|url| redis::Log::new(url, &config)).transpose()?,
            lobby: Lobby::new(config, secret, Instant::now())?,
            poll,
            endpoints,
            listener,
            http,
            handle,
            jobs,
        })
    }

    /// Where it listens for UDP, with the ports that the system chose for port 0.
    pub fn udp_addresses(&self) -> Vec<SocketAddr> {
        self.endpoints.iter().map(|endpoint| endpoint.address).collect()
    }

    /// Where it listens for TCP, if it does.
    pub fn tcp_address(&self) -> Option<SocketAddr> {
        self.listener.as_ref().map(|listener| listener.address)
    }

    /// Where it listens for HTTP, if it does.
    pub fn http_address(&self) -> Option<SocketAddr> {
        self.http.as_ref().map(|endpoint| endpoint.address)
    }

    /// A way to stop it, or to change its settings.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Serves until it is stopped. A failed send or receive is counted and logged, and ends nothing.
    pub fn run(self) -> Result<(), Error> {
        self.run_with::<Native>()
    }

    fn run_with<C: Calls>(mut self) -> Result<(), Error> {
        let handle = self.handle();
        // Declared before the loop, so that it is dropped after the loop's queue.
        let http = self.http.take().map(|endpoint| endpoint.start(self.handle()));
        let _http = http.transpose().map_err(Error::System)?;
        #[cfg(feature = "redis")]
        if let Some(log) = self.log.take() {
            self.lobby.share(log.start(self.handle()).map_err(Error::System)?);
        }
        let mut event_loop = EventLoop::<C>::new(self);
        while !handle.is_stopping() {
            event_loop.turn().map_err(Error::System)?;
        }
        event_loop.finish();
        Ok(())
    }
}

#[cfg(test)]
mod tests;
