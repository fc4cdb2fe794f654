//! The server as the commands see it: its name, and what its silence and its errors mean.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use lobby_client::{Client, Connection, Event, Options};

use crate::terminal;

/// A complaint comes back with every refresh of every game, so a host shows few of them.
const WARNING_GAP: Duration = Duration::from_secs(30);

pub(crate) struct Remote {
    pub(crate) name: String,
    pub(crate) connection: Connection,
    ever_found: bool,
    warned_at: Option<Instant>,
}

impl Remote {
    pub(crate) fn open(name: String, options: Options, tcp: bool) -> Result<Self> {
        let client = Client::new(lobby_client::resolve(&name)?, options, Instant::now())?;
        let connection = if tcp { Connection::open_tcp(client) } else { Connection::open(client) }?;
        Ok(Self { name, connection, ever_found: false, warned_at: None })
    }

    pub(crate) fn client(&mut self) -> &mut Client {
        self.connection.client()
    }

    /// Waits for the event that `pick` takes as the answer to the one open request.
    pub(crate) fn answer<T>(&mut self, pick: impl Fn(Event) -> Option<T>) -> Result<T> {
        let mut failure = self.no_answer();
        loop {
            match self.connection.wait(None)? {
                Some(Event::TimedOut { .. }) => return Err(failure),
                Some(Event::Refused { reason, .. }) => bail!(self.refused(&reason)),
                Some(Event::Unreadable { cause, .. }) => failure = anyhow!(self.unreadable(&cause)),
                event => {
                    if let Some(answer) = event.and_then(&pick) {
                        return Ok(answer);
                    }
                }
            }
        }
    }

    /// Keeps `what` listed until the next event, wake or `timeout`. A server that was never there
    /// is an error, and one that goes away is waited for.
    pub(crate) fn serve(&mut self, what: &str, timeout: Option<Duration>) -> Result<()> {
        match self.connection.wait(timeout)? {
            Some(Event::ServerFound { address, .. }) => {
                self.ever_found = true;
                terminal::status(format_args!("hosting {what} on {address}"));
            }
            Some(Event::ServerSilent) if !self.ever_found => return Err(self.no_answer()),
            Some(Event::ServerSilent) => {
                terminal::note(format_args!("warning: {} has gone silent; waiting", self.name));
            }
            Some(Event::Refused { reason, .. }) => self.warn(&self.refused(&reason)),
            Some(Event::Unreadable { cause, .. }) => self.warn(&self.unreadable(&cause)),
            _ => {}
        }
        Ok(())
    }

    fn warn(&mut self, warning: &str) {
        if self.warned_at.is_none_or(|at| at.elapsed() >= WARNING_GAP) {
            self.warned_at = Some(Instant::now());
            terminal::note(format_args!("warning: {warning}"));
        }
    }

    fn no_answer(&self) -> anyhow::Error {
        anyhow!("no answer from {}; is a lobby server running there?", self.name)
    }

    fn refused(&self, reason: &str) -> String {
        format!("{} refused: {reason}", self.name)
    }

    fn unreadable(&self, cause: &str) -> String {
        format!("cannot read what {} sent: {cause}", self.name)
    }
}
