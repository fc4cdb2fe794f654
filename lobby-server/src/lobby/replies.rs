//! The one way by which an answer leaves, so that none escapes the limits on its receiver.

use lobby_protocol::messages::ErrorMsg;
use lobby_protocol::{Form, Serializable};

use super::Lobby;
use crate::admission::Sender;
use crate::outbox::size_of_object;
use crate::refusal::Refusal;
use crate::stats::Reason;

impl Lobby {
    /// Charges the sender for one reply. Ask before doing the work for it.
    pub(super) fn may_reply(&mut self, sender: &Sender) -> bool {
        let rate = self.config.replies_per_second;
        let allowed = self.admission.allow_reply(sender, rate, self.clock.now());
        if !allowed {
            self.stats.count(Reason::ReplyRate);
        }
        allowed
    }

    pub(super) fn reply(&mut self, sender: &Sender, message: &impl Serializable, form: Form) {
        if !self.outbox.push(sender.route, message, form, sender.reply_room()) {
            self.stats.count(Reason::Unsendable);
        }
    }

    /// Tells the sender why, in as many words as it has room for.
    pub(super) fn refuse(&mut self, sender: &Sender, refusal: &Refusal, form: Form) {
        self.stats.count(refusal.reason());
        if !self.admission.allow_error(sender, self.clock.now()) {
            return self.stats.count(Reason::ErrorRate);
        }
        if self.may_reply(sender) {
            let overhead = size_of_object(&ErrorMsg::default(), form, &mut self.scratch);
            let text = refusal.to_string();
            let end = text.floor_char_boundary(sender.reply_room().saturating_sub(overhead));
            self.reply(sender, &ErrorMsg::new(&text[..end]), form);
        }
    }
}
