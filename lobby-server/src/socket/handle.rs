//! How other threads reach the lobby: they queue short jobs, which its own thread runs.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};

use mio::Waker;

use crate::{Config, Error, Lobby};

/// With so many jobs waiting, whoever brings another waits too.
const QUEUE: usize = 16;

pub(super) type Job = Box<dyn FnOnce(&mut Lobby) + Send>;

/// Controls a running [`Server`](super::Server) from another thread.
#[derive(Clone, Debug)]
pub struct Handle(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    waker: Waker,
    stop: AtomicBool,
    jobs: SyncSender<Job>,
}

impl Handle {
    pub(super) fn new(waker: Waker) -> (Self, Receiver<Job>) {
        let (jobs, receiver) = mpsc::sync_channel(QUEUE);
        (Self(Arc::new(Shared { waker, stop: AtomicBool::new(false), jobs })), receiver)
    }

    /// Makes [`Server::run`](super::Server::run) tell the sessions and return.
    pub fn stop(&self) {
        self.0.stop.store(true, Ordering::Release);
        self.wake();
    }

    /// Puts new settings in force, except those that name sockets. Games, sessions and connections
    /// beyond a lowered limit stay, and those of a banned network go.
    ///
    /// # Errors
    ///
    /// If the settings make no sense, or the server has stopped. Nothing has changed then.
    pub fn reload(&self, config: Config) -> Result<(), Error> {
        config.check()?;
        let config = config.prepared();
        let queued = self.submit(|lobby| lobby.reconfigure(config));
        queued.map_err(Error::System)
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.0.stop.load(Ordering::Acquire)
    }

    /// Queues a job, which must take well under a millisecond. It waits while the queue is full.
    pub(crate) fn submit(&self, job: impl FnOnce(&mut Lobby) + Send + 'static) -> io::Result<()> {
        self.0.jobs.send(Box::new(job)).map_err(|_| io::Error::other("the server has stopped"))?;
        self.wake();
        Ok(())
    }

    fn wake(&self) {
        if let Err(error) = self.0.waker.wake() {
            tracing::warn!("cannot wake the server: {error}");
        }
    }
}
