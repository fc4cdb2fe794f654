//! The client's side of a session at its barest, so that a test can break any rule.

use std::time::Duration;

use lobby_protocol::lobby::channel::{Channel, Frame, signal};
use lobby_protocol::messages::{
    Envelope, EnvelopeKind, Filter, HostMsg, Listing, Message, Property, QueryMsg, RegisterMsg,
};
use lobby_protocol::{Form, Serializable};

use crate::rig::{Rig, Sent, only};

pub struct Caller {
    pub address: String,
    pub token: u64,
    pub proof: u64,
    pub channel: Channel,
}

pub fn envelope(sent: &Sent) -> &Envelope {
    match &sent.message {
        Message::Envelope(envelope) => envelope,
        other => panic!("not an envelope: {other:?}"),
    }
}

pub fn offer(secret: u8, game: &RegisterMsg, properties: &[(&str, &str)]) -> HostMsg {
    let properties = properties.iter().map(|(key, value)| Property::new(key, value)).collect();
    HostMsg::new([secret; 16], 27015, game.clone(), properties)
}

#[track_caller]
pub fn refusal(messages: &[Message]) -> &str {
    match messages {
        [Message::RefusedMsg(refused)] => refused.reason(),
        other => panic!("not a refusal: {other:?}"),
    }
}

impl Caller {
    /// Gets a token. The session exists once the caller has said something.
    pub fn open(rig: &mut Rig, address: &str) -> Self {
        let reply = only(rig.send(address, &signal(EnvelopeKind::Hello, 0, 42), Form::Full));
        let offer = envelope(&reply);
        assert_eq!((offer.kind(), offer.proof()), (EnvelopeKind::Offer, 42));
        let (token, channel) = (offer.token(), Channel::default());
        Self { address: address.to_owned(), token, proof: 42, channel }
    }

    /// Sends a message as a delta, and returns all that has come since the last call.
    pub fn say(&mut self, rig: &mut Rig, message: &impl Serializable) -> Vec<Message> {
        self.channel.send_frame(&Frame::new(message, Form::Delta));
        self.settle(rig)
    }

    /// Exchanges envelopes until neither side has any. No time passes.
    pub fn settle(&mut self, rig: &mut Rig) -> Vec<Message> {
        let mut messages = Vec::new();
        loop {
            let mut is_quiet = true;
            while let Some(out) = self.next_envelope() {
                assert!(rig.send(&self.address, &out, Form::Full).is_empty(), "not accepted");
                is_quiet = false;
            }
            for sent in rig.mail_for(&self.address) {
                assert!(sent.len <= 1200);
                self.channel.handle_envelope(Duration::ZERO, envelope(&sent));
                messages
                    .extend(std::iter::from_fn(|| self.channel.poll_message()).map(Result::unwrap));
                is_quiet = false;
            }
            if is_quiet {
                messages.retain(|message| !matches!(message, Message::PingMsg(_)));
                return messages;
            }
        }
    }

    pub fn next_envelope(&mut self) -> Option<Envelope> {
        self.channel.poll_envelope(Duration::ZERO, self.token, self.proof)
    }

    pub fn list(&mut self, rig: &mut Rig, filter: Filter) -> Vec<Listing> {
        let pages = self.say(rig, &QueryMsg::new(1, filter, 0, u32::MAX));
        let games = pages.into_iter().flat_map(|message| match message {
            Message::PageMsg(page) => page.games().to_vec(),
            other => panic!("not a page: {other:?}"),
        });
        games.collect()
    }
}
