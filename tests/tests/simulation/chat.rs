//! Rooms and lines.

use lobby_client::Error;

use crate::screen::Screen;
use crate::*;

fn room_of(seed: u64, names: &[&str]) -> (Network, Vec<Screen>) {
    let mut network = Network::new(seed);
    network.add_lobby(LOBBY, Config::default());
    let screens = Vec::from_iter(names.iter().zip(10..).map(|(name, node)| {
        network.add_client(remote(node), &[LOBBY], Mode::Auto).join("hall", name).unwrap();
        Screen::of(remote(node))
    }));
    network.run_for(seconds(1.0));
    (network, screens)
}

#[test]
fn everybody_hears_each_line_once_and_in_one_order_on_a_rough_link() {
    let names = ["ada", "bob", "cyd", "dee"];
    for seed in 0..3 {
        let (mut network, mut screens) = room_of(seed, &names);
        network.conditions = ROUGH;
        // Faster than the server's rate, and more than it holds for a speaker.
        for number in 0..40 {
            for screen in &screens {
                network.client(screen.address).say("hall", &number.to_string()).unwrap();
            }
            network.run_for(seconds(0.02));
        }
        network.run_for(seconds(30.0));
        let first = screens[0].refresh(&mut network).lines.clone();
        for (screen, name) in screens.iter_mut().zip(names) {
            assert_eq!(screen.refresh(&mut network).lines, first);
            let own = first.iter().filter(|line| line.starts_with(name)).cloned();
            assert!(own.eq((0..40).map(|number| format!("{name}: {number}"))), "{first:?}");
            assert_eq!(network.client(screen.address).pending_lines(), 0);
        }
    }
}

#[test]
fn line_that_is_said_again_after_a_restart_is_heard_once() {
    let (mut network, mut screens) = room_of(0, &["ada", "bob"]);
    let (ada, bob) = (screens[0].address, screens[1].address);
    network.client(ada).say("hall", "hello").unwrap();
    network.run_for(seconds(0.001));
    network.set_link(ada, false);
    network.run_for(seconds(0.2));
    assert_eq!(screens[1].refresh(&mut network).lines, ["ada: hello"]);
    assert_eq!(network.client(ada).pending_lines(), 1);

    network.add_lobby(LOBBY, Config::default());
    network.run_for(seconds(4.0));
    network.set_link(ada, true);
    network.run_for(seconds(3.0));
    network.client(bob).say("hall", "back").unwrap();
    network.run_for(seconds(1.0));
    for screen in &mut screens {
        assert_eq!(screen.refresh(&mut network).lines, ["ada: hello", "bob: back"]);
    }
}

#[test]
fn refused_first_join_is_final() {
    let (mut network, screens) = room_of(0, &["ada"]);
    let asked = network.add_client(PLAYER, &[LOBBY], Mode::Auto).join("hall", "ADA").unwrap();
    network.run_for(seconds(1.0));
    network.client(screens[0].address).leave("hall");
    network.run_for(seconds(10.0));
    let events = network.take_events(PLAYER);
    let [Event::ServerFound { .. }, Event::Refused { request, .. }] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(*request, Some(asked));
    assert!(matches!(network.client(PLAYER).say("hall", "hi"), Err(Error::NotJoined)));
}

#[test]
fn refused_rejoin_is_reported_once_and_retried() {
    let (mut network, mut screens) = room_of(0, &["ada"]);
    screens[0].refresh(&mut network);
    network.add_lobby(LOBBY, Config::default());
    network.add_client(PLAYER, &[LOBBY], Mode::Auto).join("hall", "ada").unwrap();
    network.run_for(seconds(15.0));
    assert_eq!(refusals(&mut network, screens[0].address).len(), 1);
    network.client(PLAYER).leave("hall");
    network.run_for(seconds(3.0));
    assert_eq!(screens[0].refresh(&mut network).joins, 2);
}

#[test]
fn lines_said_before_leaving_keep_their_name() {
    let (mut network, mut screens) = room_of(0, &["ada", "bob"]);
    let client = network.client(screens[0].address);
    (0..20).for_each(|_| client.say("hall", "bye").unwrap());
    client.leave("hall");
    client.join("hall", "eve").unwrap();
    client.say("hall", "hi").unwrap();
    network.run_for(seconds(6.0));
    let expected = [vec!["ada: bye"; 20], vec!["eve: hi"]].concat();
    assert_eq!(screens[1].refresh(&mut network).lines, expected);
    assert_eq!(screens[0].refresh(&mut network).lines, ["eve: hi"]);
}

#[test]
fn what_cannot_be_said_is_an_error_at_once() {
    let mut network = Network::new(0);
    let client = network.add_client(PLAYER, &[LOBBY], Mode::Auto);
    assert!(matches!(client.join("hall", "a: b"), Err(Error::Invalid(_))));
    client.join("hall", "ada").unwrap();
    assert!(matches!(client.say("hall", "two\nlines"), Err(Error::Invalid(_))));
    (0..256).for_each(|_| client.say("hall", "hi").unwrap());
    assert!(matches!(client.say("hall", "hi"), Err(Error::Busy)));
    let client = network.add_client(PLAYER, &[LOBBY], Mode::Selective);
    assert!(matches!(client.join("hall", "ada"), Err(Error::NeedsSessions)));
}
