use lobby_protocol::messages::{
    Filter, Message, RegisterMsg, RemovedMsg, SetPropertyMsg, SnapshotMsg, WatchMsg,
};
use lobby_protocol::{Form, Serializable};

use crate::caller::{Caller, offer};
use crate::rig::{HOST, Rig, STRANGER, encode, game, millis};

/// What a watcher gets once the changes have been released.
fn news(rig: &mut Rig, watcher: &mut Caller) -> Vec<Message> {
    rig.run(millis(40));
    watcher.settle(rig)
}

#[test]
fn watcher_gets_a_snapshot_and_then_only_what_changed() {
    let (mut rig, mut info) = (Rig::new(), game("a"));
    let [mut host, mut watcher] = [STRANGER, HOST].map(|at| Caller::open(&mut rig, at));
    host.say(&mut rig, &offer(1, &info, &[("map", "dust"), ("build", "1234567890")]));
    let snapshot = watcher.say(&mut rig, &WatchMsg::new(7, Some(Filter::default())));
    let [open, Message::Listing(listing), close] = &snapshot[..] else { panic!("{snapshot:?}") };
    assert_eq!(
        [open, close],
        [false, true].map(|done| SnapshotMsg::new(7, done).into()).each_ref()
    );

    let mut listing = listing.clone();
    let mut sizes = Vec::new();
    let mut apply = |news: Vec<Message>| {
        let [Message::Listing(delta)] = &news[..] else { panic!("{news:?}") };
        listing.apply(delta).unwrap();
        sizes.push(encode(delta, Form::Delta).len());
    };
    info.clear_dirty();
    info.set_num_players(3);
    host.say(&mut rig, &info);
    apply(news(&mut rig, &mut watcher));
    host.say(&mut rig, &SetPropertyMsg::new(info.unique_id(), "map", Some("ice")));
    apply(news(&mut rig, &mut watcher));
    assert_eq!(sizes, [7 + 9, 7 + 4 + (7 + 7) + 7]);
    assert_eq!((listing.game().num_players(), listing.properties()[0].value()), (3, "ice"));
}

#[test]
fn game_is_added_and_removed_as_it_enters_and_leaves_the_filter() {
    let mut rig = Rig::new();
    let mut watcher = Caller::open(&mut rig, STRANGER);
    watcher.say(&mut rig, &WatchMsg::new(1, Some(Filter::new(None, "", true, vec![]))));
    let mut set_players = |players| {
        rig.send(HOST, &RegisterMsg::new(players, 8, "a", ""), Form::Plain);
        news(&mut rig, &mut watcher)
    };
    assert_eq!(set_players(8), []);
    let added = set_players(7);
    let [Message::Listing(added)] = &added[..] else { panic!("{added:?}") };
    assert!(added.is_complete());
    assert_eq!(set_players(7), [], "a host's repeat is no news");
    assert_eq!(set_players(9), [RemovedMsg::new(added.unique_id()).into()]);
}

#[test]
fn slow_watcher_gets_the_latest_state_and_no_backlog() {
    let mut rig = Rig::new();
    let mut watcher = Caller::open(&mut rig, STRANGER);
    watcher.say(&mut rig, &WatchMsg::new(1, Some(Filter::default())));
    for players in 0..300 {
        rig.send(HOST, &RegisterMsg::new(players, 8, "a", ""), Form::Plain);
        rig.run(millis(40));
    }
    let news = watcher.settle(&mut rig);
    assert_eq!(news.len(), 32 + 1, "what filled the window, and the latest state");
    assert!(
        matches!(&news[32], Message::Listing(last) if last.is_complete() && last.game().num_players() == 299)
    );
}

#[test]
fn watcher_that_falls_off_the_log_gets_a_new_snapshot() {
    let mut rig = Rig::new();
    let mut watcher = Caller::open(&mut rig, STRANGER);
    watcher.say(&mut rig, &WatchMsg::new(1, Some(Filter::default())));
    for players in 0..80 {
        for name in 0..1000 {
            rig.send(HOST, &RegisterMsg::new(players, 8, &name.to_string(), ""), Form::Plain);
        }
        rig.run(millis(40));
    }
    let news = watcher.settle(&mut rig);
    let start =
        news.iter().position(|message| *message == SnapshotMsg::new(1, false).into()).unwrap();
    let is_latest =
        |m: &&Message| matches!(m, Message::Listing(game) if game.game().num_players() == 79);
    assert_eq!((news[start..].iter().filter(is_latest).count(), news[start..].len()), (1000, 1002));
}

#[test]
fn change_is_encoded_once_for_all_watchers() {
    let mut rig = Rig::new();
    let mut watchers =
        Vec::from_iter((1..=50).map(|port| Caller::open(&mut rig, &format!("127.0.0.2:{port}"))));
    for watcher in &mut watchers {
        watcher.say(&mut rig, &WatchMsg::new(1, Some(Filter::default())));
    }
    for players in 1..=3 {
        rig.send(HOST, &RegisterMsg::new(players, 8, "a", ""), Form::Plain);
        rig.run(millis(40));
        assert!(watchers.iter_mut().all(|watcher| watcher.settle(&mut rig).len() == 1));
        assert_eq!(rig.lobby.encoded_changes(), players as u64);
    }
}

#[test]
fn large_changes_fill_the_log_long_before_its_count() {
    let mut rig = Rig::new();
    let [mut host, mut watcher] = [HOST, STRANGER].map(|at| Caller::open(&mut rig, at));
    watcher.say(&mut rig, &WatchMsg::new(1, Some(Filter::default())));
    let (keys, value) = (Vec::from_iter((0..32).map(|n| format!("{n:032}"))), "v".repeat(128));
    let properties = Vec::from_iter(keys.iter().map(|key| (key.as_str(), value.as_str())));
    let games = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(|secret| (secret, game("a")));
    for _ in 0..320 {
        for (secret, game) in &games {
            host.say(&mut rig, &offer(*secret, game, &properties));
        }
        rig.run(millis(30));
    }
    assert!(watcher.settle(&mut rig).contains(&SnapshotMsg::new(1, false).into()));
}
