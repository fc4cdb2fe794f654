use lobby_protocol::{Header, Serializable, wire_enum};

#[wire_enum(u8)]
struct Team;

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    team: Team,
}

fn main() {}
