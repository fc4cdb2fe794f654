//! What the back ends share in reading a schema's doc text.

/// Control characters, and the bidirectional overrides that compilers refuse.
pub(super) fn is_hidden(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Makes all white space a space, and spells out the hidden characters.
pub(super) fn visible(line: &str) -> String {
    let mut shown = String::new();
    for character in line.chars() {
        match character {
            c if c.is_whitespace() => shown.push(' '),
            c if is_hidden(c) => shown.extend(c.escape_unicode()),
            c => shown.push(c),
        }
    }
    shown
}

/// The span between single backticks with which `text` starts.
pub(super) fn code_span(text: &str) -> Option<&str> {
    let (code, after) = text.strip_prefix('`')?.split_once('`')?;
    (!code.trim().is_empty() && !after.starts_with('`')).then(|| &text[..code.len() + 2])
}

/// Whether Markdown could take `character` for markup within a line.
pub(super) fn is_inline_markup(before: &str, character: char, after: &str) -> bool {
    let within_word =
        before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
    "\\`*[]<>|~&".contains(character) || (character == '_' && !within_word)
}
