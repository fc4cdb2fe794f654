//! The server's CPU time for each request, beside a responder that only receives and sends.
//!
//! It reads each thread's time from Linux's `/proc`.

use std::net::UdpSocket;

use anyhow::Result;
use lobby_protocol::Form;
use lobby_protocol::messages::{PingMsg, RequestListMsg};
use lobby_server::Config;
use lobby_tests::figures::percentile;
use lobby_tests::load::{Clients, Target, register_games};
use lobby_tests::peer::encode;

const ROUNDS: usize = 15;

/// Answers every datagram with `len` bytes.
fn bare_responder(len: usize) -> Result<Target> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    Target::spawn(socket.local_addr()?, move || {
        let (mut request, reply) = ([0; 2048], vec![0; len]);
        while let Ok((_, from)) = socket.recv_from(&mut request) {
            socket.send_to(&reply, from).unwrap();
        }
    })
}

fn lobby(games: usize) -> Result<(Target, UdpSocket)> {
    let target = Target::lobby(Config::default())?;
    let host = register_games(target.address, games)?;
    Ok((target, host))
}

fn main() -> Result<()> {
    let clients = Clients::new()?;
    let lobbies = [lobby(1_000)?, lobby(10_000)?, lobby(100_000)?];
    let requests = [
        ("ping, plain", encode(&PingMsg::new(1, 2), Form::Plain)),
        ("ping, selective", encode(&PingMsg::new(1, 2), Form::Full)),
        ("list of 16, plain", encode(&RequestListMsg::new(16), Form::Plain)),
        ("list of 16, selective", encode(&RequestListMsg::new(16), Form::Full)),
    ];
    println!(
        "{:22}{:>6}{:>9}   against bare, at 1,000, 10,000 and 100,000 games",
        "", "bytes", "bare"
    );
    for (name, request) in requests {
        let len = clients.run(lobbies[0].0.address, &request, Clients::COUNT)?;
        let bare = bare_responder(len)?;
        let (mut bare_times, mut ratios) = (Vec::new(), [const { Vec::new() }; 3]);
        for _ in 0..ROUNDS {
            let bare_time = bare.cpu_for_each(&clients, &request)?;
            bare_times.push(bare_time);
            for ((lobby, _), ratios) in lobbies.iter().zip(&mut ratios) {
                ratios.push(lobby.cpu_for_each(&clients, &request)?.div_duration_f64(bare_time));
            }
        }
        let ratios = ratios.map(|mut ratios| percentile(&mut ratios, 50));
        println!("{name:22}{len:>6}{:>9.2?}   {ratios:.2?}", percentile(&mut bare_times, 50));
    }
    Ok(())
}
