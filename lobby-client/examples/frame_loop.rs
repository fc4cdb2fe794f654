//! A game that hosts itself, follows the list and greets a chat room, all from its frame loop.
//!
//! Start a `lobby-server`, then `cargo run -p lobby-client --example frame_loop [HOST[:PORT]]`.

use std::error::Error;
use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use lobby_client::{Client, Connection, Event, Filter, Offer, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let server = std::env::args().nth(1).unwrap_or_else(|| "localhost".to_owned());
    play(&server, &mut io::stdout())
}

/// Runs until the game has seen itself on the list and heard its own greeting.
pub(crate) fn play(server: &str, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let client = Client::new(lobby_client::resolve(server)?, Options::default(), Instant::now())?;
    let mut lobby = Connection::open(client)?;

    let mut offer = Offer::new("Harbour", "capture", 8);
    offer.port = Some(7777);
    offer.properties.insert("map".into(), "docks".into());
    lobby.client().host(&offer)?;
    lobby.client().watch(&Filter::default())?;
    lobby.client().join("lobby", "ada")?;
    lobby.client().say("lobby", "Harbour is open")?;

    let mut listed = false;
    while !listed || lobby.client().pending_lines() > 0 {
        while let Some(event) = lobby.poll()? {
            match event {
                Event::GameAdded { game, .. } => {
                    writeln!(out, "{:?} at {:?}", game.name, game.address)?;
                    listed |= game.name == offer.name;
                }
                Event::Line { name, text, .. } => writeln!(out, "{name}: {text}")?,
                Event::Refused { reason, .. } => return Err(reason.into()),
                Event::ServerSilent => return Err(format!("no answer from {server}").into()),
                _ => {}
            }
        }
        // The game updates and draws here.
        thread::sleep(Duration::from_millis(16));
    }
    Ok(lobby.close()?)
}
