//! Filters, pages and the live list.

use std::collections::BTreeSet;

use lobby_client::{Filter, Game, Query};

use crate::screen::Screen;
use crate::*;

const TYPES: [&str; 3] = ["Race", "capture", "co-op"];
const MAPS: [&str; 2] = ["dunes", "docks"];

fn random_offer(number: usize, random: &mut fastrand::Rng) -> Offer {
    let mut offer = Offer::new(format!("Game {number}"), random.choice(TYPES).unwrap(), 4);
    offer.players = random.u16(..=4);
    offer.port = Some(7000 + number as u16);
    if random.u8(..4) > 0 {
        offer.properties.insert("map".into(), random.choice(MAPS).unwrap().into());
    }
    offer
}

fn nth_filter(n: usize) -> Filter {
    let mut filter = Filter::default();
    filter.open = n % 2 == 1;
    filter.game_type = TYPES.get(n % 5).map(|name| name.to_uppercase());
    filter.name = ["", "", "game 1", "7"][n / 5].into();
    filter.properties.extend(MAPS.get(n % 3).map(|&map| ("map".into(), map.into())));
    filter
}

fn passes(filter: &Filter, game: &Game) -> bool {
    (!filter.open || game.players < game.max_players)
        && filter.game_type.as_ref().is_none_or(|t| t.eq_ignore_ascii_case(&game.game_type))
        && game.name.to_lowercase().contains(&filter.name)
        && filter.properties.iter().all(|(key, value)| game.properties.get(key) == Some(value))
}

/// The lobby's round trip to a host never settles on a link with jitter.
fn without_ping<'a>(games: impl IntoIterator<Item = &'a Game>) -> Vec<Game> {
    let mut games = Vec::from_iter(games.into_iter().cloned());
    games.iter_mut().for_each(|game| game.ping = None);
    games.sort_by_key(|game| game.id);
    games
}

#[test]
fn twenty_watchers_of_a_thousand_changing_games_end_equal_to_the_server() {
    let (mut network, mut random) = (Network::new(1), fastrand::Rng::with_seed(1));
    network.add_lobby(LOBBY, Config::default());
    network.conditions = ROUGH;
    let hosts = [10, 11, 12, 13].map(local);
    hosts.iter().for_each(|&host| _ = network.add_client(host, &[LOBBY], Mode::Auto));
    let mut games = Vec::from_iter((0..1000).map(|number| {
        let offer = random_offer(number, &mut random);
        (network.client(hosts[number % 4]).host(&offer).unwrap(), offer)
    }));
    let mut screens = Vec::from_iter((0..20).map(|n| {
        let address = remote(100 + n as u8);
        network.add_client(address, &[LOBBY], Mode::Auto).watch(&nth_filter(n)).unwrap();
        Screen::of(address)
    }));
    for step in 0..1500 {
        let number = random.usize(..games.len());
        let (host, (id, offer)) = (network.client(hosts[number % 4]), &mut games[number]);
        *offer = random_offer(number, &mut random);
        if step % 10 == 0 {
            host.unhost(*id);
            *id = host.host(offer).unwrap();
        } else {
            host.update(*id, offer).unwrap();
        }
        network.run_for(seconds(0.005));
    }
    network.run_for(seconds(15.0));

    network.conditions = Conditions::CLEAN;
    network.add_client(PLAYER, &[LOBBY], Mode::Auto);
    let listed = network.list(PLAYER).unwrap();
    assert_eq!(listed.len(), games.len());
    for game in &listed {
        let (_, offer) = &games[usize::from(game.address.unwrap().port() - 7000)];
        assert_eq!((&game.name, &game.game_type), (&offer.name, &offer.game_type));
        assert_eq!((game.players, &game.properties), (offer.players, &offer.properties));
    }
    for (n, screen) in screens.iter_mut().enumerate() {
        let mut expected = without_ping(listed.iter().filter(|game| passes(&nth_filter(n), game)));
        // To outsiders, a host on the lobby's loopback is at the lobby's address.
        expected.iter_mut().flat_map(|game| &mut game.address).for_each(|at| at.set_ip(LOBBY.ip()));
        assert!(!expected.is_empty());
        assert!(without_ping(screen.refresh(&mut network).games.values()) == expected, "{n}");
    }
}

#[test]
fn new_filter_gives_only_the_differences() {
    let (mut network, _) = hosting(0, HOST, Mode::Auto);
    network.client(HOST).host(&Offer::new("Canyon", "capture", 8)).unwrap();
    network.run_for(seconds(7.0));
    let mut screen = Screen::watching(&mut network, PLAYER, Mode::Auto);
    network.run_for(seconds(1.0));
    let mut filter = Filter::default();
    // The second filter is replaced while its snapshot is on the way.
    for (name, time) in [("nothing", 0.015), ("harb", 1.0)] {
        filter.name = name.into();
        network.client(PLAYER).watch(&filter).unwrap();
        network.run_for(seconds(time));
    }
    assert_eq!(screen.refresh(&mut network).counts, [2, 0, 1, 2]);

    network.client(PLAYER).stop_watching();
    network.client(HOST).host(&Offer::new("Harbour 2", "", 8)).unwrap();
    network.run_for(seconds(1.0));
    assert_eq!(network.take_events(PLAYER), []);
}

#[test]
fn paging_gives_each_lasting_game_once_while_others_come_and_go() {
    let (mut network, _) = hosting(2, HOST, Mode::Auto);
    let host = |network: &mut Network, name| network.client(HOST).host(&Offer::new(name, "", 2));
    let mut passing = Vec::from_iter((0..100).map(|number| {
        host(&mut network, format!("lasting {number}")).unwrap();
        host(&mut network, format!("passing {number}")).unwrap()
    }));
    network.run_for(seconds(1.0));
    network.conditions = Conditions { loss: 0.1, ..ROUGH };
    let (mut query, mut names) = (Query::default(), BTreeSet::new());
    query.limit = Some(7);
    for page in 0.. {
        let Event::Listed { games, next, .. } = network.query(PLAYER, &query) else { panic!() };
        assert!(games.len() <= 7);
        games.into_iter().for_each(|game| assert!(names.insert(game.name)));
        query.after = next;
        if next.is_none() {
            break;
        }
        network.client(HOST).unhost(passing.swap_remove(page * 37 % passing.len()));
        passing.push(host(&mut network, format!("late {page}")).unwrap());
    }
    assert_eq!(names.iter().filter(|name| name.starts_with("lasting")).count(), 100);
}

#[test]
fn cursor_from_before_a_restart_is_refused() {
    let (mut network, _) = hosting(0, HOST, Mode::Auto);
    network.client(HOST).host(&Offer::new("Canyon", "", 8)).unwrap();
    network.run_for(seconds(1.0));
    let mut query = Query::default();
    query.limit = Some(1);
    let Event::Listed { next, .. } = network.query(PLAYER, &query) else { panic!() };
    query.after = Some(next.unwrap());
    network.add_lobby(LOBBY, Config::default());
    let end = network.query(PLAYER, &query);
    assert!(matches!(&end, Event::Refused { reason, .. } if reason.contains("cursor")), "{end:?}");
}

#[test]
fn more_lists_than_the_server_takes_at_once_all_end() {
    let (mut network, _) = hosting(0, HOST, Mode::Auto);
    (0..30).for_each(|_| _ = network.client(PLAYER).list(&Query::default()).unwrap());
    network.run_for(seconds(1.0));
    let events = network.take_events(PLAYER);
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Listed { .. })).count(), 30);
}
