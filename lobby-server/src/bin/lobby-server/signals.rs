//! SIGHUP reloads the settings. SIGTERM and SIGINT stop the server.

use std::thread;

use anyhow::{Context, Result};
use lobby_server::{Config, Handle};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

pub(crate) fn obey(
    server: Handle,
    load: impl Fn() -> Result<Config> + Send + 'static,
) -> Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM]).context("cannot catch signals")?;
    let serve = move || {
        for signal in &mut signals {
            if signal != SIGHUP {
                tracing::info!("stopping");
                server.stop();
            } else if let Err(error) = load().and_then(|config| Ok(server.reload(config)?)) {
                tracing::error!("the old settings stay in force: {error:#}");
            }
        }
    };
    thread::Builder::new().spawn(serve).context("cannot start a thread")?;
    Ok(())
}
