//! All output passes through here, so that text from the network stays text.

use std::fmt::Display;
use std::io::{self, Write};

/// Whether a terminal would obey `c` rather than show it: controls, line and paragraph separators,
/// and the marks that reorder the text around them.
fn is_command(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells such characters as `\uXXXX`, which inside a JSON string means the character itself.
pub(crate) fn escape(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_command(c) {
            shown += &format!("\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Prints a line of a command's result.
pub(crate) fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", escape(&line.to_string()))
}

/// Prints a line that the command can do without, if nobody reads it.
pub(crate) fn status(line: impl Display) {
    let _ = print(line);
}

/// Prints a line to standard error, whose own failure has nowhere to go.
pub(crate) fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escape(&line.to_string()));
}
