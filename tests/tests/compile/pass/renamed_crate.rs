#![deny(warnings)]

// The usual name now leads elsewhere, so output that used it would not compile.
#[allow(unused_extern_crates)]
extern crate core as lobby_protocol;
extern crate lobby_protocol as wire;

#[wire::wire_enum(u8, crate = "wire")]
enum Team {
    Red = 1,
}

#[derive(wire::Serializable)]
#[serializable(id = 40, crate = "wire")]
struct Score {
    #[serializable(header)]
    header: wire::Header,
    team: Team,
    #[serializable(max_len = 8)]
    player: wire::Text,
}

#[derive(wire::Protocol)]
#[protocol(crate = "wire")]
enum Any {
    Score(Score),
}

fn main() {
    let mut out = wire::Buffer::new();
    Any::from(Score::new(Team::Red, "a")).encode(&mut out, wire::Form::Plain).unwrap();
    assert_eq!(out.as_slice(), [0, 40, 1, 0, 9, 0, 1, b'a']);
}
