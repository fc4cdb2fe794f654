//! Five minutes of hosts, watchers and chatters coming and going at a real server on loopback.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use lobby_client::{Client, Connection, Event, Filter, HostId, Mode, Offer, Options};
use lobby_tests::figures::memory_bytes;
use lobby_tests::process::Server;

const MINUTES: u32 = 5;
const RESIDENTS: usize = 30;
const ARRIVAL_GAP: Duration = Duration::from_millis(50);
/// Longer than the expiry. A guest that has left keeps its port so long, so that no other gets it.
const AFTERMATH: Duration = Duration::from_secs(25);

enum Role {
    Host(HostId),
    Watcher,
    Chatter(String),
}

struct Guest {
    name: String,
    role: Role,
    connection: Connection,
    /// `None` for a resident.
    leaves_at: Option<Instant>,
    has_left: bool,
    /// Whether it leaves without a word.
    vanishes: bool,
}

struct Soak {
    udp: SocketAddr,
    tcp: SocketAddr,
    random: fastrand::Rng,
    guests: Vec<Guest>,
    arrivals: usize,
    lines_heard: usize,
    observer: Connection,
    /// The names of the games that the observer has, and of those whose hosts are still there.
    listed: HashSet<String>,
    owed: HashSet<String>,
}

fn client(server: SocketAddr, mode: Mode) -> Result<Client> {
    let mut options = Options::default();
    options.mode = mode;
    Ok(Client::new([server], options, Instant::now())?)
}

impl Soak {
    fn new(server: &Server) -> Result<Self> {
        let (udp, tcp) = (server.address, server.read_tcp_address());
        let mut observer = Connection::open(client(udp, Mode::Auto)?)?;
        observer.client().watch(&Filter::default())?;
        let (random, (guests, listed, owed)) = (fastrand::Rng::with_seed(1), Default::default());
        Ok(Self { udp, tcp, random, guests, arrivals: 0, lines_heard: 0, observer, listed, owed })
    }

    /// Residents, which all host, come first.
    fn admit(&mut self) -> Result<()> {
        let (name, is_resident) = (format!("guest {}", self.arrivals), self.arrivals < RESIDENTS);
        let kind = self.random.u8(..if is_resident { 4 } else { 8 });
        let mut connection = match kind {
            0 => Connection::open(client(self.udp, Mode::Plain)?),
            1 => Connection::open(client(self.udp, Mode::Selective)?),
            2 | 4 | 6 => Connection::open(client(self.udp, Mode::Auto)?),
            _ => Connection::open_tcp(client(self.tcp, Mode::Auto)?),
        }?;
        let client = connection.client();
        let role = match kind {
            0..4 => {
                self.owed.insert(name.clone());
                Role::Host(client.host(&Offer::new(&name, "race", 16))?)
            }
            4..6 => client.watch(&Filter::default()).map(|()| Role::Watcher)?,
            _ => {
                let room = format!("room {}", self.arrivals / 100);
                client.join(&room, &name).map(|_| Role::Chatter(room))?
            }
        };
        let stay = Duration::from_millis(self.random.u64(3_000..8_000));
        let (leaves_at, vanishes) =
            ((!is_resident).then(|| Instant::now() + stay), self.random.bool());
        self.guests.push(Guest { name, role, connection, leaves_at, has_left: false, vanishes });
        self.arrivals += 1;
        Ok(())
    }

    fn turn(&mut self) -> Result<()> {
        let now = Instant::now();
        self.observe()?;
        self.guests.retain(|guest| guest.leaves_at.is_none_or(|at| now < at + AFTERMATH));
        for guest in self.guests.iter_mut().filter(|guest| !(guest.has_left && guest.vanishes)) {
            while let Some(event) = guest.connection.poll()? {
                self.lines_heard += usize::from(matches!(event, Event::Line { .. }));
            }
            let client = guest.connection.client();
            match &guest.role {
                _ if guest.has_left => {}
                _ if guest.leaves_at.is_some_and(|at| at <= now) => {
                    let was_owed = self.owed.remove(&guest.name);
                    ensure!(
                        !was_owed || self.listed.contains(&guest.name),
                        "{} was never listed",
                        guest.name
                    );
                    guest.has_left = true;
                    if !guest.vanishes {
                        client.close();
                    }
                }
                _ if self.random.u8(..20) != 0 => {}
                Role::Host(game) => client.set_players(*game, self.random.u16(..=16))?,
                Role::Chatter(room) => client.say(room, "good game")?,
                Role::Watcher => {}
            }
        }
        thread::sleep(ARRIVAL_GAP.saturating_sub(now.elapsed()));
        Ok(())
    }

    fn observe(&mut self) -> Result<()> {
        while let Some(event) = self.observer.poll()? {
            match event {
                Event::GameAdded { game, .. } => drop(self.listed.insert(game.name)),
                Event::GameRemoved { game, .. } => {
                    ensure!(!self.owed.contains(&game.name), "the game of {} was lost", game.name);
                    self.listed.remove(&game.name);
                }
                Event::ServerSilent => bail!("the server fell silent"),
                _ => {}
            }
        }
        Ok(())
    }
}

fn resident_kib(server: &Server) -> Result<usize> {
    Ok(memory_bytes(server.process.id(), "VmRSS")? / 1024)
}

fn main() -> Result<()> {
    rlimit::increase_nofile_limit(8192)?;
    let server = Server::start(&["--tcp", "127.0.0.1:0"]);
    let (mut soak, start, mut memory) = (Soak::new(&server)?, Instant::now(), Vec::new());
    for minute in 1..=MINUTES {
        while start.elapsed() < Duration::from_secs(60) * minute {
            soak.admit()?;
            soak.turn()?;
        }
        let (kib, games) = (resident_kib(&server)?, soak.listed.len());
        let Soak { arrivals, lines_heard, .. } = soak;
        println!(
            "minute {minute}: {kib} KiB, {games} games, {arrivals} guests and {lines_heard} lines so far"
        );
        memory.push(kib);
    }
    while soak.guests.len() > RESIDENTS {
        soak.turn()?;
    }
    ensure!(soak.listed == soak.owed, "the list is not the residents': {:?}", soak.listed);
    ensure!(memory[memory.len() - 1] <= memory[1] * 11 / 10, "memory grew by over a tenth");
    println!("no game was lost, and only the {RESIDENTS} residents' are left");
    Ok(())
}
