//! The lobby's state at one moment, for those who monitor it.

use crate::Lobby;
use crate::stats::Stats;

/// All that `/metrics` and `/healthz` know. It is cheap to take, and leaves the lobby's thread.
pub(crate) struct Status {
    pub games: usize,
    pub sessions: usize,
    pub encoded_changes: u64,
    pub stats: Stats,
    pub redis: Option<RedisStatus>,
}

pub(crate) struct RedisStatus {
    /// Whether what this server writes comes back.
    pub works: bool,
    /// The other servers that are heard from.
    pub peers: usize,
}

impl Lobby {
    pub(crate) fn status(&self) -> Status {
        Status {
            games: self.game_count(),
            sessions: self.sessions.len(),
            encoded_changes: self.encoded_changes(),
            stats: self.stats.clone(),
            redis: self.cluster.as_ref().map(|cluster| RedisStatus {
                works: cluster.publisher.is_healthy(),
                peers: cluster.peers().count(),
            }),
        }
    }
}
