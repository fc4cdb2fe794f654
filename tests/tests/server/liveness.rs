use std::time::Duration;

use lobby_protocol::Form;
use lobby_protocol::messages::{Message, PingMsg, PongMsg};

use crate::rig::{HOST, Rig, game, millis, only};

fn rig_with_game() -> Rig {
    let mut rig = Rig::new();
    rig.send(HOST, &game("a"), Form::Plain);
    rig
}

#[test]
fn pings_come_after_one_second_then_every_five_or_every_second_while_unanswered() {
    let mut rig = rig_with_game();
    let first = only(rig.wait(millis(1030)));
    assert_eq!(first.message, PingMsg::new(1_800_000_001, 0).into());
    assert_eq!(rig.list()[0].ping_result(), &PingMsg::new(0, 0));
    rig.answer(&first);
    assert_eq!(rig.list()[0].ping_result(), &PingMsg::new(0, 30_000));
    let later = Vec::from_iter(rig.wait(millis(7500)).iter().map(|ping| ping.at.as_millis()));
    assert_eq!(later, [6000, 7000, 8000]);
}

#[test]
fn game_expires_twenty_seconds_after_last_pong() {
    let mut rig = rig_with_game();
    let pings = rig.wait(millis(3500));
    rig.answer(&pings[0]);
    assert_eq!(rig.list()[0].ping_result(), &PingMsg::new(2, 500_000));
    rig.wait(millis(19_999));
    assert_eq!(rig.lobby.game_count(), 1);
    rig.wait(millis(1));
    assert_eq!(rig.lobby.game_count(), 0);
    assert!(rig.wait(millis(1000)).is_empty() && rig.lobby.deadline().is_none());
}

#[test]
fn only_a_matching_pong_from_the_host_renews() {
    let mut rig = rig_with_game();
    let last = rig.wait(millis(19_000)).pop().unwrap();
    let Message::PingMsg(ping) = last.message else { panic!("{last:?}") };
    rig.send(HOST, &PongMsg::new(ping.seconds() + 1, 0), Form::Plain);
    rig.send("127.0.0.1:7001", &PongMsg::new(ping.seconds(), 0), Form::Plain);
    rig.send(HOST, &game("a"), Form::Plain);
    rig.wait(millis(1000));
    assert_eq!(rig.lobby.game_count(), 0);
}

#[test]
fn stall_neither_expires_a_game_nor_spoils_its_round_trip() {
    let mut rig = rig_with_game();
    let first = only(rig.wait(millis(1010)));
    rig.answer(&first);
    let second = only(rig.wait(millis(5000)));
    rig.skip(Duration::from_secs(30));
    rig.answer(&second);
    rig.wait(millis(19_000));
    assert_eq!(rig.list()[0].ping_result(), &PingMsg::new(0, 10_000));
}

#[test]
fn wall_clock_steps_change_nothing() {
    let mut rig = rig_with_game();
    let hour = Duration::from_secs(3600);
    for round in 0..10 {
        let ping = only(rig.wait(millis(if round == 0 { 1020 } else { 5000 })));
        rig.wall = if round % 2 == 0 { rig.wall - hour } else { rig.wall + hour };
        rig.answer(&ping);
        assert_eq!(rig.list()[0].ping_result(), &PingMsg::new(0, 20_000));
    }
}

#[test]
fn many_games_expire_in_bounded_steps() {
    let mut rig = Rig::new();
    for number in 0..2000 {
        rig.send(HOST, &game(&number.to_string()), Form::Plain);
    }
    rig.wait(millis(19_999));
    rig.skip(millis(1));
    rig.lobby.handle_timeout(rig.now, rig.wall);
    assert!((1000..2000).contains(&rig.lobby.game_count()));
    rig.wait(Duration::ZERO);
    assert_eq!(rig.lobby.game_count(), 0);
}
