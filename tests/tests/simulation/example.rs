//! The client's example, against a server on loopback.

use std::thread;

use lobby_server::{Config, Server};

#[path = "../../../lobby-client/examples/frame_loop.rs"]
#[allow(dead_code, reason = "its `main` is not called")]
mod frame_loop;

#[test]
fn frame_loop_example_hosts_watches_chats_and_frees_its_name() {
    let mut config = Config::default();
    config.bind = vec!["127.0.0.1:0".parse().unwrap()];
    let server = Server::bind(config).unwrap();
    let (address, handle) = (server.udp_addresses()[0], server.handle());
    let serving = thread::spawn(|| server.run());
    for _ in 0..2 {
        let mut out = Vec::new();
        frame_loop::play(&address.to_string(), &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        let mut lines = Vec::from_iter(out.lines());
        lines.sort();
        assert_eq!(lines, ["\"Harbour\" at Some(127.0.0.1:7777)", "ada: Harbour is open"]);
    }
    handle.stop();
    serving.join().unwrap().unwrap();
}
