use lobby_protocol::messages::{PingMsg, RegisterMsg};
use lobby_protocol::{Form, Serializable};

use crate::rig::{HOST, Rig, game, millis, only};

#[test]
fn plain_game_is_known_by_sender_and_name() {
    let mut rig = Rig::new();
    for (from, name) in [(HOST, "a"), (HOST, "b"), ("127.0.0.1:7001", "a")] {
        assert!(rig.send(from, &game(name), Form::Plain).is_empty());
    }
    let before = rig.list();
    rig.send(HOST, &RegisterMsg::new(5, 8, "a", "duel"), Form::Plain);
    let after = rig.list();
    assert_eq!(Vec::from_iter(after.iter().map(|entry| entry.num_players())), [5, 1, 1]);
    assert_eq!((after[0].game_type(), after[0].unique_id()), ("duel", before[0].unique_id()));
    assert_ne!(after[0].unique_id(), after[2].unique_id());
}

#[test]
fn delta_updates_only_its_senders_game() {
    let (mut rig, mut mine) = (Rig::new(), game("a"));
    rig.send(HOST, &mine, Form::Full);
    mine.clear_dirty();
    mine.set_game_name("renamed");
    let refusal = only(rig.send("127.0.0.1:7001", &mine, Form::Delta));
    assert!(refusal.error().starts_with("unknown game"));
    assert_eq!((refusal.form, rig.names()), (Form::Delta, vec!["a".to_owned()]));
    assert!(rig.send(HOST, &mine, Form::Delta).is_empty());
    rig.send(HOST, &game("renamed"), Form::Plain);
    assert_eq!(rig.names(), ["renamed"]);
}

#[test]
fn complete_game_replaces_the_senders_game_of_that_name() {
    let (mut rig, mut first, mut second) = (Rig::new(), game("a"), game("b"));
    for game in [&first, &second, &game("a")] {
        rig.send(HOST, game, Form::Full);
    }
    assert_eq!(rig.names(), ["a", "b"]);
    first.clear_dirty();
    assert!(only(rig.send(HOST, &first, Form::Delta)).error().starts_with("unknown game"));
    second.set_game_name("a");
    rig.send(HOST, &second, Form::Full);
    assert_eq!(rig.names(), ["a"]);
}

#[test]
fn refused_game_changes_nothing() {
    let (mut rig, mut listed) = (Rig::new(), RegisterMsg::new(9, 8, &"東".repeat(42), ""));
    rig.send(HOST, &listed, Form::Full);
    listed.clear_dirty();
    type Change = fn(&mut RegisterMsg);
    let cases: [(Change, &str); 7] = [
        (|game| game.set_game_name(""), "name has 0 bytes"),
        (|game| game.set_game_name(&"x".repeat(129)), "name has 129 bytes"),
        (|game| game.set_game_type(&"x".repeat(65)), "type has 65 bytes"),
        (|game| game.set_game_name("a\x1b[2J"), "name has a control character"),
        (|game| game.set_game_type("\u{9b}"), "type has a control character"),
        (|game| game.set_num_players(-1), "player count is negative"),
        (|game| game.set_max_players(-1), "places is negative"),
    ];
    let before = rig.list();
    for (change, cause) in cases {
        let mut bad = listed.clone();
        bad.set_max_players(30);
        change(&mut bad);
        for form in [Form::Plain, Form::Full, Form::Delta] {
            assert!(only(rig.send(HOST, &bad, form)).error().contains(cause), "{cause}");
        }
    }
    assert_eq!((before.len(), rig.list()), (1, before));
}

#[test]
fn full_lobby_names_its_limit_and_still_takes_updates() {
    let mut rig = Rig::with(|config| config.max_games = 1);
    rig.send(HOST, &game("a"), Form::Plain);
    assert!(only(rig.send(HOST, &game("b"), Form::Plain)).error().contains("limit of 1 games"));
    assert!(rig.send(HOST, &RegisterMsg::new(7, 8, "a", ""), Form::Full).is_empty());
    assert!(matches!(&rig.list()[..], [entry] if entry.num_players() == 7));
}

#[test]
fn plain_game_cannot_displace_one_with_the_unique_id_that_decoding_gives_it() {
    let mut rig = Rig::new();
    let plain = game("plain");
    // A thread's IDs count up without a gap within each aligned run of 256.
    let mut draws = std::iter::repeat_with(|| PingMsg::default().unique_id());
    let start = draws.find(|id| id % 256 == 0).unwrap();
    for number in 200..210 {
        let mut selective = game(&number.to_string());
        selective.set_unique_id(start + number);
        rig.send(HOST, &selective, Form::Full);
    }
    assert_eq!(draws.find(|id| id % 256 >= 199), Some(start + 199));
    rig.send(HOST, &plain, Form::Plain);
    assert_eq!(rig.lobby.game_count(), 11);
    rig.wait(millis(25_000));
    assert_eq!(rig.list(), []);
}
