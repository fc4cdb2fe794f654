//! `pretend`: made-up games, for trying out a lobby or a server browser.

use std::ops::Range;
use std::time::{Duration, Instant};

use lobby_client::{Mode, Offer};

use crate::remote::Remote;

const TICK: Duration = Duration::from_millis(250);

/// One game in this many changes at each tick, which is 1% a second.
const GAMES_PER_CHANGE: usize = 400;

const MOODS: [&str; 7] = ["Frozen", "Dusty", "Sunken", "Neon", "Quiet", "Burning", "Lost"];
const PLACES: [&str; 6] = ["Harbour", "Canyon", "Citadel", "Orchard", "Foundry", "Outpost"];
const TYPES: [&str; 5] = ["deathmatch", "capture", "co-op", "race", "survival"];
const REGIONS: [&str; 4] = ["europe", "america", "asia", "oceania"];
const PORTS: Range<usize> = 20_000..60_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many games
    #[arg(value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
}

pub(crate) fn run(remote: &mut Remote, args: &Args, mode: Mode) -> anyhow::Result<()> {
    let offers = (0..args.count as usize).map(|index| remote.client().host(&made_up(index, mode)));
    let games = offers.collect::<Result<Vec<_>, _>>()?;
    let what = format!("{} made-up game{}", games.len(), if games.len() == 1 { "" } else { "s" });
    loop {
        let tick = Instant::now() + TICK;
        while let Some(left) = tick.checked_duration_since(Instant::now()) {
            remote.serve(&what, Some(left))?;
        }
        for _ in 0..games.len().div_ceil(GAMES_PER_CHANGE) {
            let game = games[fastrand::usize(..games.len())];
            let Offer { players, max_players, .. } = remote.client().offer(game)?;
            let joins = players == 0 || (players < max_players && fastrand::bool());
            remote.client().set_players(game, if joins { players + 1 } else { players - 1 })?;
        }
    }
}

fn made_up(index: usize, mode: Mode) -> Offer {
    let (mood, place) = (MOODS[index % MOODS.len()], PLACES[index % PLACES.len()]);
    let name = format!("{mood} {place} {}", index + 1);
    let mut offer = Offer::new(name, TYPES[index % TYPES.len()], 4 << fastrand::u8(..4));
    offer.players = fastrand::u16(..=offer.max_players);
    if mode == Mode::Auto {
        offer.port = u16::try_from(PORTS.start + index % PORTS.len()).ok();
        let properties = [("map", place), ("region", REGIONS[index % REGIONS.len()])];
        offer.properties = properties.map(|(key, value)| (key.into(), value.to_lowercase())).into();
    }
    offer
}
