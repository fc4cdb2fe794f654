//! Each command doing its job.

use std::collections::HashSet;
use std::process::Command;

use lobby_tests::process::{Process, Server, client, run};

use crate::{FORMS, host};

#[test]
fn ping_prints_each_round_trip() {
    let server = Server::start(&[]);
    for form in FORMS {
        let lines = run(server.client(&form).args(["ping", "--count", "2"])).success();
        assert_eq!(lines.len(), 2);
        assert!(lines.iter().all(|line| line.starts_with("pong from") && line.ends_with(" ms")));
    }
}

#[test]
fn server_is_found_by_name() {
    let server = Server::start(&[]);
    let name = format!("localhost:{}", server.address.port());
    assert_eq!(run(&mut client(name, &["list"])).success(), ["no games"]);
}

#[test]
fn hosted_game_is_listed_and_follows_its_input() {
    for form in FORMS {
        let server = Server::start(&[]);
        let mut host = host(&server, "Harbour", &form);
        host.write("\u{feff}players 3\r\n\n  max-players   12\ntype co-op night");
        host.close_input();
        for form in FORMS {
            let games = server.games_when(&form, |games| {
                games.first().is_some_and(|game| game["ping_ms"].as_f64() > Some(0.0))
                    && games[0]["type"] == "co-op night"
            });
            let [game] = &games[..] else { panic!("{games:?}") };
            assert_eq!(game["name"], "Harbour");
            assert_eq!([&game["players"], &game["max_players"]], [3, 12]);
        }
        assert!(host.is_running(), "the end of its input must not end a host");
    }
}

#[test]
fn limit_keeps_the_oldest_games() {
    let server = Server::start(&[]);
    let _hosts = ["first", "second", "third"].map(|name| host(&server, name, &FORMS[1]));
    for form in FORMS {
        let names = |limit| {
            let games = server.games(&[form[0], form[1], "--limit", limit]);
            Vec::from_iter(games.iter().map(|game| game["name"].as_str().unwrap().to_owned()))
        };
        assert!(names("0").is_empty());
        assert_eq!(names("2"), ["first", "second"]);
        assert_eq!(names("100000").len(), 3);
    }
}

#[test]
fn killed_host_expires() {
    let server = Server::start(&["--expiry", "3s", "--ping-interval", "1s"]);
    let _stays = host(&server, "stays", &FORMS[1]);
    let goes = [host(&server, "base", &FORMS[1]), host(&server, "session", &[])];
    server.games_when(&[], |games| games.len() == 3);
    drop(goes);
    assert_eq!(server.games_when(&[], |games| games.len() == 1)[0]["name"], "stays");
}

#[test]
fn untrusted_clients_host_and_list() {
    for form in FORMS {
        let server = Server::start(&["--trust", "none"]);
        let _host = host(&server, "stranger", &form);
        assert_eq!(server.games_when(&form, |games| games.len() == 1)[0]["name"], "stranger");
    }
}

#[test]
fn pretend_hosts_distinct_games_that_change() {
    for form in FORMS {
        let server = Server::start(&[]);
        let _pretender = Process::spawn(server.client(&form).args(["pretend", "500"]));
        let games = server.games_when(&form, |games| games.len() == 500);
        let names: HashSet<_> = games.iter().map(|game| game["name"].as_str()).collect();
        assert_eq!(names.len(), 500);
        server.games_when(&form, |now| {
            now.iter().zip(&games).any(|(a, b)| a["players"] != b["players"])
        });
    }
}

#[test]
fn demo_shows_an_update_and_an_expiry() {
    let output = run(&mut Command::new(env!("CARGO_BIN_EXE_demo"))).success().join("\n");
    assert!(output.contains("update       9 bytes"), "{output}");
    let (_, last_list) = output.split_once("its game is gone").unwrap();
    assert!(last_list.contains("3/16") && !last_list.contains("Frozen Harbour"), "{output}");
}
