//! Two servers on one Redis: how soon a change crosses, how soon a late server has the list, what
//! a copy costs, and how many changes they can carry.
//!
//! It needs `redis-server` and Linux's `/proc`. An argument sets the number of games.

use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use lobby_client::{Client, Connection, Event, Filter, Options};
use lobby_protocol::lobby::datagram;
use lobby_protocol::messages::{Message, PingMsg, RegisterMsg, RequestListMsg};
use lobby_protocol::{Form, Serializable};
use lobby_server::Config;
use lobby_tests::cluster::{Node, Redis};
use lobby_tests::figures::{memory_bytes, percentile};
use lobby_tests::load::{Clients, Target, typical_game};
use lobby_tests::peer::encode;
use lobby_tests::process::{PATIENCE, eventually};

const WATCH_TIME: Duration = Duration::from_secs(6);
const RAMP_STEP: Duration = Duration::from_secs(2);
/// How long after a step its last changes may arrive.
const RAMP_GRACE: Duration = Duration::from_millis(100);
const TIME_FOR_EACH_REQUEST: Duration = Duration::from_secs(5);

/// A base host of all the games, which changes them in turn.
struct Host {
    socket: UdpSocket,
    games: Vec<RegisterMsg>,
    sent: usize,
}

impl Host {
    fn register(server: SocketAddr, count: usize) -> Result<Self> {
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.connect(server)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut host = Self { socket, games: (0..count).map(typical_game).collect(), sent: 0 };
        (0..count).try_for_each(|_| host.change().map(drop))?;
        Ok(host)
    }

    /// Gives the next game another player, and returns it.
    fn change(&mut self) -> Result<&RegisterMsg> {
        if self.sent % 50 == 49 {
            // The pong shows that the server has kept up.
            self.socket.send(&encode(&PingMsg::new(0, 0), Form::Plain))?;
            while !matches!(self.receive()?, Some((Message::PongMsg(_), _))) {}
        }
        let index = self.sent % self.games.len();
        let game = &mut self.games[index];
        game.set_num_players(game.num_players() + 1);
        self.socket.send(&encode(game, Form::Delta))?;
        game.clear_dirty();
        self.sent += 1;
        Ok(game)
    }

    fn receive(&self) -> Result<Option<(Message, Form)>> {
        let mut bytes = [0; 256];
        let len = self.socket.recv(&mut bytes)?;
        Ok(datagram::decode(&bytes[..len]))
    }
}

fn resident_bytes(node: &Node) -> Result<usize> {
    memory_bytes(node.server.process.id(), "VmRSS")
}

fn redis_figure(redis: &Redis, name: &str) -> Result<usize> {
    let info: String = redis.query(&redis::cmd("INFO"));
    let value = info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    Ok(value.with_context(|| format!("no {name}"))?.parse()?)
}

fn print_redis_memory(redis: &Redis, when: &str) -> Result<()> {
    let batches: usize = redis.query(redis::cmd("XLEN").arg("lobby:log"));
    let megabytes = redis_figure(redis, "used_memory")? as f64 / 1e6;
    println!("Redis {when}: {megabytes:.1} MB, with {batches} batches");
    Ok(())
}

fn await_games(node: &Node, count: usize) {
    eventually("all games are listed", || (node.metric("games") == count as u64).then_some(()));
}

fn connect(server: SocketAddr) -> Result<Connection> {
    Ok(Connection::open(Client::new([server], Options::default(), Instant::now())?)?)
}

/// A player on `other` watches the whole list, of which 1% changes each second.
fn measure_delay(host: &mut Host, other: &Node, redis: &Redis) -> Result<()> {
    let mut player = connect(other.server.address)?;
    player.client().watch(&Filter::default())?;
    while player.wait(Some(PATIENCE))?.context("the list did not come")? != Event::Synced {}

    let bytes_before = redis_figure(redis, "total_net_input_bytes")?;
    let (start, gap) = (Instant::now(), Duration::from_secs(100) / host.games.len() as u32);
    let (mut under_way, mut delays, mut changes) = (HashMap::new(), Vec::new(), 0);
    while gap * changes < WATCH_TIME || !under_way.is_empty() {
        ensure!(start.elapsed() < 2 * WATCH_TIME, "{} changes were lost", under_way.len());
        while gap * changes < WATCH_TIME.min(start.elapsed()) {
            let (since, game) = (Instant::now(), host.change()?);
            under_way.insert((game.game_name().to_owned(), game.num_players() as u16), since);
            changes += 1;
        }
        if let Some(Event::GameChanged { game, .. }) = player.wait(Some(gap))? {
            let since = under_way.remove(&(game.name, game.players));
            delays.extend(since.map(|since| since.elapsed()));
        }
    }
    let bytes = (redis_figure(redis, "total_net_input_bytes")? - bytes_before) / delays.len();
    let [median, most, worst] = [50, 99, 100].map(|rank| percentile(&mut delays, rank));
    println!(
        "{changes} changes to a watcher: median {median:.1?}, 99% {most:.1?}, worst {worst:.1?}"
    );
    println!("written to Redis: {bytes} bytes for each change");
    Ok(player.close()?)
}

/// Doubles the rate until the host falls 5% short of it, or `other` lacks 1% of what was sent.
fn ramp(host: &mut Host, other: &Node) -> Result<()> {
    // Any faster, and changes to one game would merge on the way and pass for lost.
    let (most, mut best) = (10 * host.games.len(), 0);
    for rate in (0..9).map(|step| 2_500 << step).take_while(|&rate| rate <= most) {
        let (before, start, mut sent) =
            (other.metric("encoded_changes_total"), Instant::now(), 0_u32);
        while start.elapsed() < RAMP_STEP {
            if f64::from(sent) < start.elapsed().as_secs_f64() * rate as f64 {
                host.change()?;
                sent += 1;
            } else {
                thread::sleep(Duration::from_millis(1));
            }
        }
        thread::sleep(RAMP_GRACE);
        let arrived = other.metric("encoded_changes_total") - before;
        let asked = rate as u64 * RAMP_STEP.as_secs();
        println!("  {rate:>6} a second: of {asked} changes, {sent} sent and {arrived} arrived");
        if u64::from(sent) * 100 < asked * 95 || arrived * 100 < u64::from(sent) * 99 {
            break;
        }
        best = rate;
    }
    println!("kept up with {best} changes a second");
    Ok(())
}

/// Compares a server whose games are all copies with a lone one that has as many of its own.
fn measure_requests(redis: &Redis, count: usize) -> Result<()> {
    let mut config = Config::default();
    config.max_games = count;
    let lone = Target::lobby(config.clone())?;
    let _host = Host::register(lone.address, count)?;
    config.redis = Some(redis.url().parse()?);
    let shared = Target::lobby(config)?;
    await_last_game(shared.address, count)?;

    let clients = Clients::new()?;
    for (name, request) in [
        ("ping", encode(&PingMsg::new(1, 2), Form::Plain)),
        ("list of 16", encode(&RequestListMsg::new(16), Form::Full)),
    ] {
        let (start, mut lone_times, mut ratios) = (Instant::now(), Vec::new(), Vec::new());
        while start.elapsed() < TIME_FOR_EACH_REQUEST {
            let lone_time = lone.cpu_for_each(&clients, &request)?;
            lone_times.push(lone_time);
            ratios.push(shared.cpu_for_each(&clients, &request)?.div_duration_f64(lone_time));
        }
        let (ratio, time) = (percentile(&mut ratios, 50), percentile(&mut lone_times, 50));
        println!("{name}: {ratio:.2} times a lone server's {time:.2?}, in {} rounds", ratios.len());
    }
    Ok(())
}

/// A snapshot comes oldest first.
fn await_last_game(server: SocketAddr, count: usize) -> Result<()> {
    let (mut player, mut filter) = (connect(server)?, Filter::default());
    filter.name = typical_game(count - 1).game_name().to_owned();
    player.client().watch(&filter)?;
    let mut next = || player.wait(Some(PATIENCE))?.context("the copy did not come");
    while !matches!(next()?, Event::GameAdded { .. }) {}
    Ok(player.close()?)
}

fn main() -> Result<()> {
    let argument = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let count: usize = argument.map_or(Ok(100_000), |text| text.parse()).context("not a count")?;
    ensure!(count >= 1_000, "it takes at least 1,000 games");
    let (redis, limit) = (Redis::running(), count.to_string());
    let args = ["--expiry", "1h", "--max-games", &limit];
    let [first] = redis.nodes(&args);
    let empty = resident_bytes(&first)?;
    let mut host = Host::register(first.server.address, count)?;
    await_games(&first, count);
    // So that the late server reads only the snapshot that it asks for.
    thread::sleep(Duration::from_secs(1));

    let start = Instant::now();
    let late = Node::start(&redis.url(), &args);
    await_games(&late, count);
    println!("a late server has {count} games {:.2?} after its start", start.elapsed());
    let [own, copy] =
        [resident_bytes(&first)?, resident_bytes(&late)?].map(|b| (b - empty) / count);
    println!("resident bytes for each game: {own} on its own server, {copy} for a copy");
    print_redis_memory(&redis, "after the snapshot")?;

    measure_delay(&mut host, &late, &redis)?;
    ramp(&mut host, &late)?;
    print_redis_memory(&redis, "after the ramp")?;
    drop(late);
    measure_requests(&redis, count)
}
