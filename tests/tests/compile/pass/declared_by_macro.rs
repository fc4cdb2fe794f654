#![deny(warnings)]

use lobby_protocol::{Header, Protocol, Serializable, wire_enum};

macro_rules! message {
    ($vis:vis $name:ident = $id:expr, $header:ty, $($field_vis:vis $field:ident: $ty:ty),*) => {
        #[derive(Serializable)]
        #[serializable(id = $id)]
        $vis struct $name {
            #[serializable(header)]
            header: $header,
            $($field_vis $field: $ty,)*
        }

        #[derive(Protocol)]
        $vis enum Any {
            $name($name),
        }
    };
}

macro_rules! values {
    ($integer:ty, $($name:ident = $value:expr),*) => {
        #[wire_enum($integer)]
        pub enum Team {
            $($name = $value,)*
        }
    };
}

values!(i8, Red = -1, Blue = 2);
message!(pub Score = 40, Header<u16>, team: Team, player: lobby_protocol::Text, rounds: Vec<u8>);

fn main() {
    let mut score = Score::new(Team::Red, "ada", vec![]);
    score.clear_dirty();
    score.rounds_mut().push(1);
    assert_eq!(score.dirty_flags(), 0b100_u16);
    assert_eq!(Any::from(score).name(), "Score");
}
