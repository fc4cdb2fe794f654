//! `host`: one game, changed by lines of input.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use lobby_client::{Client, HostId, Offer, Waker};

use crate::remote::Remote;
use crate::terminal;

const MAX_LINE_LEN: usize = 4096;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The name that players see
    #[arg(long)]
    name: String,
    /// The kind of game, such as its mode
    #[arg(long = "type", value_name = "TYPE")]
    game_type: String,
    /// Places in the game
    #[arg(long, value_name = "N")]
    max_players: u16,
    /// Players in the game at the start
    #[arg(long, value_name = "N", default_value_t = 0)]
    players: u16,
}

pub(crate) fn run(mut remote: Remote, args: Args) -> Result<()> {
    let mut offer = Offer::new(args.name, args.game_type, args.max_players);
    offer.players = args.players;
    let game = remote.client().host(&offer)?;
    let lines = read_input(remote.connection.waker()).context("cannot read standard input")?;
    loop {
        let name = remote.client().offer(game)?.name;
        remote.serve(&format!("`{name}`"), None)?;
        for line in lines.try_iter() {
            if let Err(error) = line.and_then(|line| obey(remote.client(), game, &line)) {
                terminal::note(format_args!("warning: {error:#}"));
            }
        }
    }
}

fn obey(client: &mut Client, game: HostId, line: &str) -> Result<()> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let (field, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let value = value.trim_start();
    let count =
        || value.parse().ok().with_context(|| format!("`{line}` needs a number from 0 to 32767"));
    let mut offer = client.offer(game)?;
    match field {
        "" => {}
        "players" => offer.players = count()?,
        "max-players" => offer.max_players = count()?,
        "name" => offer.name = value.to_owned(),
        "type" => offer.game_type = value.to_owned(),
        _ => bail!("`{line}` is not `players N`, `max-players N`, `name NAME` or `type TYPE`"),
    }
    Ok(client.update(game, &offer)?)
}

/// Reads on a thread of its own, because standard input cannot be polled on every system.
fn read_input(waker: Waker) -> io::Result<Receiver<Result<String>>> {
    let (sender, receiver) = mpsc::sync_channel(64);
    thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(line)) = read_line(&mut input) {
            if sender.send(decode(line)).is_err() || waker.wake().is_err() {
                break;
            }
        }
    })?;
    Ok(receiver)
}

/// Keeps just enough of an overlong line to show that it is one.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_LEN as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_LINE_LEN && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}

fn decode(line: Vec<u8>) -> Result<String> {
    ensure!(line.len() <= MAX_LINE_LEN, "an input line has more than {MAX_LINE_LEN} bytes");
    String::from_utf8(line).context("an input line is not UTF-8")
}
