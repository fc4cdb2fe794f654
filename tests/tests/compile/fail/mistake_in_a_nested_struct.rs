use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
struct Score {
    #[serializable(header)]
    header: Header,
    points: i32,
}

#[derive(Serializable)]
#[serializable(id = 41)]
struct Round {
    #[serializable(header)]
    header: Header,
    scores: Vec<Score>,
}

fn main() {
    Round::new(vec![Score::new(1)]).clear_dirty();
}
