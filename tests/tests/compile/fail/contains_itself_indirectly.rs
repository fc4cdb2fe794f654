use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    rounds: Vec<Round>,
}

#[derive(Serializable)]
#[serializable(id = 41)]
struct Round {
    #[serializable(header)]
    header: Header,
    scores: Vec<Score>,
}

fn main() {}
