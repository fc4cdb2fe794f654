//! The text of a schema file, and places in it.

use std::ops::Range;

use crate::diagnostic::Diagnostic;

/// The largest schema file, in bytes.
pub(crate) const MAX_BYTES: usize = 8 << 20;

/// A range of bytes in [`Source::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

/// A decoded schema file, in which every line ends with `\n` alone.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
}

/// The line on which a span starts.
#[derive(Debug)]
pub(crate) struct Excerpt {
    pub(crate) number: usize,
    pub(crate) line: String,
    /// The part of `line` that the span covers.
    pub(crate) marked: Range<usize>,
}

impl Source {
    /// Decodes `bytes`. The text comes back beside any mistake, so that a report can quote it.
    pub(crate) fn decode(name: String, bytes: &[u8]) -> (Self, Result<(), Diagnostic>) {
        if bytes.len() > MAX_BYTES {
            let message = format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20);
            let source = Self { name, text: String::new() };
            return (source, Err(Diagnostic::new(Span::default(), message)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let outcome = check_characters(&text, malformed);
        (Self { name, text }, outcome)
    }

    pub(crate) fn excerpt(&self, span: Span) -> Excerpt {
        let start = self.text.floor_char_boundary(span.start.min(self.text.trim_end().len()));
        let (before, after) = self.text.split_at(start);
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line_end = start + after.find('\n').unwrap_or(after.len());
        let end = self.text.floor_char_boundary(span.end.clamp(start, line_end));
        Excerpt {
            number: before.matches('\n').count() + 1,
            line: self.text[line_start..line_end].to_owned(),
            marked: start - line_start..end - line_start,
        }
    }
}

/// The YAML parser refuses these characters too, but cannot say on which line they are.
fn check_characters(text: &str, malformed: bool) -> Result<(), Diagnostic> {
    for (start, character) in text.char_indices() {
        let message = match character {
            '\n' | '\t' => continue,
            char::REPLACEMENT_CHARACTER if malformed => "the file is not valid UTF-8".to_owned(),
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                format!("YAML does not allow the character U+{:04X}", u32::from(c))
            }
            _ => continue,
        };
        let span = Span { start, end: start + character.len_utf8() };
        return Err(Diagnostic::new(span, message).help("save the file as plain text in UTF-8"));
    }
    Ok(())
}
