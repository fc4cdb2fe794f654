//! Base and session peers together, and servers that know only base messages.

use lobby_client::Query;
use lobby_tests::network::BaseOnly;

use crate::screen::Screen;
use crate::*;

const KINDS: [BaseOnly; 2] = [BaseOnly::Erring, BaseOnly::Silent];

#[test]
fn base_and_session_peers_see_each_other() {
    for mode in MODES {
        let (mut network, game) = hosting(0, HOST, mode);
        let modern = network.add_client(local(4), &[LOBBY], Mode::Auto);
        modern.host(&Offer::new("Canyon", "", 2)).unwrap();
        let mut screens = [(5, mode), (6, Mode::Auto)]
            .map(|(node, mode)| Screen::watching(&mut network, local(node), mode));
        network.run_for(seconds(3.0));
        network.client(HOST).set_players(game, 3).unwrap();
        network.run_for(seconds(2.1));
        assert_eq!(players(&mut network), [3, 0]);
        for screen in &mut screens {
            assert!(matches!(screen.refresh(&mut network).players()[..], [3, 0] | [0, 3]));
            assert!(matches!(screen.counts, [2, _, 0, 1]), "{:?}", screen.counts);
        }
        assert!(screens[1].games.values().any(|game| game.address == Some(HOST)));
    }
}

#[test]
fn base_only_server_serves_hosts_filters_and_watchers() {
    for kind in KINDS {
        let (mut network, game) = hosting(0, remote(2), Mode::Auto);
        network.set_base_only(LOBBY, Some(kind));
        network.client(remote(2)).host(&Offer::new("Canyon", "capture", 8)).unwrap();
        let mut screen = Screen::watching(&mut network, remote(3), Mode::Auto);
        network.run_for(seconds(5.0));
        let mut query = Query::default();
        (query.filter.game_type, query.limit) = (Some("CAPTURE".into()), Some(1));
        let Event::Listed { games, .. } = network.query(PLAYER, &query) else { panic!() };
        assert_eq!((games.len(), games[0].name.as_str()), (1, "Canyon"));

        // The later tries at a session draw errors, which are not the caller's concern.
        network.run_for(seconds(70.0));
        network.client(remote(2)).set_players(game, 3).unwrap();
        network.run_for(seconds(2.1));
        assert!(screen.refresh(&mut network).players().contains(&3));
        assert!(matches!(screen.counts, [2, _, 0, 1]), "{:?}", screen.counts);
        assert_eq!(refusals(&mut network, remote(2)), [""; 0]);
    }
}

#[test]
fn base_only_server_has_no_chat_and_the_client_says_so() {
    for kind in KINDS {
        let (mut network, _) = hosting(0, HOST, Mode::Auto);
        network.set_base_only(LOBBY, Some(kind));
        network.client(PLAYER).join("hall", "ada").unwrap();
        network.run_for(seconds(5.0));
        let reasons = refusals(&mut network, PLAYER);
        assert!(matches!(&reasons[..], [reason] if reason.contains("no chat")), "{reasons:?}");
    }
}

#[test]
fn loss_is_not_taken_for_a_base_only_server() {
    for seed in 0..300 {
        let (mut network, _) = hosting(seed, remote(2), Mode::Auto);
        network.conditions = ROUGH;
        network.run_for(seconds(20.0));
        let events = network.take_events(remote(2));
        assert!(events.iter().any(|event| matches!(event, Event::Hosted { .. })), "seed {seed}");
    }
}

#[test]
fn host_moves_up_to_a_session_without_being_listed_twice() {
    for kind in KINDS {
        let (mut network, _) = hosting(0, HOST, Mode::Auto);
        network.set_base_only(LOBBY, Some(kind));
        network.run_for(seconds(5.0));
        network.set_base_only(LOBBY, None);
        let counts = Vec::from_iter((0..900).map(|_| {
            network.run_for(seconds(0.1));
            network.lobby(LOBBY).game_count()
        }));
        assert_eq!((counts.iter().max(), counts.last()), (Some(&1), Some(&1)));
        assert!(counts.iter().filter(|&&count| count == 0).count() <= 40);
        assert!(matches!(network.take_events(HOST).last(), Some(Event::Hosted { .. })));
    }
}

#[test]
fn host_falls_back_when_a_base_only_server_takes_its_servers_place() {
    for kind in KINDS {
        let (mut network, _) = hosting(0, HOST, Mode::Auto);
        network.run_for(seconds(1.0));
        network.add_lobby(LOBBY, Config::default());
        network.set_base_only(LOBBY, Some(kind));
        network.run_for(seconds(10.0));
        assert_eq!(network.lobby(LOBBY).game_count(), 1);
    }
}
