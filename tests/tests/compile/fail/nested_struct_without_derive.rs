use lobby_protocol::{Header, Serializable};

struct Player;

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    player: Player,
}

fn main() {}
