//! Sessions whose server restarts, falls silent, is full or is replaced by another.

use lobby_client::Filter;

use crate::screen::Screen;
use crate::*;

#[test]
fn hosts_watchers_and_chatters_are_back_within_ten_seconds_of_a_restart() {
    for (seed, downtime) in [0.0, 1.0, 5.0, 60.0].into_iter().enumerate() {
        let (mut network, game) = hosting(seed as u64, remote(2), Mode::Auto);
        let mut screen = Screen::watching(&mut network, remote(3), Mode::Auto);
        network.client(remote(2)).join("hall", "ada").unwrap();
        network.client(remote(3)).join("hall", "bob").unwrap();
        network.run_for(seconds(2.0));
        let ids = Vec::from_iter(screen.refresh(&mut network).games.keys().copied());

        network.set_link(LOBBY, false);
        network.run_for(seconds(downtime));
        network.add_lobby(LOBBY, Config::default());
        network.set_link(LOBBY, true);
        network.conditions = Conditions { loss: 0.1, ..ROUGH };
        network.run_for(seconds(9.0));
        network.client(remote(2)).set_players(game, 3).unwrap();
        network.client(remote(2)).say("hall", "back").unwrap();
        network.run_for(seconds(1.0));
        assert_eq!(screen.refresh(&mut network).players(), [3]);
        assert!(screen.games.keys().eq(&ids));
        assert_eq!(screen.lines, ["ada: back"]);
    }
}

#[test]
fn silent_session_is_kept() {
    let (mut network, _) = hosting(0, HOST, Mode::Auto);
    network.run_for(seconds(1.0));
    network.take_events(HOST);
    network.set_link(HOST, false);
    network.run_for(seconds(12.0));
    network.set_link(HOST, true);
    network.run_for(seconds(30.0));
    let events = network.take_events(HOST);
    assert!(matches!(events[..], [Event::ServerSilent, Event::ServerFound { .. }]), "{events:?}");
    assert_eq!(network.lobby(LOBBY).game_count(), 1);
}

#[test]
fn client_prefers_the_first_server_and_moves_to_the_next_when_it_falls_silent() {
    let (mut network, second) = (Network::new(0), remote(9));
    let counts = |network: &mut Network| [LOBBY, second].map(|at| network.lobby(at).game_count());
    network.add_lobby(LOBBY, Config::default());
    network.add_lobby(second, Config::default());
    network.conditions.jitter = seconds(0.05);
    let host = network.add_client(HOST, &[LOBBY, second], Mode::Auto);
    host.host(&Offer::new("Harbour", "race", 8)).unwrap();
    network.add_client(PLAYER, &[LOBBY, second], Mode::Auto).watch(&Filter::default()).unwrap();
    network.run_for(seconds(10.0));
    assert_eq!(counts(&mut network), [1, 0]);
    let mut screen = Screen::of(PLAYER);
    let ids = Vec::from_iter(screen.refresh(&mut network).games.keys().copied());

    network.set_link(LOBBY, false);
    network.run_for(seconds(5.0));
    assert_eq!(counts(&mut network)[1], 1);
    assert!(screen.refresh(&mut network).games.keys().eq(&ids));
    assert_eq!(screen.counts[3], 2);
    network.set_link(LOBBY, true);
    network.run_for(seconds(25.0));
    assert_eq!(counts(&mut network), [0, 1]);
}

#[test]
fn full_server_is_reported_once_and_not_taken_for_a_base_one() {
    let (mut network, _) = hosting(0, HOST, Mode::Auto);
    let mut config = Config::default();
    config.max_sessions = 1;
    network.add_lobby(LOBBY, config);
    network.run_for(seconds(1.0));
    let mut screen = Screen::watching(&mut network, PLAYER, Mode::Auto);
    network.run_for(seconds(20.0));
    let events = network.take_events(PLAYER);
    assert!(matches!(events[..], [Event::Refused { .. }]), "{events:?}");
    network.client(HOST).close();
    network.run_for(seconds(1.5));
    assert_eq!(screen.refresh(&mut network).counts, [0, 0, 0, 1]);
}

#[test]
fn list_without_a_server_is_given_up_and_leaves_no_timer() {
    let mut network = Network::new(0);
    network.add_client(PLAYER, &[LOBBY], Mode::Auto);
    assert_eq!(network.list(PLAYER), None);
    assert!(network.take_events(PLAYER).contains(&Event::ServerSilent));
    assert_eq!(network.client(PLAYER).deadline(), None);
}
