use lobby_protocol::Serializable;

#[derive(Serializable)]
#[serializable(id = 40)]
enum Team {
    Red,
}

fn main() {}
