//! Turns a schema's doc text into Markdown that shows it as it was typed.

use crate::output::text::{code_span, is_hidden, is_inline_markup};

/// One line for each paragraph.
pub(super) fn paragraphs(doc: Option<&str>) -> Vec<String> {
    let lines: Vec<_> = doc.unwrap_or_default().lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    paragraphs.map(|lines| escape(&lines.join(" "))).collect()
}

/// The whole text on one line, as a table needs it.
pub(super) fn cell(doc: Option<&str>) -> String {
    paragraphs(doc).join("<br>")
}

fn escape(text: &str) -> String {
    let mut out = String::new();
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        let (before, after) = (&text[..text.len() - rest.len()], &rest[character.len_utf8()..]);
        if let Some(span) = safe_code_span(rest).filter(|_| !before.ends_with('`')) {
            out += span;
            rest = &rest[span.len()..];
            continue;
        }
        match character {
            c if c.is_whitespace() => out.push(' '),
            c if is_hidden(c) => out.extend(c.escape_unicode()),
            c if is_markup(before, c, after) => out.extend(['\\', c]),
            c => out.push(c),
        }
        rest = after;
    }
    out
}

fn is_markup(before: &str, character: char, after: &str) -> bool {
    match character {
        '$' => true,
        '#' | '-' | '+' => before.is_empty(),
        // A list's number has at most nine digits.
        '.' | ')' => before.len() <= 9 && before.bytes().all(|byte| byte.is_ascii_digit()),
        _ => is_inline_markup(before, character, after),
    }
}

/// The span with which `text` starts, unless it holds something that would break a table row.
fn safe_code_span(text: &str) -> Option<&str> {
    code_span(text).filter(|span| !span.contains(|c| c == '|' || is_hidden(c)))
}
