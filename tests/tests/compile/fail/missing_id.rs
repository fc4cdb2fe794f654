use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
struct Score {
    #[serializable(header)]
    header: Header,
    points: i32,
}

fn main() {
    let mut score = Score::new(1);
    score.clear_dirty();
    score.set_points(score.points() + 1);
}
