//! The server's memory for each TCP connection that it holds. Needs Linux, for `/proc`.
//!
//! The server runs on a thread. The peers are bare descriptors, so what the process gains is the
//! server's.

use std::io::Write;
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use lobby_protocol::messages::{Message, PingMsg, RegisterMsg, RequestListMsg};
use lobby_protocol::{Form, Serializable, StreamReader};
use lobby_server::{Config, Server};
use lobby_tests::figures::memory_bytes;
use lobby_tests::peer::encode;

const CONNECTIONS: usize = 5000;

fn resident_bytes() -> usize {
    memory_bytes(std::process::id(), "RssAnon").unwrap()
}

fn send(stream: &mut TcpStream, message: &impl Serializable) {
    stream.write_all(&encode(message, Form::Full)).unwrap();
}

/// Sends a request, and reads past the server's pings to its answer.
fn ask(stream: &mut TcpStream, request: &impl Serializable) -> Message {
    send(stream, request);
    let mut reader = StreamReader::new();
    loop {
        match reader.read_message(stream).unwrap().expect("the connection is held") {
            Message::PingMsg(_) => {}
            answer => return answer,
        }
    }
}

fn main() {
    let needed = 2 * CONNECTIONS as u64 + 100;
    let limit = rlimit::increase_nofile_limit(needed).unwrap();
    assert!(limit >= needed, "needs {needed} file descriptors, but the limit is {limit}");

    let mut config = Config::default();
    let loopback = "127.0.0.1:0".parse().unwrap();
    (config.bind, config.tcp) = (vec![loopback], Some(loopback));
    // The peers answer no pings.
    config.expiry = Duration::from_secs(600);
    let server = Server::bind(config).unwrap();
    let address = server.tcp_address().unwrap();
    thread::spawn(|| server.run());

    let connect = || {
        let mut stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        assert!(matches!(ask(&mut stream, &PingMsg::new(1, 2)), Message::PongMsg(_)));
        stream
    };
    drop(connect());
    let before = resident_bytes();
    let report = |state: &str| {
        let each = (resident_bytes() - before) / CONNECTIONS;
        println!("{CONNECTIONS} connections, {state}: {each} bytes each");
    };

    let mut streams = Vec::from_iter((0..CONNECTIONS).map(|_| connect()));
    report("after a ping");
    for (index, stream) in streams.iter_mut().enumerate() {
        send(stream, &RegisterMsg::new(1, 8, &format!("game {index}"), "race"));
        assert!(matches!(ask(stream, &PingMsg::new(1, 2)), Message::PongMsg(_)));
    }
    report("hosting a game");
    for stream in &mut streams {
        assert!(matches!(ask(stream, &RequestListMsg::new(i16::MAX)), Message::GameListMsg(_)));
    }
    report("after a full list");
}
