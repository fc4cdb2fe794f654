//! The messages for prost, which has no 16-bit integer and so needs types of its own.

use crate::model;

#[derive(Clone, PartialEq, prost::Message)]
pub struct Ping {
    #[prost(sfixed64, tag = 1)]
    seconds: i64,
    #[prost(sfixed32, tag = 2)]
    microseconds: i32,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Register {
    #[prost(int32, tag = 1)]
    pub num_players: i32,
    #[prost(int32, tag = 2)]
    max_players: i32,
    #[prost(string, tag = 3)]
    game_name: String,
    #[prost(string, tag = 4)]
    game_type: String,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Entry {
    #[prost(int32, tag = 1)]
    num_players: i32,
    #[prost(int32, tag = 2)]
    max_players: i32,
    #[prost(string, tag = 3)]
    game_name: String,
    #[prost(string, tag = 4)]
    game_type: String,
    #[prost(message, required, tag = 5)]
    ping_result: Ping,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct List {
    #[prost(message, repeated, tag = 1)]
    entries: Vec<Entry>,
}

impl From<&model::Ping> for Ping {
    fn from(ping: &model::Ping) -> Self {
        Self { seconds: ping.seconds, microseconds: ping.microseconds }
    }
}

impl From<&model::Register> for Register {
    fn from(game: &model::Register) -> Self {
        Self {
            num_players: game.num_players.into(),
            max_players: game.max_players.into(),
            game_name: game.game_name.clone(),
            game_type: game.game_type.clone(),
        }
    }
}

impl From<&model::Entry> for Entry {
    fn from(game: &model::Entry) -> Self {
        Self {
            num_players: game.num_players.into(),
            max_players: game.max_players.into(),
            game_name: game.game_name.clone(),
            game_type: game.game_type.clone(),
            ping_result: Ping::from(&game.ping_result),
        }
    }
}

impl From<&model::List> for List {
    fn from(list: &model::List) -> Self {
        Self { entries: model::convert(&list.entries) }
    }
}
