//! Counts of what the server did, and above all of what it did not do.

macro_rules! reasons {
    ($($name:ident $label:literal,)*) => {
        /// Why a packet was dropped or refused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Reason {
            $($name,)*
        }

        const LABELS: &[&str] = &[$($label),*];
    };
}

reasons! {
    Malformed "malformed",
    Unexpected "unexpected_type",
    Invalid "invalid_value",
    UnknownGame "unknown_game",
    LobbyFull "lobby_full",
    AddressFull "address_limit",
    PeerError "peer_error",
    ForeignChallenge "foreign_challenge",
    StrayPong "stray_pong",
    HoldFull "too_many_held",
    ReplyRate "reply_rate",
    ErrorRate "error_rate",
    Unsendable "unsendable_reply",
    SessionLimit "session_limit",
    UnknownSession "unknown_session",
    SessionExpired "session_expired",
    RequestRate "request_rate",
    Chat "chat_refused",
    ConnectionLimit "connection_limit",
    ConnectionLost "connection_lost",
    SlowReader "slow_reader",
    Dribbling "slow_message",
    Idle "idle_connection",
    AcceptFailed "accept_failed",
    SendFailed "send_failed",
    ReceiveFailed "receive_failed",
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stats {
    dropped: [u64; LABELS.len()],
}

impl Default for Stats {
    fn default() -> Self {
        Self { dropped: [0; _] }
    }
}

impl Stats {
    pub(crate) fn count(&mut self, reason: Reason) {
        self.dropped[reason as usize] += 1;
    }

    /// Each reason's label and count.
    pub(crate) fn dropped(&self) -> impl Iterator<Item = (&'static str, u64)> {
        LABELS.iter().copied().zip(self.dropped)
    }
}
