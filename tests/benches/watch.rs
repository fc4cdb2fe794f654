//! What a live list costs and how fresh it is: 10,000 games on loopback, of which 1% change each
//! second.

use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use lobby_client::{Client, Connection, Event, Filter, Offer, Options, Query};
use lobby_server::{Config, Server};
use lobby_tests::figures::percentile;

const GAMES: usize = 10_000;
const SECONDS: u32 = 15;
/// The IPv4 and UDP headers.
const OVERHEAD: usize = 28;

/// A client on a socket of our own, so that its traffic can be counted.
struct Metered {
    client: Client,
    socket: UdpSocket,
    bytes: usize,
}

impl Metered {
    fn new(server: SocketAddr) -> Result<Self> {
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.set_read_timeout(Some(Duration::from_millis(1)))?;
        Ok(Self {
            client: Client::new([server], Options::default(), Instant::now())?,
            socket,
            bytes: 0,
        })
    }

    fn poll(&mut self) -> Result<Vec<Event>> {
        let mut datagram = [0; 1200];
        if let Ok((len, from)) = self.socket.recv_from(&mut datagram) {
            self.bytes += len + OVERHEAD;
            self.client.handle_datagram(Instant::now(), from, &datagram[..len]);
        }
        self.client.handle_timeout(Instant::now());
        while let Some((to, datagram)) = self.client.poll_transmit() {
            self.bytes += self.socket.send_to(datagram, to)? + OVERHEAD;
        }
        Ok(std::iter::from_fn(|| self.client.poll_event()).collect())
    }

    /// Runs until `is_end`, and returns the bytes since the last call.
    fn until(&mut self, host: &mut Connection, is_end: impl Fn(&Event) -> bool) -> Result<usize> {
        let start = Instant::now();
        while !self.poll()?.iter().any(&is_end) {
            while host.poll()?.is_some() {}
            ensure!(start.elapsed().as_secs() < 30, "the list did not come");
        }
        Ok(std::mem::take(&mut self.bytes))
    }
}

fn main() -> Result<()> {
    let mut config = Config::default();
    config.bind = vec!["127.0.0.1:0".parse()?];
    let server = Server::bind(config)?;
    let address = server.udp_addresses()[0];
    thread::spawn(|| server.run());

    let mut host = Connection::open(Client::new([address], Options::default(), Instant::now())?)?;
    let name = |number: usize| format!("Evening game {number}");
    let games =
        (0..GAMES).map(|number| host.client().host(&Offer::new(name(number), "capture", 16)));
    let games = games.collect::<Result<Vec<_>, _>>()?;
    for _ in 0..GAMES {
        while !matches!(host.wait(None)?, Some(Event::Hosted { .. })) {}
    }

    let mut player = Metered::new(address)?;
    player.client.list(&Query::default())?;
    let is_list =
        |event: &Event| matches!(event, Event::Listed { games, .. } if games.len() == GAMES);
    let list = player.until(&mut host, is_list)?;
    player.client.watch(&Filter::default())?;
    player.until(&mut host, |event| *event == Event::Synced)?;

    let (start, gap) = (Instant::now(), Duration::from_secs(1) / (GAMES / 100) as u32);
    let (mut under_way, mut delays, mut changes) = (HashMap::new(), Vec::new(), 0);
    let (end, mut round_trips) = (start + Duration::from_secs(SECONDS.into()), 0);
    while Instant::now() < end || (!under_way.is_empty() && end.elapsed().as_secs() < 1) {
        if start + gap * changes < Instant::now().min(end) {
            // A stride that shares no factor with the count visits each game once.
            let number = changes as usize * 7919 % GAMES;
            under_way.insert(name(number), Instant::now());
            host.client().set_players(games[number], 1)?;
            changes += 1;
        }
        while host.poll()?.is_some() {}
        for event in player.poll()? {
            if let Event::GameChanged { game, .. } = event {
                match (game.players == 1).then(|| under_way.remove(&game.name)).flatten() {
                    Some(since) => delays.push(since.elapsed()),
                    None => round_trips += 1,
                }
            }
        }
    }

    let watch = player.bytes / SECONDS as usize;
    println!("fetching the list  {list:>9} bytes");
    println!(
        "watching it        {watch:>9} bytes a second, {:.2}%",
        100.0 * watch as f64 / list as f64
    );
    println!("with {round_trips} changes of a round trip");
    let [median, worst] = [50, 100].map(|rank| percentile(&mut delays, rank));
    println!(
        "{} of {changes} changes arrived: median {median:.1?}, worst {worst:.1?}",
        delays.len()
    );
    Ok(())
}
