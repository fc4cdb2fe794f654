//! What a player would see, built from a client's events alone.

use std::collections::BTreeMap;

use lobby_client::{Filter, Game, GameId};

use crate::*;

pub struct Screen {
    pub address: SocketAddr,
    pub games: BTreeMap<GameId, Game>,
    /// How many games were added, changed and removed, and how many snapshots completed.
    pub counts: [usize; 4],
    pub lines: Vec<String>,
    pub joins: usize,
}

impl Screen {
    pub fn of(address: SocketAddr) -> Self {
        Self { address, games: BTreeMap::new(), counts: [0; 4], lines: Vec::new(), joins: 0 }
    }

    /// A new client that watches every game.
    pub fn watching(network: &mut Network, address: SocketAddr, mode: Mode) -> Self {
        network.add_client(address, &[LOBBY], mode).watch(&Filter::default()).unwrap();
        Self::of(address)
    }

    /// Applies the new events, each of which must be a true difference.
    pub fn refresh(&mut self, network: &mut Network) -> &mut Self {
        for event in network.take_events(self.address) {
            match event {
                Event::GameAdded { game, .. } => {
                    assert_eq!(self.games.insert(game.id.unwrap(), game), None);
                    self.counts[0] += 1;
                }
                Event::GameChanged { game, .. } => {
                    assert_ne!(self.games.insert(game.id.unwrap(), game.clone()).unwrap(), game);
                    self.counts[1] += 1;
                }
                Event::GameRemoved { game, .. } => {
                    assert_eq!(self.games.remove(&game.id.unwrap()), Some(game));
                    self.counts[2] += 1;
                }
                Event::Synced => self.counts[3] += 1,
                Event::Line { name, text, .. } => self.lines.push(format!("{name}: {text}")),
                Event::Joined { .. } => self.joins += 1,
                Event::Unreadable { .. } | Event::Refused { .. } => panic!("{event:?}"),
                _ => {}
            }
        }
        self
    }

    pub fn players(&self) -> Vec<u16> {
        self.games.values().map(|game| game.players).collect()
    }
}
