use crate::protocol::{Player, Team, World};
use crate::{follow, publish, snapshot};

/// A type ID, a unique ID and a dirty flag.
const HEADER: usize = 7;
/// The tag and count of a vector.
const VECTOR: usize = 4;

fn player(name: &str) -> Player {
    Player::new(name, Team::Blue, [0.0, 0.0], 100)
}

fn world() -> World {
    World::new(0, "dunes", vec![player("ada"), player("bob"), player("eve")])
}

#[test]
fn a_delta_carries_only_what_changed() {
    let (mut host, mut spectator) = (world(), World::default());
    let mut send = |host: &mut World| {
        let delta = publish(host).unwrap();
        follow(&mut spectator, delta.as_slice()).unwrap();
        assert_eq!(spectator, *host);
        delta.as_slice().len()
    };
    assert_eq!(send(&mut host), 96);
    assert_eq!(send(&mut host), HEADER);
    host.set_tick(1);
    assert_eq!(send(&mut host), HEADER + 4);
    host.players_mut().get_mut(1).unwrap().set_health(80);
    assert_eq!(send(&mut host), HEADER + VECTOR + 3 * HEADER + 1);
}

#[test]
fn early_and_late_spectators_converge_as_players_come_move_and_go() {
    let mut host = world();
    let mut spectators = Vec::new();
    for tick in 0..100_u8 {
        host.set_tick(tick.into());
        match tick % 4 {
            0 => host.players_mut().push(player(&format!("guest {tick}"))),
            1 => host.players_mut().get_mut(2).unwrap().set_position([tick.into(), 1.5]),
            2 => host.players_mut().swap(0, 3),
            _ => drop(host.players_mut().remove(1)),
        }
        let delta = publish(&mut host).unwrap();
        for spectator in &mut spectators {
            follow(spectator, delta.as_slice()).unwrap();
            assert_eq!(*spectator, host, "tick {tick}");
        }
        if tick % 25 == 0 {
            let mut newcomer = World::default();
            follow(&mut newcomer, snapshot(&host).unwrap().as_slice()).unwrap();
            spectators.push(newcomer);
        }
    }
}
