//! Turns a schema's doc text into doc comments that rustdoc shows as it was written.
//!
//! Only paragraphs, `code spans` and web addresses keep a meaning. Everything else is escaped, so
//! no text becomes a doctest, a broken link or HTML.

use proc_macro2::TokenStream;
use quote::quote;

use crate::output::text::{code_span, is_inline_markup, visible};

/// Leaves room for the indentation and the slashes within 100 columns.
const WIDTH: usize = 92;

pub(super) fn attributes(text: &str) -> TokenStream {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        let line = visible(line);
        let words = words(&line);
        // An item of a list stays on a line of its own by starting a paragraph.
        let breaks = words.first().is_none_or(|word| is_bullet(word));
        if breaks && lines.last().is_some_and(|last| !last.is_empty()) {
            lines.push(String::new());
        }
        lines.extend(fill(&words));
    }
    quote!(#(#[doc = #lines])*)
}

/// Splits a line at the spaces outside code spans, and escapes each word.
fn words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        let mut word = String::new();
        while let Some(character) = rest.chars().next().filter(|&c| c != ' ') {
            let taken = if let Some(span) = code_span(rest).filter(|_| !word.ends_with('`')) {
                word += span;
                span.len()
            } else if let Some(address) = web_address(rest) {
                word.extend(["<", address, ">"]);
                address.len()
            } else {
                if is_inline_markup(&word, character, &rest[character.len_utf8()..]) {
                    word.push('\\');
                }
                word.push(character);
                character.len_utf8()
            };
            rest = &rest[taken..];
        }
        words.push(word);
        rest = rest.trim_start();
    }
    words
}

/// The web address with which `text` starts, without the punctuation of the sentence around it.
fn web_address(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
    let tail = rest.split([' ', '<', '>', '`', '"']).next()?;
    let tail = tail.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'']);
    Some(&text[..text.len() - rest.len() + tail.len()])
}

fn is_bullet(word: &str) -> bool {
    matches!(word, "-" | "+" | "\\*") || is_ordinal(word)
}

fn is_ordinal(word: &str) -> bool {
    let digits = word.strip_suffix(['.', ')']).unwrap_or_default();
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Lays words out in lines, each with the space that follows `///`.
fn fill(words: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() <= WIDTH => line.extend([" ", word]),
            // At the start of a line these would open a heading, a list or a table.
            _ if word.starts_with(['#', '-', '+', '=', ':']) => lines.push(format!(" \\{word}")),
            _ if is_ordinal(word) => {
                let (digits, mark) = word.split_at(word.len() - 1);
                lines.push(format!(" {digits}\\{mark}"));
            }
            _ => lines.push(format!(" {word}")),
        }
    }
    lines
}
