use lobby_protocol::{Header, Protocol, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    points: i32,
}

#[derive(Protocol)]
enum Any {
    Score(Score),
    Quit,
}

fn main() {
    let _ = Any::decode(&[], lobby_protocol::Form::Plain);
}
