use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    #[serializable(max_len = 4)]
    rounds: Vec<char>,
}

fn main() {}
