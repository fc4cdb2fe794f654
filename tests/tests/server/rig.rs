//! A lobby with a virtual clock, spoken to one message at a time.

use std::net::SocketAddr;
use std::time::{Duration, Instant, SystemTime};

use lobby_protocol::lobby::datagram;
use lobby_protocol::messages::{GameEntry, Message, RegisterMsg, RequestListMsg};
use lobby_protocol::{Form, Serializable};
use lobby_server::{Config, Lobby, Route};
pub use lobby_tests::peer::encode;

pub const HOST: &str = "127.0.0.1:7000";
pub const STRANGER: &str = "203.0.113.9:7000";

pub struct Rig {
    pub lobby: Lobby,
    pub now: Instant,
    pub wall: SystemTime,
    start: Instant,
    /// What the timers sent during [`Rig::run`], until its receiver asks.
    mail: Vec<Sent>,
}

/// A datagram from the lobby.
#[derive(Debug)]
pub struct Sent {
    pub to: SocketAddr,
    pub message: Message,
    pub form: Form,
    pub len: usize,
    pub at: Duration,
}

impl Sent {
    pub fn error(&self) -> &str {
        match &self.message {
            Message::ErrorMsg(error) => error.error_msg(),
            other => panic!("not an error: {other:?}"),
        }
    }

    pub fn entries(&self) -> Vec<GameEntry> {
        match &self.message {
            Message::GameListMsg(list) if list.is_complete() => list.game_entries().to_vec(),
            other => panic!("not a complete list: {other:?}"),
        }
    }
}

pub fn game(name: &str) -> RegisterMsg {
    RegisterMsg::new(1, 8, name, "ctf")
}

pub fn only(mut replies: Vec<Sent>) -> Sent {
    assert_eq!(replies.len(), 1, "{replies:?}");
    replies.remove(0)
}

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

impl Rig {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let (mut config, now) = (Config::default(), Instant::now());
        configure(&mut config);
        let wall = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        Self {
            lobby: Lobby::new(config, [7; 16], now).unwrap(),
            now,
            wall,
            start: now,
            mail: Vec::new(),
        }
    }

    pub fn send_bytes(&mut self, from: &str, bytes: &[u8]) -> Vec<Sent> {
        self.lobby.handle_datagram(self.now, Route::udp(from.parse().unwrap()), bytes);
        self.sent()
    }

    pub fn send(&mut self, from: &str, message: &impl Serializable, form: Form) -> Vec<Sent> {
        self.send_bytes(from, &encode(message, form))
    }

    /// Sends a message, and answers the challenge if one comes.
    pub fn send_proven(
        &mut self,
        from: &str,
        message: &impl Serializable,
        form: Form,
    ) -> Vec<Sent> {
        let replies = self.send(from, message, form);
        match &replies[..] {
            [ping @ Sent { message: Message::PingMsg(_), .. }] => self.answer(ping),
            _ => replies,
        }
    }

    pub fn answer(&mut self, sent: &Sent) -> Vec<Sent> {
        let Message::PingMsg(ping) = &sent.message else { panic!("not a ping: {sent:?}") };
        self.send(&sent.to.to_string(), &datagram::pong(ping), sent.form)
    }

    /// Lets time pass, and wakes the lobby whenever it asks.
    pub fn wait(&mut self, time: Duration) -> Vec<Sent> {
        let (end, mut sent) = (self.now + time, Vec::new());
        while let Some(deadline) = self.lobby.deadline().filter(|&deadline| deadline <= end) {
            self.skip(deadline.saturating_duration_since(self.now));
            self.lobby.handle_timeout(self.now, self.wall);
            sent.extend(self.sent());
        }
        self.skip(end - self.now);
        sent
    }

    /// As [`Rig::wait`], but keeps what is sent for [`Rig::mail_for`].
    pub fn run(&mut self, time: Duration) {
        let sent = self.wait(time);
        self.mail.extend(sent);
    }

    pub fn mail_for(&mut self, address: &str) -> Vec<Sent> {
        self.run(Duration::ZERO);
        self.mail.extract_if(.., |sent| sent.to.to_string() == address).collect()
    }

    /// Lets time pass without the lobby running.
    pub fn skip(&mut self, time: Duration) {
        self.now += time;
        self.wall += time;
    }

    pub fn list(&mut self) -> Vec<GameEntry> {
        only(self.send("127.0.0.1:9", &RequestListMsg::new(i16::MAX), Form::Full)).entries()
    }

    pub fn names(&mut self) -> Vec<String> {
        self.list().iter().map(|entry| entry.game_name().to_owned()).collect()
    }

    fn sent(&mut self) -> Vec<Sent> {
        let mut sent = Vec::new();
        while let Some((route, bytes)) = self.lobby.poll_transmit() {
            let (message, form) = datagram::decode(bytes).unwrap();
            let at = self.now - self.start;
            sent.push(Sent { to: route.remote(), message, form, len: bytes.len(), at });
        }
        sent
    }
}
