// @generated from the schema of the `lobby` protocol. Do not edit.
// To rebuild it, run `lobby-schema generate` (in its own workspace, `cargo schema generate`).

/// A timestamp, which the receiver returns in a PongMsg. In a GameEntry, a length of time.
#[derive(lobby_protocol::Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 1)]
pub struct PingMsg {
    #[serializable(header)]
    header: lobby_protocol::Header,
    /// Whole seconds.
    seconds: i64,
    /// The rest. The value -5555 marks a challenge.
    microseconds: i32,
}

/// Answers a PingMsg with its fields, its flag and its unique ID.
#[derive(lobby_protocol::Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 2)]
pub struct PongMsg {
    #[serializable(header)]
    header: lobby_protocol::Header,
    /// As in the ping.
    seconds: i64,
    /// As in the ping.
    microseconds: i32,
}

/// Puts a game on the list, or updates it.
#[derive(lobby_protocol::Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 3)]
pub struct RegisterMsg {
    #[serializable(header)]
    header: lobby_protocol::Header,
    /// Players in the game now.
    num_players: i16,
    /// Places in the game.
    max_players: i16,
    /// 1 to 128 bytes without control characters.
    game_name: lobby_protocol::Text,
    /// 0 to 64 bytes without control characters.
    game_type: lobby_protocol::Text,
}

/// Asks for a GameListMsg.
#[derive(lobby_protocol::Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 4)]
pub struct RequestListMsg {
    #[serializable(header)]
    header: lobby_protocol::Header,
    /// The most entries wanted. No limit if not flagged.
    max_list: i16,
}

/// One game in a GameListMsg.
#[derive(lobby_protocol::Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 5, standalone = false)]
pub struct GameEntry {
    #[serializable(header)]
    header: lobby_protocol::Header,
    /// Players in the game now.
    num_players: i16,
    /// Places in the game.
    max_players: i16,
    /// The name that its host gave it.
    game_name: lobby_protocol::Text,
    /// The type that its host gave it.
    game_type: lobby_protocol::Text,
    /// The latest round trip from the lobby to the host, or zero before the first.
    ping_result: PingMsg,
}

/// Answers a RequestListMsg.
#[derive(lobby_protocol::Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 6)]
pub struct GameListMsg {
    #[serializable(header)]
    header: lobby_protocol::Header,
    /// The oldest games that fit in one datagram, oldest first.
    game_entries: std::vec::Vec<GameEntry>,
}

/// Says why a message was refused. It is never answered.
#[derive(lobby_protocol::Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 7)]
pub struct ErrorMsg {
    #[serializable(header)]
    header: lobby_protocol::Header,
    /// The cause in words.
    error_msg: lobby_protocol::Text,
}

/// Any message of the `lobby` protocol.
#[derive(lobby_protocol::Protocol, Clone, Debug, PartialEq)]
#[allow(clippy::enum_variant_names, clippy::large_enum_variant)]
#[non_exhaustive]
pub enum Message {
    /// Type ID 1.
    PingMsg(PingMsg),
    /// Type ID 2.
    PongMsg(PongMsg),
    /// Type ID 3.
    RegisterMsg(RegisterMsg),
    /// Type ID 4.
    RequestListMsg(RequestListMsg),
    /// Type ID 5.
    GameEntry(GameEntry),
    /// Type ID 6.
    GameListMsg(GameListMsg),
    /// Type ID 7.
    ErrorMsg(ErrorMsg),
}
