//! Reads the settings file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::settings::Settings;

/// Enough for a ban list of 300,000 networks.
const MAX_BYTES: u64 = 8 << 20;
/// The YAML parser's time grows with the square of the depth. Settings need a depth of two.
const MAX_BRACKET_DEPTH: usize = 64;

pub(crate) fn read(path: &Path) -> Result<Settings> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    parse(&bytes).with_context(|| path.display().to_string())
}

fn parse(bytes: &[u8]) -> Result<Settings> {
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed, "it is not UTF-8 text");
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"[{".contains(&byte)))
            .saturating_sub(b"]}".contains(&byte).into());
        Some(*depth)
    });
    ensure!(depths.max() <= Some(MAX_BRACKET_DEPTH), "brackets nest over {MAX_BRACKET_DEPTH} deep");

    let mut found = None;
    for document in serde_yaml::Deserializer::from_str(&text) {
        // A key in the message is the file's text, which must not drive the terminal.
        let clean = |error: serde_yaml::Error| {
            anyhow!(without_password(&placed(&error)).replace(char::is_control, "?"))
        };
        if let Some(settings) = Option::deserialize(document).map_err(clean)? {
            ensure!(found.replace(settings).is_none(), "it has settings on both sides of a `---`");
        }
    }
    Ok(found.unwrap_or_default())
}

/// The library names the place last, and not at all for the file's first character.
fn placed(error: &serde_yaml::Error) -> String {
    let Some(place) = error.location() else { return error.to_string() };
    let (line, column) = (place.line(), place.column());
    let cause = error.to_string().replacen(&format!(" at line {line} column {column}"), "", 1);
    format!("line {line}, column {column}: {cause}")
}

/// A mistyped `redis` line is quoted whole, as a key or as the file's only value.
fn without_password(message: &str) -> String {
    match message.split_once("://").and_then(|(start, rest)| Some((start, rest.rsplit_once('@')?)))
    {
        Some((start, (_, end))) => format!("{start}://***@{end}"),
        None => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use lobby_server::Config;

    use super::*;

    const CLEAN: &str =
        "version: 1\nexpiry: 8s\nmax-games: 7\ntrust: none\nban:\n  - 192.0.2.0/24\n";

    fn config(bytes: impl AsRef<[u8]>) -> Config {
        parse(bytes.as_ref()).unwrap().into_config()
    }

    #[test]
    fn file_as_people_save_it_reads_like_a_clean_one() {
        let clean = config(CLEAN);
        assert_eq!((clean.max_games, clean.ping_interval), (7, Duration::from_secs(2)));
        assert_eq!((clean.trust.len(), clean.ban[0].to_string()), (0, "192.0.2.0/24".to_owned()));
        let utf16 = format!("\u{feff}{CLEAN}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>();
        assert_eq!(config(utf16), clean);
        assert_eq!(config(format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"))), clean);
        assert_eq!(
            config(format!("---\n{}exempt:\ntcp:\n---\n", CLEAN.replace('7', "'7'"))),
            clean
        );
        assert_eq!(config("# nothing yet\n"), Config::default());
    }

    #[test]
    fn mistyped_line_does_not_show_its_password() {
        for text in ["redis:URL", "redis = URL", "redis URL:", "{redis:URL}"] {
            let text = text.replace("URL", "redis://:sw0rd@fish@10.0.0.2");
            let error = parse(text.as_bytes()).err().unwrap().to_string();
            assert!(error.contains("redis://***@10.0.0.2") && !error.contains("sw0rd"), "{error}");
        }
    }

    #[test]
    fn mistake_is_named_with_its_line() {
        let deep = "[".repeat(80_000);
        for (text, expected) in [
            ("max-game: 1", "line 1, column 1: unknown field `max-game`"),
            ("expiry: 8s\nmax_games: 1", "line 2, column 1: unknown field `max_games`"),
            ("\nexpiry: 20", "line 2, column 9: expiry: time unit needed"),
            ("ban:\n- 10.0.0.0/8\n- 10.0.0/8", "line 3, column 3: ban[1]: expected a network"),
            ("version: 2", "line 1, column 10: version: this server knows only version 1"),
            ("expiry: 8s\nexpiry: 9s", "line 1, column 1: duplicate field `expiry`"),
            ("expiry: 8s\n---\nexpiry: 9s", "it has settings on both sides"),
            (&deep, "brackets nest"),
        ] {
            let error = parse(text.as_bytes()).err().unwrap().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
