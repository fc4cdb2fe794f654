use lobby_protocol::{Header, Serializable, wire_enum};

#[wire_enum(u8)]
enum Team {
    Red = 256,
}

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    team: Team,
}

fn main() {
    let _ = Score::new(Team::Red);
}
