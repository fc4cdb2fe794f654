//! `host`: one game, changed by lines of input.

use anyhow::{Context, Result, bail};
use lobby_client::{Client, HostId, Offer};

use crate::remote::Remote;
use crate::{filter, stdin, terminal};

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
    /// The port on which players join, at the IP address that the lobby sees
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// A property of the game, such as its map; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = filter::property)]
    properties: Vec<(String, String)>,
}

pub(crate) fn run(remote: &mut Remote, args: Args) -> Result<()> {
    let mut offer = Offer::new(args.name, args.game_type, args.max_players);
    offer.players = args.players;
    offer.port = args.port;
    offer.properties.extend(args.properties);
    let game = remote.client().host(&offer)?;
    let lines = stdin::lines(MAX_LINE_LEN, remote.waker())?;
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
    let line = line.trim();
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
        "set" => offer.properties.extend([filter::property(value)?]),
        "unset" => {
            let removed = offer.properties.remove(value);
            removed.with_context(|| format!("the game has no property `{value}`"))?;
        }
        _ => bail!(
            "`{line}` is not `players N`, `max-players N`, `name NAME`, `type TYPE`, \
             `set KEY=VALUE` or `unset KEY`"
        ),
    }
    Ok(client.update(game, &offer)?)
}
