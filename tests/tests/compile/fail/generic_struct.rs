use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score<T> {
    #[serializable(header)]
    header: Header,
    points: T,
}

fn main() {
    let mut score: Score<i32> = Score::new(1);
    score.clear_dirty();
}
