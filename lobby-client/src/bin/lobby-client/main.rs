//! The `lobby-client` command.

mod host;
mod list;
mod ping;
mod pretend;
mod remote;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use lobby_client::{Error, Mode, Options};

use crate::remote::Remote;

/// Hosts and lists games on a lobby server.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// The lobby to talk to
    #[arg(long, global = true, value_name = "HOST[:PORT]", default_value = "localhost:5555")]
    server: String,
    /// Speak only base messages, in this form
    #[arg(long, global = true)]
    form: Option<Form>,
    /// Use TCP, if the network blocks UDP; the lobby must run with --tcp
    #[arg(long, global = true)]
    tcp: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// Every message carries all its fields
    Plain,
    /// An update carries only the fields that changed
    Selective,
}

#[derive(Subcommand)]
enum Command {
    /// Measure the round trip to the lobby
    Ping(ping::Args),
    /// Keep a game on the list until interrupted
    ///
    /// Input lines change it: `players N`, `max-players N`, `name NAME` or `type TYPE`.
    Host(host::Args),
    /// Print the games, oldest first
    List(list::Args),
    /// Host made-up games, whose player counts change, until interrupted
    Pretend(pretend::Args),
}

fn main() -> ExitCode {
    let Err(error) = run(Args::parse()) else { return ExitCode::SUCCESS };
    // A reader that closes the pipe has all that it wants.
    if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    terminal::note(format_args!("error: {error:#}"));
    match error.downcast_ref() {
        Some(Error::BadAddress(_) | Error::BadOffer(_) | Error::PlainOverTcp) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}

fn run(args: Args) -> anyhow::Result<()> {
    let mut options = Options::default();
    options.mode = match args.form {
        None => Mode::Auto,
        Some(Form::Plain) => Mode::Plain,
        Some(Form::Selective) => Mode::Selective,
    };
    let remote = Remote::open(args.server, options, args.tcp)?;
    match args.command {
        Command::Ping(args) => ping::run(remote, &args),
        Command::Host(args) => host::run(remote, args),
        Command::List(args) => list::run(remote, &args),
        Command::Pretend(args) => pretend::run(remote, &args),
    }
}
