//! Every setting, once: each is both a flag and a key of the file.

use std::net::{IpAddr, SocketAddr};

use lobby_server::{Config, RedisUrl};
use serde::Deserialize;

use crate::values::{self, Network, Span, Version};

/// Declares `Settings` from its lists and its single values, which have the names of `Config`'s.
macro_rules! settings {
    (
        lists { $($(#[$list_meta:meta])* $list:ident: $element:ty,)* }
        values { $($(#[$meta:meta])* $name:ident: $value:ty,)* }
    ) => {
        #[derive(Clone, Default, clap::Args, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "`key: value` lines")]
        pub(crate) struct Settings {
            /// Of the file's format.
            #[arg(skip)]
            version: Version,
            $($(#[$list_meta])* #[arg(long)] #[serde(deserialize_with = "values::list")]
            $list: Option<Vec<$element>>,)*
            $($(#[$meta])* #[arg(long)] #[serde(deserialize_with = "values::single")]
            $name: Option<$value>,)*
        }

        impl Settings {
            /// These settings, and where they are silent the others.
            pub(crate) fn or(self, other: Self) -> Self {
                Self {
                    version: self.version,
                    $($list: self.$list.or(other.$list),)*
                    $($name: self.$name.or(other.$name),)*
                }
            }

            fn overwrite(self, config: &mut Config) {
                $(if let Some(list) = self.$list {
                    config.$list = list.into_iter().filter_map(Into::into).collect();
                })*
                $(if let Some(value) = self.$name {
                    config.$name = value.into();
                })*
            }
        }
    };
}

settings! {
    lists {
        /// Listen for UDP here; may be repeated [default: port 5555, on IPv4 and IPv6]
        #[arg(value_name = "ADDR")]
        bind: SocketAddr,
        /// Serve this network at once and without limits; may be repeated [default: loopback]
        #[arg(value_name = "CIDR|none")]
        trust: Network,
        /// Let this network have any number of games, sessions and connections; may be repeated
        #[arg(value_name = "CIDR|none")]
        exempt: Network,
        /// Ignore this network; may be repeated
        #[arg(value_name = "CIDR|none")]
        ban: Network,
    }
    values {
        /// Also listen for TCP here, for players whose network blocks UDP
        #[arg(value_name = "ADDR")]
        tcp: SocketAddr,
        /// Serve a page with the list, /games, /metrics and /healthz over HTTP here
        #[arg(value_name = "ADDR")]
        http: SocketAddr,
        /// Share one lobby with other servers, through redis://[USER:PASSWORD@]HOST[:PORT][/DB]
        #[arg(value_name = "URL")]
        redis: RedisUrl,
        /// Start this lobby's keys in Redis with this [default: lobby]
        #[arg(value_name = "TEXT")]
        redis_prefix: String,
        /// Keep so many batches of changes in Redis [default: 2048]
        #[arg(value_name = "N")]
        redis_retain: usize,
        /// Show outsiders this address for hosts on the lobby's own machine or network
        #[arg(value_name = "IP")]
        public_address: IpAddr,
        /// Remove a host's games after so long without an answer [default: 20s]
        #[arg(value_name = "TIME")]
        expiry: Span,
        /// Ping each host this often [default: 5s, or a quarter of a shorter expiry]
        #[arg(value_name = "TIME")]
        ping_interval: Span,
        /// The most games on the list [default: 100000]
        #[arg(value_name = "N", help_heading = "Limits")]
        max_games: usize,
        /// The most games from one untrusted IPv4 address or IPv6 /64 [default: 32]
        #[arg(value_name = "N", help_heading = "Limits")]
        max_games_per_address: usize,
        /// The most sessions [default: 100000]
        #[arg(value_name = "N", help_heading = "Limits")]
        max_sessions: usize,
        /// The most sessions from one untrusted address [default: 64]
        #[arg(value_name = "N", help_heading = "Limits")]
        max_sessions_per_address: usize,
        /// The most TCP connections [default: 10000]
        #[arg(value_name = "N", help_heading = "Limits")]
        max_connections: usize,
        /// The most TCP connections from one untrusted address [default: 32]
        #[arg(value_name = "N", help_heading = "Limits")]
        max_connections_per_address: usize,
        /// Replies each second to one untrusted address [default: 50]
        #[arg(value_name = "N", help_heading = "Limits")]
        replies_per_second: u32,
        /// Close a TCP connection after so long without a message [default: 30s]
        #[arg(value_name = "TIME", help_heading = "Limits")]
        tcp_idle_timeout: Span,
        /// Close a TCP connection whose message takes so long to arrive [default: 10s]
        #[arg(value_name = "TIME", help_heading = "Limits")]
        tcp_message_timeout: Span,
    }
}

impl Settings {
    pub(crate) fn into_config(self) -> Config {
        let (mut config, interval_is_given) = (Config::default(), self.ping_interval.is_some());
        self.overwrite(&mut config);
        if !interval_is_given {
            config.ping_interval = config.ping_interval.min(config.expiry / 4);
        }
        config
    }
}
