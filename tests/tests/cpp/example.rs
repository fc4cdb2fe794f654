//! The example host, against the real server.

use std::process::Command;

use lobby_tests::process::{Process, Server};

use crate::path;
use crate::workshop::Workshop;

#[test]
#[ignore = "needs g++"]
fn the_example_registers_answers_pings_sends_a_delta_and_lists() {
    let built = Workshop::with_headers("example").build(&[path("examples/cpp/host.cpp")]);
    // With no trust, it must first answer the server's challenge.
    for options in [&[][..], &["--trust", "none"]] {
        let server = Server::start(options);
        let mut command = Command::new(built.get_program());
        let host = Process::spawn(command.args(["127.0.0.1", &server.address.port().to_string()]));
        assert_eq!(host.line(), "Mesa (dm) 1/8");
        assert_eq!(host.line(), "Mesa (dm) 2/8");
        // A round trip is recorded only for a pong that matches.
        server.games_when(&[], |games| {
            games.len() == 1
                && games[0]["name"] == "Mesa"
                && games[0]["ping_ms"].as_f64() > Some(0.0)
        });
    }
}
