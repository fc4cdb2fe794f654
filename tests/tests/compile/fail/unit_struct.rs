use lobby_protocol::Serializable;

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score;

fn main() {}
