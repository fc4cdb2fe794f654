use lobby_protocol::Serializable;

#[derive(Serializable)]
#[serializable(id = 40)]
union Bits {
    number: u32,
}

fn main() {}
