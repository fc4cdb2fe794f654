//! `list`: the games, as a table or as JSON.

use std::io;

use lobby_client::{Event, Game};
use unicode_width::UnicodeWidthStr;

use crate::remote::Remote;
use crate::terminal;

/// A column is padded to no more than this, so that one huge name cannot multiply the output.
const MAX_WIDTH: usize = 128;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only the oldest N games
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct JsonGame<'a> {
    name: &'a str,
    r#type: &'a str,
    players: u16,
    max_players: u16,
    ping_ms: f64,
}

impl<'a> From<&'a Game> for JsonGame<'a> {
    fn from(game: &'a Game) -> Self {
        let Game { name, game_type, players, max_players, .. } = game;
        let ping_ms = ping_ms(game).unwrap_or(0.0);
        Self { name, r#type: game_type, players: *players, max_players: *max_players, ping_ms }
    }
}

pub(crate) fn run(mut remote: Remote, args: &Args) -> anyhow::Result<()> {
    remote.client().list(args.limit);
    let games = remote.answer(|event| match event {
        Event::Listed { games, .. } => Some(games),
        _ => None,
    })?;
    if args.json {
        terminal::print(serde_json::to_string(&Vec::from_iter(games.iter().map(JsonGame::from)))?)?;
    } else if games.is_empty() {
        terminal::print("no games")?;
    } else {
        print_table(&games)?;
    }
    Ok(())
}

fn ping_ms(game: &Game) -> Option<f64> {
    game.ping.map(|ping| ping.as_micros() as f64 / 1e3)
}

fn print_table(games: &[Game]) -> io::Result<()> {
    let heading = ["NAME", "TYPE", "PLAYERS", "PING (LOBBY TO HOST)"].map(String::from);
    let rows = Vec::from_iter([heading].into_iter().chain(games.iter().map(cells)));
    let widths: [usize; 4] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(MAX_WIDTH)
    });
    rows.iter().try_for_each(|row| {
        let [a, b, c, d] =
            std::array::from_fn(|i| " ".repeat(widths[i].saturating_sub(row[i].width())));
        let [name, game_type, players, ping] = row;
        terminal::print(format_args!("{name}{a}  {game_type}{b}  {c}{players}  {d}{ping}"))
    })
}

/// Escaped here already, since that changes their width.
fn cells(game: &Game) -> [String; 4] {
    [
        terminal::escape(&game.name),
        terminal::escape(&game.game_type),
        format!("{}/{}", game.players, game.max_players),
        ping_ms(game).map_or("-".to_owned(), |ms| format!("{ms:.1} ms")),
    ]
}
