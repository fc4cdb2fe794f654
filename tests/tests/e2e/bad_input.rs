//! Mistakes get one clear line, and break nothing.

use lobby_protocol::Form;
use lobby_protocol::messages::{Message, RegisterMsg};
use lobby_tests::peer::{Peer, encode};
use lobby_tests::process::{Process, Server, client, program, run};

use crate::{FORMS, host};

#[test]
fn malformed_datagram_gets_an_error_and_changes_nothing() {
    let (server, peer) = (Server::start(&[]), Peer::bind());
    let whole = encode(&RegisterMsg::new(1, 8, "cut short", "race"), Form::Plain);
    for datagram in [&whole[..whole.len() - 1], &[&whole[..], &[0]].concat(), &[0xff; 9]] {
        peer.send(server.address, datagram);
        let (reply, ..) = peer.receive();
        assert!(matches!(reply, Message::ErrorMsg(_)), "{reply:?}");
    }
    assert!(server.games(&[]).is_empty());
}

#[test]
fn port_in_use_is_named() {
    let taken = Peer::bind();
    let address = taken.address().to_string();
    run(program("lobby-server").args(["--bind", &address])).assert_failure(1, &address);
}

#[test]
fn unknown_host_is_named() {
    // The resolver refuses an empty label itself, so no query leaves this machine.
    run(&mut client("no..such.invalid", &["list"])).assert_failure(1, "host `no..such.invalid`");
}

#[test]
fn malformed_server_address_is_wrong_usage() {
    run(&mut client("localhost:99999", &["list"])).assert_failure(2, "a port from 1 to 65535");
}

#[test]
fn absent_server_is_named_by_every_command() {
    let deaf = Peer::bind();
    let host = ["host", "--name", "a", "--type", "b", "--max-players", "2"];
    let chat = ["chat", "--name", "ada"];
    let commands = [&["ping"][..], &["list"], &["pretend", "3"], &host, &["watch"], &chat];
    for process in commands.map(|args| Process::spawn(&mut client(deaf.address(), args))) {
        process.finish().assert_failure(1, &format!("no answer from {}", deaf.address()));
    }
}

#[test]
fn closed_pipe_is_no_failure() {
    let server = Server::start(&[]);
    for args in [&["list"][..], &["list", "--json"], &["ping"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let finished = Process::spawn_into(&mut server.client(args), writer.into()).finish();
        assert_eq!((finished.code, finished.stderr), (Some(0), vec![]));
    }
}

#[test]
fn game_that_the_lobby_would_refuse_is_wrong_usage() {
    let server = Server::start(&[]);
    for (name, places, cause) in
        [("", "8", "has 0 bytes"), ("a\u{1b}b", "8", "control character"), ("a", "40000", "32767")]
    {
        let args = ["host", "--name", name, "--type", "race", "--max-players", places];
        run(&mut server.client(&args)).assert_failure(2, cause);
    }
}

#[test]
fn bad_input_line_gets_a_warning_and_the_host_goes_on() {
    let server = Server::start(&[]);
    let mut host = host(&server, "Harbour", &["--form", "plain"]);
    for (line, cause) in [
        (&b"players -1"[..], "needs a number"),
        (b"jump", "is not `players N`"),
        (b"name Other", "cannot be renamed"),
        (b"type \xff", "not UTF-8"),
        (&[b'x'; 10_000], "more than 4096 bytes"),
    ] {
        host.write([line, b"\n"].concat());
        let warning = host.error_line();
        assert!(warning.contains(cause), "{warning}");
    }
    host.write("players 5\n");
    server.games_when(&[], |games| games.len() == 1 && games[0]["players"] == 5);
}

#[test]
fn host_reports_a_full_lobby() {
    let server = Server::start(&["--max-games", "1"]);
    let _first = host(&server, "first", &FORMS[1]);
    for form in [&FORMS[1][..], &[]] {
        assert!(host(&server, "second", form).error_line().contains("refused: "));
    }
}
