//! A client's own games, and which of them the server must hear about next.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::time::{Duration, Instant};

use lobby_protocol::lobby::rules::check_game;
use lobby_protocol::messages::RegisterMsg;
use lobby_protocol::{Form, Serializable};

use crate::link::Link;
use crate::{Error, HostId, Offer};

/// How often each game is sent whole, which mends whatever the network did to its deltas.
const REFRESH: Duration = Duration::from_secs(5);

/// Challenges can come in a run, and one repeat serves them all.
const REPEAT_GAP: Duration = Duration::from_secs(1);

#[derive(Debug)]
struct Hosted {
    message: RegisterMsg,
    in_rota: bool,
}

#[derive(Debug)]
pub(crate) struct Hosting {
    form: Form,
    games: BTreeMap<HostId, Hosted>,
    names: HashSet<String>,
    /// The games with dirty fields, each once.
    changed: VecDeque<HostId>,
    /// When each game is next sent whole, soonest first.
    rota: VecDeque<(Instant, HostId)>,
    /// The games whose latest message was a delta.
    patched: BTreeSet<HostId>,
    repeated_at: Option<Instant>,
}

impl Hosting {
    pub(super) fn new(form: Form) -> Self {
        let (games, names, changed, rota, patched) = Default::default();
        Self { form, games, names, changed, rota, patched, repeated_at: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.games.is_empty()
    }

    pub(crate) fn add(&mut self, id: HostId, offer: &Offer) -> Result<(), Error> {
        let message = checked(offer)?;
        self.claim(&offer.name)?;
        self.games.insert(id, Hosted { message, in_rota: false });
        self.changed.push_back(id);
        Ok(())
    }

    pub(crate) fn offer(&self, id: HostId) -> Result<Offer, Error> {
        let message = &self.games.get(&id).ok_or(Error::NotHosted)?.message;
        Ok(Offer {
            name: message.game_name().to_owned(),
            game_type: message.game_type().to_owned(),
            players: message.num_players().cast_unsigned(),
            max_players: message.max_players().cast_unsigned(),
        })
    }

    pub(crate) fn update(&mut self, id: HostId, offer: &Offer) -> Result<(), Error> {
        let (old_name, new) = (self.offer(id)?.name, checked(offer)?);
        if old_name != offer.name {
            if self.form == Form::Plain {
                let reason = "the plain form knows a game by its name, so it cannot be renamed";
                return Err(Error::BadOffer(reason.to_owned()));
            }
            self.claim(&offer.name)?;
            self.names.remove(&old_name);
        }
        self.edit(id, |message| {
            message.set_num_players(new.num_players());
            message.set_max_players(new.max_players());
            message.set_game_name(new.game_name());
            message.set_game_type(new.game_type());
        });
        Ok(())
    }

    /// At the server, two games of one name and host would keep replacing each other.
    fn claim(&mut self, name: &str) -> Result<(), Error> {
        if self.names.insert(name.to_owned()) {
            return Ok(());
        }
        Err(Error::BadOffer(format!("this client already hosts a game named `{name}`")))
    }

    fn edit(&mut self, id: HostId, change: impl FnOnce(&mut RegisterMsg)) {
        let Some(Hosted { message, .. }) = self.games.get_mut(&id) else { return };
        let queued = message.is_dirty();
        change(message);
        if !queued && message.is_dirty() {
            self.changed.push_back(id);
        }
    }

    /// Sends every game whole, ahead of its turn.
    pub(super) fn repeat_all(&mut self, now: Instant) {
        if self.repeated_at.is_none_or(|at| at + REPEAT_GAP <= now) {
            self.repeated_at = Some(now);
            for id in Vec::from_iter(self.games.keys().copied()) {
                self.edit(id, RegisterMsg::mark_dirty);
            }
        }
    }

    /// Sends whole each game that last went as a delta, and tells whether there was one.
    pub(super) fn repeat_patched(&mut self) -> bool {
        let patched = std::mem::take(&mut self.patched);
        for &id in &patched {
            self.edit(id, RegisterMsg::mark_dirty);
        }
        !patched.is_empty()
    }

    pub(super) fn deadline(&self, now: Instant) -> Option<Instant> {
        if self.changed.is_empty() { self.rota.front().map(|&(due, _)| due) } else { Some(now) }
    }

    /// Sends the oldest change or, if there is none, the game whose turn is next.
    pub(super) fn send_next(&mut self, now: Instant, link: &mut Link) {
        let Some(id) = self.changed.pop_front().or_else(|| self.take_turn()) else { return };
        let Some(game) = self.games.get_mut(&id) else { return };
        link.send(&game.message, self.form);
        if self.form == Form::Plain || game.message.is_complete() {
            self.patched.remove(&id);
        } else {
            self.patched.insert(id);
        }
        game.message.clear_dirty();
        if !std::mem::replace(&mut game.in_rota, true) {
            self.rota.push_back((now + REFRESH, id));
        }
    }

    fn take_turn(&mut self) -> Option<HostId> {
        let (_, id) = self.rota.pop_front()?;
        let game = self.games.get_mut(&id)?;
        game.in_rota = false;
        game.message.mark_dirty();
        Some(id)
    }
}

fn checked(offer: &Offer) -> Result<RegisterMsg, Error> {
    let count = |what: &str, count: u16| {
        let too_many = |_| Error::BadOffer(format!("{what} is {count}, but at most 32767 fit"));
        i16::try_from(count).map_err(too_many)
    };
    let message = RegisterMsg::new(
        count("the player count", offer.players)?,
        count("the number of places", offer.max_players)?,
        offer.name.as_str(),
        offer.game_type.as_str(),
    );
    check_game(&message).map_err(|invalid| Error::BadOffer(invalid.to_string()))?;
    Ok(message)
}
