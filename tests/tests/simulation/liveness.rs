//! Who stays on the list.

use crate::*;

#[test]
fn silent_host_goes_at_twenty_seconds() {
    for mode in MODES {
        let (mut network, _) = hosting(0, HOST, mode);
        network.run_for(seconds(0.5));
        network.set_link(HOST, false);
        network.run_for(seconds(19.4));
        assert_eq!(network.lobby(LOBBY).game_count(), 1);
        network.run_for(seconds(0.3));
        assert_eq!(network.lobby(LOBBY).game_count(), 0);
    }
}

#[test]
fn answering_host_stays_on_a_lossy_link() {
    for (seed, mode) in (0..10).zip(MODES.into_iter().cycle()) {
        let (mut network, _) = hosting(seed, HOST, mode);
        network.run_for(seconds(0.5));
        network.conditions =
            Conditions { loss: 0.2, duplication: 0.1, jitter: seconds(0.2), ..Conditions::CLEAN };
        for _ in 0..3000 {
            network.run_for(seconds(0.1));
            assert_eq!(network.lobby(LOBBY).game_count(), 1, "seed {seed}");
        }
    }
}

#[test]
fn list_shows_the_round_trip_to_the_host() {
    let (mut network, _) = hosting(0, HOST, Mode::Selective);
    network.run_for(seconds(0.1));
    assert_eq!(network.list(PLAYER).unwrap()[0].ping, None);
    network.run_for(seconds(2.0));
    assert_eq!(network.list(PLAYER).unwrap()[0].ping, Some(2 * Conditions::CLEAN.delay));
}
