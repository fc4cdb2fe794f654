//! Answers a base request for the list.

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
        for game in self.registry.iter().take(limit) {
            let mut entry = GameEntry::new(
                game.info.num_players(),
                game.info.max_players(),
                game.info.game_name(),
                game.info.game_type(),
                timestamp(self.hosts[game.owner].round_trip()),
            );
            entry.set_unique_id(game.number as u32);
            size = size.saturating_add(size_of_object(&entry, form, &mut self.scratch));
            if size > sender.reply_room() {
                break;
            }
            list.game_entries_mut().push(entry);
        }
        self.reply(sender, &list, form);
    }
}
