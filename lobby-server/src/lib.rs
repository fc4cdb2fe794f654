//! A game lobby: hosts register games, players list them, and a game goes when its host stops
//! answering pings.
//!
//! [`Server`] owns the sockets and the clock. [`Lobby`] is the same logic with neither, for those
//! who bring their own.
//!
//! ```
//! use lobby_server::{Config, Server};
//!
//! let mut config = Config::default();
//! config.bind = vec!["127.0.0.1:0".parse()?];
//! let server = Server::bind(config)?;
//! assert_ne!(server.udp_addresses()[0].port(), 0);
//!
//! let handle = server.handle();
//! let running = std::thread::spawn(|| server.run());
//! handle.stop();
//! running.join().unwrap()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admission;
mod budgets;
mod chat;
mod clock;
#[cfg_attr(not(feature = "redis"), allow(dead_code))]
mod cluster;
mod config;
mod error;
mod http;
mod liveness;
mod lobby;
mod outbox;
mod pace;
mod recent;
mod refusal;
mod registry;
mod round_trip;
mod route;
mod sessions;
mod socket;
mod source;
mod stats;
mod status;
mod viewer;

pub use config::{Config, RedisUrl};
pub use error::Error;
pub use ipnet::IpNet;
pub use lobby::Lobby;
pub use route::Route;
pub use socket::{Handle, Server};
