//! What the operator can do to a running lobby.

use lobby_protocol::Form;
use lobby_protocol::lobby::channel::signal;
use lobby_protocol::lobby::rules::SAFE_DATAGRAM_LEN;
use lobby_protocol::messages::EnvelopeKind;

use super::Lobby;
use crate::Config;

impl Lobby {
    /// `new` must be [prepared](Config::prepared).
    pub(crate) fn reconfigure(&mut self, mut new: Config) {
        if new.keep_sockets_of(&self.config) {
            tracing::warn!("the addresses to listen on or connect to change only with a restart");
        }
        let bans_changed = new.ban != self.config.ban;
        self.config = new;
        if bans_changed {
            self.remove_banned();
        }
        tracing::info!("the settings are reloaded");
    }

    /// Tells every session that it has ended, so that its client looks for another server at once.
    pub(crate) fn say_goodbye(&mut self) {
        for (_, session) in self.sessions.iter() {
            let reset = signal(EnvelopeKind::Reset, session.token, 0);
            self.outbox.push(session.route, &reset, Form::Full, SAFE_DATAGRAM_LEN);
        }
    }

    fn remove_banned(&mut self) {
        let hosts = self.hosts.iter().filter(|(_, host)| self.config.bans(&host.route));
        for id in Vec::from_iter(hosts.map(|(id, _)| id)) {
            self.evict_host(id);
        }
        let sessions = self.sessions.iter().filter(|(_, session)| self.config.bans(&session.route));
        for id in Vec::from_iter(sessions.map(|(id, _)| id)) {
            self.close_session(id);
        }
    }
}
