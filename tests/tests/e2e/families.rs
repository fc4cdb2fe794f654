//! IPv4 and IPv6 side by side. On a machine without IPv6 there is nothing to test.

use std::net::{Ipv4Addr, UdpSocket};
use std::time::Instant;

use lobby_client::{Client, Connection, Event, Options, Query};
use lobby_protocol::Form;
use lobby_protocol::messages::{Message, RequestListMsg};
use lobby_tests::peer::{Peer, encode};
use lobby_tests::process::{PATIENCE, Process, Server};

use crate::host;

fn has_ipv6() -> bool {
    UdpSocket::bind("[::1]:0").inspect_err(|error| eprintln!("skipped: {error}")).is_ok()
}

/// An IPv6 socket that IPv4 peers reach on loopback.
fn dual_stack(args: &[&str]) -> Server {
    let mut server = Server::start_at("[::ffff:127.0.0.1]:0", args);
    server.address.set_ip(Ipv4Addr::LOCALHOST.into());
    server
}

#[test]
fn ipv4_host_on_a_dual_stack_socket_is_listed_trusted_and_limited_as_ipv4() {
    if !has_ipv6() {
        return;
    }
    let (server, peer) = (dual_stack(&["--trust", "127.0.0.1/32"]), Peer::bind());
    let _host = host(&server, "Harbour", &["--port", "27015"]);
    assert_eq!(server.games(&[])[0]["address"], "127.0.0.1:27015");
    peer.send(server.address, &encode(&RequestListMsg::new(1), Form::Plain));
    assert!(matches!(peer.receive().0, Message::GameListMsg(_)), "it was challenged");

    // As IPv6, all IPv4 addresses would share one /64, and so one allowance.
    let server = dual_stack(&["--trust", "none", "--max-games-per-address", "1"]);
    let _first = host(&server, "Harbour", &[]);
    let args = ["host", "--name", "Late", "--type", "race", "--max-players", "8"];
    assert!(Process::spawn(&mut server.client(&args)).error_line().contains("limit of 1 games"));
    #[cfg(target_os = "linux")]
    {
        let neighbour = UdpSocket::bind("127.0.0.2:0").unwrap();
        neighbour.set_read_timeout(Some(PATIENCE)).unwrap();
        let game = lobby_tests::load::typical_game(0);
        neighbour.send_to(&encode(&game, Form::Plain), server.address).unwrap();
        let mut pong = [0; 14];
        neighbour.recv(&mut pong).unwrap();
        pong[1] = 2;
        neighbour.send_to(&pong, server.address).unwrap();
        server.games_when(&[], |games| games.len() == 2);
    }
}

#[test]
fn client_gets_through_when_the_server_listens_on_only_one_family_of_its_name() {
    if !has_ipv6() {
        return;
    }
    for (open, closed) in [("127.0.0.1:0", "[::1]:0"), ("[::1]:0", "127.0.0.1:0")] {
        // Connected to itself, the socket keeps its port but refuses others as a closed one does.
        let (server, closed) = (Server::start_at(open, &[]), UdpSocket::bind(closed).unwrap());
        closed.connect(closed.local_addr().unwrap()).unwrap();
        let addresses = [closed.local_addr().unwrap(), server.address];
        let client = Client::new(addresses, Options::default(), Instant::now()).unwrap();
        let mut connection = Connection::open(client).unwrap();
        connection.client().list(&Query::default()).unwrap();
        let events = [(); 2].map(|()| connection.wait(Some(PATIENCE)).unwrap().unwrap());
        let [Event::ServerFound { address, .. }, Event::Listed { .. }] = events else {
            panic!("{events:?}")
        };
        assert_eq!(address, server.address);
    }
}
