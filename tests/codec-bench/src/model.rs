//! The messages as the peers hold them, and the same values as generated types.

use arrayvec::{ArrayString, CapacityError};
use lobby_protocol::messages::{GameEntry, GameListMsg, PingMsg, RegisterMsg};

macro_rules! derive_for_peers {
    ($($item:item)*) => {$(
        #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[derive(bincode::Encode, bincode::Decode, bitcode::Encode, bitcode::Decode)]
        #[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
        #[derive(speedy::Readable, speedy::Writable, wincode::SchemaRead, wincode::SchemaWrite)]
        $item
    )*};
}

derive_for_peers! {
    pub struct Ping {
        pub seconds: i64,
        pub microseconds: i32,
    }

    pub struct Register {
        pub num_players: i16,
        pub max_players: i16,
        pub game_name: String,
        pub game_type: String,
    }

    pub struct Entry {
        pub num_players: i16,
        pub max_players: i16,
        pub game_name: String,
        pub game_type: String,
        pub ping_result: Ping,
    }

    pub struct List {
        pub entries: Vec<Entry>,
    }
}

/// An [`Entry`] whose strings need no allocation, and cannot be longer than the usual workload's.
#[derive(Clone, PartialEq, bitcode::Encode, bitcode::Decode)]
pub struct InlineEntry {
    num_players: i16,
    max_players: i16,
    game_name: ArrayString<32>,
    game_type: ArrayString<32>,
    ping_result: Ping,
}

impl TryFrom<&Entry> for InlineEntry {
    type Error = CapacityError;

    fn try_from(entry: &Entry) -> Result<Self, CapacityError> {
        Ok(Self {
            num_players: entry.num_players,
            max_players: entry.max_players,
            game_name: entry.game_name.parse()?,
            game_type: entry.game_type.parse()?,
            ping_result: entry.ping_result.clone(),
        })
    }
}

impl From<&Ping> for PingMsg {
    fn from(ping: &Ping) -> Self {
        Self::new(ping.seconds, ping.microseconds)
    }
}

impl From<&Register> for RegisterMsg {
    fn from(game: &Register) -> Self {
        Self::new(game.num_players, game.max_players, &game.game_name, &game.game_type)
    }
}

impl From<&Entry> for GameEntry {
    fn from(game: &Entry) -> Self {
        let ping = PingMsg::from(&game.ping_result);
        Self::new(game.num_players, game.max_players, &game.game_name, &game.game_type, ping)
    }
}

impl From<&List> for GameListMsg {
    fn from(list: &List) -> Self {
        Self::new(convert(&list.entries))
    }
}

/// The same values as another type.
pub fn convert<'a, T, U: From<&'a T>>(values: &'a [T]) -> Vec<U> {
    values.iter().map(U::from).collect()
}
