//! How a host that speaks base messages gets games onto the list, and loses them.

use std::time::SystemTime;

use lobby_protocol::lobby::rules::{self, SAFE_DATAGRAM_LEN};
use lobby_protocol::messages::{Listing, PongMsg, RegisterMsg};
use lobby_protocol::{Error, Form, Serializable};

use super::Lobby;
use super::ownership::Chore;
use super::session_hosting::derive_id;
use crate::Route;
use crate::admission::Sender;
use crate::liveness::{Duty, HostId};
use crate::refusal::Refusal;
use crate::registry::{ListingId, Owner, Slot};

/// Checks the fields that a registration carries, by applying it to a game that is in order.
pub(super) fn check_carried(update: &RegisterMsg) -> Result<(), Refusal> {
    let mut game = RegisterMsg::new(0, 0, "-", "");
    game.set_unique_id(update.unique_id());
    game.apply(update)?;
    Ok(rules::check_game(&game)?)
}

/// Puts an update into a listing. A host's repeat of what is listed marks nothing dirty.
pub(super) fn merge(listing: &mut Listing, update: &RegisterMsg) -> Result<(), Error> {
    if update.is_complete() {
        listing.set_game(update.clone());
        return Ok(());
    }
    listing.game_mut().apply(update)
}

impl Lobby {
    pub(super) fn register(
        &mut self,
        sender: &Sender,
        mut game: RegisterMsg,
        form: Form,
    ) -> Result<(), Refusal> {
        let host = self.hosts.find(&sender.route);
        let listed = host.and_then(|host| self.find_game(host, &game, form));
        let host = match (host, listed) {
            (Some(host), Some(slot)) => {
                if form == Form::Plain {
                    game.set_unique_id(self.registry[slot].key());
                }
                self.update_game(host, slot, &game)?;
                host
            }
            _ if !game.is_complete() => return Err(Refusal::UnknownGame(game.unique_id())),
            _ => self.add_game(sender, host, game, form)?,
        };
        (self.hosts[host].route, self.hosts[host].form) = (sender.route, form);
        Ok(())
    }

    /// The game that a registration updates or replaces.
    fn find_game(&self, host: HostId, game: &RegisterMsg, form: Form) -> Option<Slot> {
        let by_key = || self.registry.find_by_key(Owner::Host(host), game.unique_id());
        let by_name = || self.registry.find_by_name(host, game.game_name(), None);
        match form {
            Form::Plain => by_name(),
            _ if game.is_complete() => by_key().or_else(by_name),
            _ => by_key(),
        }
    }

    fn update_game(&mut self, host: HostId, slot: Slot, game: &RegisterMsg) -> Result<(), Refusal> {
        self.registry.update(slot, |listed| merge(&mut listed.listing, game))?;
        while game.is_complete()
            && let Some(twin) = self.registry.find_by_name(host, game.game_name(), Some(slot))
        {
            self.remove_game(twin);
        }
        Ok(())
    }

    fn add_game(
        &mut self,
        sender: &Sender,
        host: Option<HostId>,
        mut game: RegisterMsg,
        form: Form,
    ) -> Result<HostId, Refusal> {
        let source =
            host.map_or(self.config.source_of(&sender.route), |host| self.hosts[host].source());
        let id = self.base_listing_id(sender, &game, form);
        let copy = self.registry.find_by_id(&id);
        self.reserve_place(copy, source)?;
        let host = host.unwrap_or_else(|| {
            self.hosts.add(sender.route, form, source.is_some(), self.clock.now(), &self.config)
        });
        // A plain game's unique ID is only what decoding gave it, and the host may use that too.
        while self.registry.find_by_key(Owner::Host(host), game.unique_id()).is_some() {
            game.set_unique_id(self.admission.sign(game.unique_id()) as u32);
        }
        let (address, ping) = (sender.route.remote(), self.hosts[host].round_trip.listed);
        let listing = Listing::new(id, address, ping, game, Vec::new());
        self.registry.put(copy, Owner::Host(host), listing, false);
        Ok(host)
    }

    /// A base host has no secret. Where servers share the list, its game gets the ID that any of
    /// them would give it, so that it is listed once if the host moves.
    fn base_listing_id(&self, sender: &Sender, game: &RegisterMsg, form: Form) -> ListingId {
        let is_free = |id: &ListingId| {
            self.registry.find_by_id(id).is_none_or(|slot| !self.registry[slot].is_own())
        };
        let mut address = sender.route.remote();
        // Each machine has a loopback of its own.
        if let Some(machine) = self.config.public_address.filter(|_| address.ip().is_loopback()) {
            address.set_ip(machine);
        }
        let shared = self.registry.is_shared.then(|| match form {
            Form::Plain => format!("{address} name {}", game.game_name()),
            _ => format!("{address} key {}", game.unique_id()),
        });
        let own = u128::from(self.identity) << 64 | u128::from(self.registry.last_number());
        shared
            .map(|text| derive_id(&[0; 16], text.as_bytes()))
            .filter(is_free)
            .unwrap_or(own.to_be_bytes())
    }

    pub(super) fn renew_host(&mut self, route: &Route, pong: &PongMsg) -> Option<()> {
        let host = self.hosts.find(route)?;
        let sample = self.hosts[host].accept(pong, self.clock.now(), &self.config)?;
        if !self.clock.stalled_within(sample) {
            self.record_round_trip(Owner::Host(host), sample);
        }
        Some(())
    }

    pub(super) fn evict_host(&mut self, id: HostId) {
        if self.hosts.give_up(id) {
            self.chores.push_back(Chore::Evict(Owner::Host(id)));
        }
    }

    /// Takes one small step for the host whose timer is due. False if none is.
    pub(super) fn serve_host_timer(&mut self, wall: SystemTime) -> bool {
        let Some((id, duty)) = self.hosts.poll(self.clock.now(), wall, &self.config) else {
            return false;
        };
        match duty {
            Duty::Ping(ping) => {
                let host = &self.hosts[id];
                self.outbox.push(host.route, &ping, host.form, SAFE_DATAGRAM_LEN);
            }
            Duty::Evict => self.evict_host(id),
            Duty::Nothing => {}
        }
        true
    }
}
