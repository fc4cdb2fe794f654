use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    unique_id: u32,
}

fn main() {}
