//! Both programs with `--tcp`.

use std::io::Write;
use std::net::{Shutdown, SocketAddr, TcpStream};

use lobby_protocol::messages::{Message, PingMsg, RegisterMsg, RequestListMsg};
use lobby_protocol::{Form, Serializable, StreamReader};
use lobby_tests::peer::encode;
use lobby_tests::process::{PATIENCE, Process, Server, client, run};
use serde_json::Value;

const BASE: [&str; 2] = ["--form", "selective"];

/// A bare connection, with which a test plays a client.
pub struct Caller {
    pub stream: TcpStream,
    reader: StreamReader<Message>,
}

impl Caller {
    pub fn connect(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self { stream, reader: StreamReader::new() }
    }

    pub fn send(&mut self, message: &impl Serializable) {
        self.stream.write_all(&encode(message, Form::Full)).unwrap();
    }

    /// The next message, or `None` if the server has closed.
    #[track_caller]
    pub fn receive(&mut self) -> Option<Message> {
        self.reader.read_message(&mut self.stream).unwrap()
    }

    #[track_caller]
    pub fn is_served(&mut self) -> bool {
        self.send(&PingMsg::new(1, 2));
        matches!(self.receive(), Some(Message::PongMsg(_)))
    }

    /// Asserts that all there is left to read is an error that contains `cause`.
    #[track_caller]
    pub fn assert_dismissed(&mut self, cause: &str) {
        let last = self.receive();
        let told = matches!(&last, Some(Message::ErrorMsg(e)) if e.error_msg().contains(cause));
        assert!(told, "no `{cause}` in {last:?}");
        assert_eq!(self.receive(), None);
    }
}

fn start(args: &[&str]) -> (Server, SocketAddr) {
    let server = Server::start(&[&["--tcp", "127.0.0.1:0"], args].concat());
    let tcp = server.read_tcp_address();
    (server, tcp)
}

fn host_over_tcp(tcp: SocketAddr, name: &str) -> Process {
    let args = ["--tcp", "host", "--name", name, "--type", "race", "--max-players", "8"];
    let host = Process::spawn(client(tcp, &args).args(BASE));
    assert_eq!(host.line(), format!("hosting `{name}` on {tcp}"));
    host
}

#[test]
fn game_hosted_over_tcp_is_listed_over_udp_until_its_connection_closes() {
    // Expiry cannot be what removes it.
    let (server, tcp) = start(&["--expiry", "10m"]);
    let mut host = host_over_tcp(tcp, "Harbour");
    host.write("players 3\n");
    let games = server.games_when(&BASE, |games| games.iter().any(|game| game["players"] == 3));
    assert_eq!((games.len(), games[0]["name"].as_str()), (1, Some("Harbour")));
    drop(host);
    server.games_when(&BASE, <[_]>::is_empty);
}

#[test]
fn game_hosted_over_udp_is_listed_over_tcp() {
    let (server, tcp) = start(&[]);
    let _host = crate::host(&server, "Mesa", &BASE);
    server.games_when(&BASE, |games| games.len() == 1);
    let output = run(client(tcp, &["--tcp", "list", "--json"]).args(BASE)).success();
    let games: Vec<Value> = serde_json::from_str(&output.concat()).unwrap();
    assert_eq!((games.len(), games[0]["name"].as_str()), (1, Some("Mesa")));
}

#[test]
fn games_go_when_an_open_connection_answers_no_pings() {
    let (server, tcp) = start(&["--expiry", "2s"]);
    let _answering = host_over_tcp(tcp, "Answering");
    server.games_when(&BASE, |games| games.len() == 1);
    let mut mute = Caller::connect(tcp);
    mute.send(&RegisterMsg::new(1, 8, "Mute", "race"));
    assert!(matches!(mute.receive(), Some(Message::PingMsg(_))));
    server.games_when(&BASE, |games| games.len() == 1 && games[0]["name"] == "Answering");
}

#[test]
fn untrusted_connection_gets_no_challenge() {
    let (_server, tcp) = start(&["--trust", "none"]);
    let mut caller = Caller::connect(tcp);
    let game = encode(&RegisterMsg::new(1, 8, "Harbour", "race"), Form::Full);
    caller.stream.write_all(&[game, encode(&RequestListMsg::new(9), Form::Full)].concat()).unwrap();
    let Some(Message::GameListMsg(list)) = caller.receive() else { panic!("not a list") };
    assert_eq!(list.game_entries()[0].game_name(), "Harbour");
}

#[test]
fn unreadable_message_gets_an_error_and_a_close_after_earlier_answers() {
    let (_server, tcp) = start(&[]);
    let cases: [(&[u8], _); 3] = [
        (&[0xab, 0xcd], "unknown type ID 43981"),
        (&[0, 1, 0, 0, 0, 1, 4], "beyond the 2 fields"),
        (&[0, 3, 0, 0, 0, 1, 4, 0, 9, 0xff, 0xff], "over the limit"),
    ];
    for (bad, cause) in cases {
        let mut caller = Caller::connect(tcp);
        // Input that is still unread must not turn the close into a reset.
        let input = [&encode(&PingMsg::new(1, 2), Form::Full), bad, &[0; 100_000]].concat();
        caller.stream.write_all(&input).unwrap();
        assert!(matches!(caller.receive(), Some(Message::PongMsg(_))));
        caller.assert_dismissed(cause);
    }
}

#[test]
fn refused_request_leaves_the_connection_open() {
    let (_server, tcp) = start(&[]);
    let mut caller = Caller::connect(tcp);
    caller.send(&RequestListMsg::new(-1));
    assert!(matches!(caller.receive(), Some(Message::ErrorMsg(_))));
    assert!(caller.is_served());
}

#[test]
fn half_closed_connection_gets_all_its_answers() {
    let (_server, tcp) = start(&[]);
    let mut caller = Caller::connect(tcp);
    (0..200).for_each(|number| caller.send(&PingMsg::new(number, 0)));
    caller.stream.shutdown(Shutdown::Write).unwrap();
    for number in 0..200 {
        assert!(matches!(caller.receive(), Some(Message::PongMsg(p)) if p.seconds() == number));
    }
    assert_eq!(caller.receive(), None);
}

#[test]
fn half_close_inside_a_message_is_an_error() {
    let (_server, tcp) = start(&[]);
    let mut caller = Caller::connect(tcp);
    caller.stream.write_all(&[0, 1, 0]).unwrap();
    caller.stream.shutdown(Shutdown::Write).unwrap();
    caller.assert_dismissed("ended inside a message");
}

#[test]
fn host_reconnects_to_a_restarted_server() {
    let (server, tcp) = start(&[]);
    let _host = host_over_tcp(tcp, "Harbour");
    drop(server);
    let server = Server::start(&["--tcp", &tcp.to_string()]);
    server.games_when(&BASE, |games| games.iter().any(|game| game["name"] == "Harbour"));
}

#[test]
fn plain_form_over_tcp_is_wrong_usage() {
    let (_server, tcp) = start(&[]);
    run(&mut client(tcp, &["--tcp", "--form", "plain", "list"])).assert_failure(2, "plain");
}
