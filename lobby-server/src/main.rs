//! The `lobby-server` command.

use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use lobby_server::{Config, IpNet, Server};

/// A game lobby: hosts register games, and players list them.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Listen for UDP here; may be repeated [default: port 5555, on IPv4 and IPv6]
    #[arg(long, value_name = "ADDR")]
    bind: Vec<SocketAddr>,
    /// Also listen for TCP here, for players whose network blocks UDP
    #[arg(long, value_name = "ADDR")]
    tcp: Option<SocketAddr>,
    /// Serve this network at once and without limits; may be repeated [default: loopback]
    #[arg(long, value_name = "CIDR|none", value_parser = network)]
    trust: Vec<Option<IpNet>>,
    /// Remove a host's games after so long without an answer [default: 20s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    expiry: Option<Duration>,
    /// Ping each host this often [default: 5s, or a quarter of a shorter expiry]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    ping_interval: Option<Duration>,
    /// List at most so many games [default: 100000]
    #[arg(long, value_name = "N")]
    max_games: Option<usize>,
}

fn network(text: &str) -> Result<Option<IpNet>, &'static str> {
    if text == "none" {
        return Ok(None);
    }
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map(Some).map_err(|_| "expected a network such as 10.0.0.0/8, an address, or `none`")
}

impl Arguments {
    fn into_config(self) -> Config {
        let mut config = Config::default();
        (config.bind, config.tcp) = (self.bind, self.tcp);
        if !self.trust.is_empty() {
            config.trust = self.trust.into_iter().flatten().collect();
        }
        config.expiry = self.expiry.unwrap_or(config.expiry);
        config.ping_interval =
            self.ping_interval.unwrap_or(config.ping_interval.min(config.expiry / 4));
        config.max_games = self.max_games.unwrap_or(config.max_games);
        config
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    match serve(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn serve(arguments: Arguments) -> anyhow::Result<()> {
    let server = Server::bind(arguments.into_config())?;
    let udp = server.udp_addresses().into_iter().map(|address| ("udp", address));
    for (scheme, address) in udp.chain(server.tcp_address().map(|address| ("tcp", address))) {
        // Nobody may be reading, which is no reason not to serve.
        let _ = writeln!(io::stdout(), "listening on {scheme}://{address}");
    }
    Ok(server.run()?)
}
