//! Escapes text, and fits it into columns without splitting a character.

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::terminal;

pub(super) fn span(text: &str) -> Span<'static> {
    Span::raw(terminal::escape(text))
}

/// The start of `text`, with an ellipsis if there is more.
pub(super) fn clip(text: &str, width: usize) -> Span<'static> {
    let whole = span(text);
    if whole.width() <= width {
        return whole;
    }
    let kept = fitting(symbols(&whole), width.saturating_sub(1));
    Span::raw(format!("{}…", &whole.content[..kept]))
}

/// The end of `text`.
pub(super) fn tail(text: &str, width: usize) -> Span<'static> {
    let whole = span(text);
    let kept = fitting(Vec::from_iter(symbols(&whole)).into_iter().rev(), width);
    Span::raw(whole.content[whole.content.len() - kept..].to_owned())
}

/// Breaks `text` at spaces where it can, into a row of `first` columns and then rows of `width`.
pub(super) fn wrap(text: &str, first: usize, width: usize) -> Vec<Span<'static>> {
    let escaped = terminal::escape(text);
    let (mut rest, mut room, mut rows) = (escaped.as_str(), first, Vec::new());
    loop {
        let mut end = fitting(symbols(&Span::raw(rest)), room);
        if end < rest.len() && !rest[end..].starts_with(' ') {
            end = rest[..end].rfind(' ').map_or(end, |space| space + 1);
        }
        rows.push(Span::raw(rest[..end].to_owned()));
        rest = rest[end..].trim_start();
        if rest.is_empty() || (end == 0 && room == width) {
            return rows;
        }
        room = width;
    }
}

fn symbols<'a>(span: &'a Span) -> impl Iterator<Item = &'a str> {
    span.styled_graphemes(Style::new()).map(|grapheme| grapheme.symbol)
}

/// The bytes in as many of `symbols` as fit.
fn fitting<'a>(symbols: impl Iterator<Item = &'a str>, width: usize) -> usize {
    let lengths = symbols.scan(width, |room, symbol| {
        *room = room.checked_sub(symbol.width())?;
        Some(symbol.len())
    });
    lengths.sum()
}
