//! The plain form of each base message, described to binrw.

use binrw::binrw;
use lobby_protocol::messages::{
    ErrorMsg, GameEntry, GameListMsg, PingMsg, PongMsg, RegisterMsg, RequestListMsg,
};

use crate::model::convert;

#[binrw]
#[brw(big, magic = 1u16)]
#[derive(Clone, PartialEq)]
pub struct Ping(i64, i32);

#[binrw]
#[brw(big, magic = 2u16)]
#[derive(Clone, PartialEq)]
pub struct Pong(i64, i32);

#[binrw]
#[brw(big, magic = 3u16)]
#[derive(Clone, PartialEq)]
pub struct Register(i16, i16, Text, Text);

#[binrw]
#[brw(big, magic = 4u16)]
#[derive(Clone, PartialEq)]
pub struct RequestList(i16);

#[binrw]
#[brw(big, magic = 5u16)]
#[derive(Clone, PartialEq)]
struct Entry(i16, i16, Text, Text, Ping);

#[binrw]
#[brw(big, magic = 6u16)]
#[derive(Clone, PartialEq)]
pub struct List {
    #[brw(magic = 8u16)]
    #[bw(try_calc = u16::try_from(entries.len()))]
    count: u16,
    #[br(count = count)]
    entries: Vec<Entry>,
}

#[binrw]
#[brw(big, magic = 7u16)]
#[derive(Clone, PartialEq)]
pub struct Error(Text);

#[binrw]
#[brw(big, magic = 9u16)]
#[derive(Clone, PartialEq)]
struct Text {
    #[bw(try_calc = u16::try_from(text.len()))]
    len: u16,
    #[br(count = len, try_map = String::from_utf8)]
    #[bw(write_with = write_text)]
    text: String,
}

/// binrw would write a slice a byte at a time.
#[binrw::writer(writer)]
fn write_text(text: &impl AsRef<[u8]>) -> binrw::BinResult<()> {
    Ok(writer.write_all(text.as_ref())?)
}

fn text(text: &str) -> Text {
    Text { text: text.to_owned() }
}

impl From<&PingMsg> for Ping {
    fn from(ping: &PingMsg) -> Self {
        Self(ping.seconds(), ping.microseconds())
    }
}

impl From<&PongMsg> for Pong {
    fn from(pong: &PongMsg) -> Self {
        Self(pong.seconds(), pong.microseconds())
    }
}

impl From<&RegisterMsg> for Register {
    fn from(game: &RegisterMsg) -> Self {
        Self(game.num_players(), game.max_players(), text(game.game_name()), text(game.game_type()))
    }
}

impl From<&RequestListMsg> for RequestList {
    fn from(request: &RequestListMsg) -> Self {
        Self(request.max_list())
    }
}

impl From<&GameEntry> for Entry {
    fn from(game: &GameEntry) -> Self {
        let (name, kind) = (text(game.game_name()), text(game.game_type()));
        Self(game.num_players(), game.max_players(), name, kind, game.ping_result().into())
    }
}

impl From<&GameListMsg> for List {
    fn from(list: &GameListMsg) -> Self {
        Self { entries: convert(list.game_entries()) }
    }
}

impl From<&ErrorMsg> for Error {
    fn from(error: &ErrorMsg) -> Self {
        Self(text(error.error_msg()))
    }
}
