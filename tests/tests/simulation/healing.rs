//! The list comes right after whatever the network does to a host's updates.

use crate::*;

#[test]
fn update_is_one_nine_byte_delta() {
    let (mut network, game) = hosting(0, HOST, Mode::Selective);
    network.run_for(seconds(2.0));
    let before = network.traffic(HOST, LOBBY).bytes;
    network.client(HOST).set_players(game, 3).unwrap();
    assert_eq!(players(&mut network), [3]);
    assert_eq!(network.traffic(HOST, LOBBY).bytes - before, 9);
}

#[test]
fn lost_delta_heals_within_five_seconds() {
    for mode in MODES {
        let (mut network, game) = hosting(0, HOST, mode);
        network.run_for(seconds(0.1));
        network.set_link(HOST, false);
        network.client(HOST).set_players(game, 3).unwrap();
        assert_eq!(players(&mut network), [0]);
        network.set_link(HOST, true);
        network.run_for(seconds(5.0));
        assert_eq!(players(&mut network), [3]);
    }
}

#[test]
fn reordered_delta_heals_within_five_seconds() {
    let (mut network, game) = hosting(0, HOST, Mode::Selective);
    network.run_for(seconds(0.1));
    for (count, delay) in [(1, 0.2), (2, 0.01)] {
        network.conditions.delay = seconds(delay);
        network.client(HOST).set_players(game, count).unwrap();
        network.run_for(seconds(0.1));
    }
    assert_eq!(players(&mut network), [1]);
    network.run_for(seconds(5.0));
    assert_eq!(players(&mut network), [2]);
}

#[test]
fn list_is_right_five_seconds_after_a_bad_link_recovers() {
    for (seed, mode) in (0..40).zip(MODES.into_iter().cycle()) {
        let (mut network, game) = hosting(seed, HOST, mode);
        network.conditions =
            Conditions { loss: 0.4, duplication: 0.2, jitter: seconds(0.5), ..Conditions::CLEAN };
        for count in 1..=100 {
            network.client(HOST).set_players(game, count).unwrap();
            network.run_for(seconds(0.13));
        }
        network.conditions = Conditions::CLEAN;
        // The link has recovered once its last slow datagram is in.
        network.run_for(seconds(0.5 + 5.0));
        assert_eq!(players(&mut network), [100], "seed {seed}");
    }
}

#[test]
fn delta_for_a_forgotten_game_is_mended_at_once_and_quietly() {
    let (mut network, game) = hosting(0, HOST, Mode::Selective);
    network.run_for(seconds(0.5));
    network.add_lobby(LOBBY, Config::default());
    network.client(HOST).set_players(game, 3).unwrap();
    network.run_for(seconds(0.1));
    assert_eq!(players(&mut network), [3]);
    assert!(matches!(network.take_events(HOST)[..], [Event::ServerFound { .. }]));
}

#[test]
fn host_waits_for_a_server_that_went_away() {
    let (mut network, _) = hosting(0, HOST, Mode::Selective);
    network.run_for(seconds(2.0));
    network.set_link(LOBBY, false);
    network.run_for(seconds(60.0));
    network.add_lobby(LOBBY, Config::default());
    network.set_link(LOBBY, true);
    network.run_for(seconds(1.0));
    assert_eq!(players(&mut network), [0]);
    assert!(matches!(
        network.take_events(HOST)[..],
        [Event::ServerFound { .. }, Event::ServerSilent, Event::ServerFound { .. }]
    ));
}

#[test]
fn many_games_go_in_bursts_that_wait_for_the_server() {
    let (mut network, _) = hosting(0, HOST, Mode::Selective);
    for number in 1..2000 {
        network.client(HOST).host(&Offer::new(number.to_string(), "", 2)).unwrap();
    }
    network.run_for(seconds(0.015));
    assert!(network.traffic(HOST, LOBBY).datagrams < 100);
    network.run_for(seconds(0.5));
    assert_eq!(network.lobby(LOBBY).game_count(), 2000);
}
