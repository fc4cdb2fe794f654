//! Senders that a lobby does not trust.

use lobby_protocol::Form;
use lobby_protocol::messages::{PingMsg, RegisterMsg, RequestListMsg};
use lobby_tests::peer::encode;

use crate::*;

#[test]
fn untrusted_clients_get_through_the_challenge() {
    for mode in MODES {
        let (host, player) = (remote(2), remote(3));
        let (mut network, _) = hosting(0, host, mode);
        // More games than a lobby holds back for an unproven sender.
        for number in 1..20 {
            network.client(host).host(&Offer::new(number.to_string(), "", 2)).unwrap();
        }
        network.add_client(player, &[LOBBY], mode);
        network.run_for(seconds(0.1));
        assert_eq!(network.list(player).unwrap().len(), 20);
    }
}

#[test]
fn untrusted_player_gets_the_list_over_a_lossy_link() {
    for (seed, mode) in (0..20).zip(MODES.into_iter().cycle()) {
        let (mut network, _) = hosting(seed, HOST, mode);
        network.run_for(seconds(0.1));
        network.conditions = Conditions { loss: 0.2, duplication: 0.2, ..Conditions::CLEAN };
        network.add_client(remote(3), &[LOBBY], mode);
        assert_eq!(network.list(remote(3)).map(|games| games.len()), Some(1), "seed {seed}");
    }
}

#[test]
fn two_servers_set_on_each_other_fall_silent() {
    let openers = [Form::Plain, Form::Full].map(|form| {
        [
            encode(&PingMsg::new(1, 2), form),
            encode(&RegisterMsg::new(1, 8, "forged", ""), form),
            encode(&RequestListMsg::new(10), form),
            vec![0xff; 40],
        ]
    });
    for opener in openers.as_flattened() {
        let (a, b) = (remote(1), remote(2));
        let mut network = Network::new(0);
        network.add_lobby(a, Config::default());
        network.add_lobby(b, Config::default());
        network.inject(a, b, opener);
        network.inject(b, a, opener);
        network.run_for(seconds(120.0));
        let sent = network.traffic(a, b).datagrams + network.traffic(b, a).datagrams;
        assert!((4..=6).contains(&sent), "{sent} datagrams after {opener:?}");
        assert_eq!([a, b].map(|lobby| network.lobby(lobby).game_count()), [0, 0]);
    }
}
