//! How a session lists games and changes them.

use lobby_protocol::Serializable;
use lobby_protocol::lobby::rules::{self, Invalid, MAX_PROPERTIES};
use lobby_protocol::messages::{
    HostMsg, HostedMsg, Listing, Property, RegisterMsg, SetPropertyMsg,
};
use siphasher::sip128::SipHasher24;

use super::Lobby;
use super::base_hosting::{check_carried, merge};
use super::ownership::Origin;
use crate::refusal::Refusal;
use crate::registry::{Owner, Slot};
use crate::sessions::SessionId;

/// An ID that anybody may see, and only the holder of `secret` can claim.
pub(super) fn derive_id(secret: &[u8; 16], purpose: &[u8]) -> [u8; 16] {
    SipHasher24::new_with_key(secret).hash(purpose).as_bytes()
}

impl Lobby {
    pub(super) fn host(&mut self, session: SessionId, message: &HostMsg) -> Result<(), Refusal> {
        rules::check_game(message.game())?;
        rules::check_properties(message.properties())?;
        let (owner, key) = (Owner::Session(session), message.game().unique_id());
        let id = derive_id(message.secret(), b"listing");
        let listed = self.registry.find_by_id(&id);
        if self.registry.find_by_key(owner, key).is_some_and(|slot| Some(slot) != listed) {
            return Err(Refusal::KeyInUse(key));
        }
        let Origin { mut address, round_trip, source } = self.origin(owner);
        let declared_port = message.port() != 0;
        if declared_port {
            address.set_port(message.port());
        }
        let (game, properties) = (message.game().clone(), message.properties().to_vec());
        let listing = Listing::new(id, address, round_trip.listed, game, properties);
        self.reserve_place(listed, source)?;
        self.registry.put(listed, owner, listing, declared_port);
        self.sessions[session].channel.send(&HostedMsg::new(key, id, address));
        Ok(())
    }

    pub(super) fn change_game(
        &mut self,
        session: SessionId,
        update: RegisterMsg,
    ) -> Result<(), Refusal> {
        check_carried(&update)?;
        let slot = self.game_of(session, update.unique_id())?;
        Ok(self.registry.update(slot, |game| merge(&mut game.listing, &update))?)
    }

    pub(super) fn set_property(
        &mut self,
        session: SessionId,
        message: &SetPropertyMsg,
    ) -> Result<(), Refusal> {
        rules::check_property(message.key(), message.value().unwrap_or_default())?;
        let slot = self.game_of(session, message.game())?;
        self.registry.update(slot, |game| {
            let mut properties = game.listing.properties_mut();
            let index = properties.iter().position(|property| property.key() == message.key());
            match (index, message.value()) {
                (Some(index), Some(value)) => {
                    properties
                        .get_mut(index)
                        .iter_mut()
                        .for_each(|property| property.set_value(value));
                }
                (Some(index), None) => drop(properties.swap_remove(index)),
                (None, Some(_)) if properties.len() >= MAX_PROPERTIES => {
                    Err(Invalid::TooManyProperties)?
                }
                (None, Some(value)) => properties.push(Property::new(message.key(), value)),
                (None, None) => {}
            }
            Ok(())
        })
    }

    /// A game that is not listed needs no removing, and is no error.
    pub(super) fn unhost(&mut self, session: SessionId, key: u32) {
        if let Ok(slot) = self.game_of(session, key) {
            self.remove_game(slot);
        }
    }

    fn game_of(&self, session: SessionId, key: u32) -> Result<Slot, Refusal> {
        self.registry.find_by_key(Owner::Session(session), key).ok_or(Refusal::UnknownGame(key))
    }
}
