//! Answers a base request for the list.

use std::time::Duration;

use lobby_protocol::messages::{GameEntry, GameListMsg, RequestListMsg};
use lobby_protocol::{Form, Serializable};

use super::Lobby;
use crate::admission::Sender;
use crate::liveness::timestamp;
use crate::outbox::size_of_object;

impl Lobby {
    pub(super) fn send_list(&mut self, sender: &Sender, request: &RequestListMsg, form: Form) {
        if !self.may_reply(sender) {
            return;
        }
        let limit = if request.is_dirty() { request.max_list() as usize } else { usize::MAX };
        let mut list = GameListMsg::default();
        let mut size = size_of_object(&list, form, &mut self.scratch);
        for (_, game) in self.registry.after(0).take(limit) {
            let info = game.listing.game();
            let mut entry = GameEntry::new(
                info.num_players(),
                info.max_players(),
                info.game_name(),
                info.game_type(),
                timestamp(Duration::from_micros(self.origin(game.owner).round_trip.latest.into())),
            );
            entry.set_unique_id(game.listing.unique_id());
            size = size.saturating_add(size_of_object(&entry, form, &mut self.scratch));
            if size > sender.reply_room() {
                break;
            }
            list.game_entries_mut().push(entry);
        }
        self.reply(sender, &list, form);
    }
}
