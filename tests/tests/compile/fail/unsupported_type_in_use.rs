use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    points: i32,
    seen: std::time::Duration,
}

fn main() {
    let mut score: Score = lobby_protocol::default_object();
    score.set_points(score.points() + 1);
    score.clear_dirty();
}
