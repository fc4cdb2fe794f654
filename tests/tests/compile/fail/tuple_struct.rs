use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score(#[serializable(header)] Header, i32);

fn main() {}
