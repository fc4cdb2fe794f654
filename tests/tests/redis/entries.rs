//! What is stored in Redis: the released format, and entries that make no sense.

use lobby_protocol::messages::{
    BatchMsg, LineMsg, Listing, MemberMsg, PingMsg, RegisterMsg, RemovedMsg, SnapshotMsg,
};
use lobby_protocol::{Form, Serializable};
use lobby_tests::cluster::{Node, Redis};
use lobby_tests::peer::encode;
use lobby_tests::process::eventually;
use serde_json::json;

use crate::{LASTING, await_names, chatter, host};

fn append(redis: &Redis, fields: &[&[u8]]) {
    redis.query::<String>(redis::cmd("XADD").arg("lobby:log").arg("*").arg(fields));
}

fn listing(id: u8, name: &str) -> Listing {
    let game = RegisterMsg::new(0, 8, name, "race");
    Listing::new([id; 16], ([192, 0, 2, 9], 7777).into(), 0, game, Vec::new())
}

/// It opens a snapshot.
fn batch(server: u64, sequence: u64, messages: Vec<Vec<u8>>) -> Vec<u8> {
    let opening = encode(&SnapshotMsg::new(0, false), Form::Full);
    encode(
        &BatchMsg::new(server, sequence, Vec::new(), [vec![opening], messages].concat()),
        Form::Full,
    )
}

#[track_caller]
fn await_skipped(nodes: &[Node], count: usize) {
    for node in nodes {
        let skipped = || Some(node.dropped("bad_redis_entry") as usize).filter(|&n| n >= count);
        assert_eq!(eventually("all are counted", skipped), count);
    }
}

/// Servers of two releases share a lobby during an upgrade, so the file must never change. Its lines
/// are the head; a snapshot of two games and a chatter; a delta, a removal and a line of chat.
#[test]
#[ignore = "needs redis-server"]
fn entry_of_version_1_is_understood() {
    let redis = Redis::running();
    let [node] = redis.nodes(LASTING);
    let bob = chatter(&node, "bob");
    let bytes = hex::decode(String::from_iter(include_str!("batch-v1.hex").split_whitespace()));
    append(&redis, &[b"v", b"1", b"batch", &bytes.unwrap()]);
    assert_eq!(bob.line(), "ada: hello");
    assert!(bob.error_line().contains("ada"));
    let games = node.games();
    let fields = ["id", "name", "type", "players", "max_players", "address", "properties"];
    assert_eq!(
        json!(fields.map(|field| &games[0][field])),
        json!(["01".repeat(16), "Arbor", "race", 5, 8, "192.0.2.9:7777", {"map": "wood"}])
    );
    assert_eq!((games.len(), node.dropped("bad_redis_entry")), (1, 0));
}

#[test]
#[ignore = "needs redis-server"]
fn malformed_and_newer_entries_are_skipped_and_counted() {
    let redis = Redis::running();
    let nodes = redis.nodes::<3>(LASTING);
    let sound = batch(7, 1, vec![encode(&listing(1, "Ghost"), Form::Full)]);
    let entries: [&[&[u8]]; 9] = [
        &[b"v", b"2", b"batch", &sound],
        &[b"v", b"one", b"batch", &sound],
        &[b"batch", &sound],
        &[b"v", b"1"],
        &[b"v", b"1", b"batch", b""],
        &[b"v", b"1", b"batch", &sound[..sound.len() - 1]],
        &[b"v", b"1", b"batch", &encode(&PingMsg::new(1, 2), Form::Full)],
        &[b"v", b"\xff", b"batch", &sound],
        &[b"\xff\xfe", b"a field's name need not be text"],
    ];
    entries.iter().for_each(|fields| append(&redis, fields));
    await_skipped(&nodes, entries.len());
    let _host = host(&nodes[0], "Arbor");
    await_names(&nodes, &["Arbor"]);
}

#[test]
#[ignore = "needs redis-server"]
fn bad_messages_in_a_sound_batch_are_skipped_one_by_one() {
    let redis = Redis::running();
    let nodes = redis.nodes::<3>(LASTING);
    let bob = chatter(&nodes[1], "bob");
    let kept = listing(1, "Kept");
    let delta = |of: &Listing, change: fn(&mut Listing)| {
        let mut changed = of.clone();
        changed.clear_dirty();
        change(&mut changed);
        encode(&changed, Form::Delta)
    };
    let bad = vec![
        Vec::new(),
        vec![0x03, 0xff, 0, 0, 0, 1, 0],
        encode(&PingMsg::new(1, 2), Form::Full),
        encode(&listing(2, "Clears \x1b[2J the screen"), Form::Full),
        delta(&listing(3, "Unknown"), |it| it.set_ping_micros(1)),
        delta(&kept, |it| it.set_id([4; 16])),
        delta(&kept, |it| it.game_mut().set_num_players(-1)),
        encode(&RemovedMsg::new(kept.unique_id().wrapping_sub(1)), Form::Full),
        encode(&MemberMsg::new("hall", "", [0; 16], true), Form::Full),
        encode(&LineMsg::new("hall", "eve", 1, "one\nbob: two"), Form::Full),
    ];
    let (count, last) = (bad.len(), encode(&LineMsg::new("hall", "eve", 2, "sound"), Form::Full));
    let messages = [vec![encode(&kept, Form::Full)], bad, vec![last]].concat();
    append(&redis, &[b"v", b"1", b"batch", &batch(7, 1, messages)]);
    assert_eq!(bob.line(), "eve: sound");
    await_skipped(&nodes, count);
    await_names(&nodes, &["Kept"]);
    assert_eq!(nodes[0].games()[0]["players"], 0);
}

#[test]
#[ignore = "needs redis-server"]
fn snapshot_from_the_server_that_a_host_left_does_not_undo_the_move() {
    let redis = Redis::running();
    let nodes = redis.nodes::<1>(LASTING);
    let (old, new, last) = (listing(1, "Old"), listing(1, "New"), listing(2, "Other"));
    for (server, sequence, game) in [(7, 1, &old), (8, 1, &new), (7, 2, &old), (9, 1, &last)] {
        let batch = batch(server, sequence, vec![encode(game, Form::Full)]);
        append(&redis, &[b"v", b"1", b"batch", &batch]);
    }
    await_names(&nodes, &["New", "Other"]);
}
