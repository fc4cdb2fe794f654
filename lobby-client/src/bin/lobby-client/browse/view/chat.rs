//! The room's latest lines, and the line being typed.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span, Text};

use super::{draw_field, pane, text};
use crate::browse::state::{Chat, ChatEntry, Membership};

const NAME_COLOURS: [Color; 5] =
    [Color::Yellow, Color::Green, Color::Magenta, Color::Cyan, Color::LightBlue];

/// Only a speaker's name starts at the margin, so a wrapped line cannot pass for another's.
const INDENT: &str = "  ";

pub(super) fn draw(frame: &mut Frame, area: Rect, chat: &Chat, focused: bool) {
    let mut block = pane(&format!("Chat: {}", chat.room), focused);
    let [log, field] = Layout::vertical([Fill(1), Length(1)]).areas(block.inner(area));
    if !chat.present.is_empty() {
        let names = Vec::from_iter(chat.present.iter().take(log.width.into()).map(String::as_str));
        let roster = format!(" {} here: {} ", chat.present.len(), names.join(", "));
        block = block.title_bottom(text::clip(&roster, log.width.into()));
    }
    frame.render_widget(block, area);

    let newest_first =
        chat.history.iter().rev().flat_map(|entry| rows(entry, log.width.into()).into_iter().rev());
    let mut lines = Vec::from_iter(newest_first.take(log.height.into()));
    lines.resize(log.height.into(), Line::default());
    lines.reverse();
    frame.render_widget(Text::from(lines), log);

    let placeholder = match (chat.membership, focused) {
        (Membership::Joining, _) => "joining…",
        (_, false) => "press Tab to chat",
        (Membership::Nameless, true) => "what is your name?",
        (Membership::Joined, true) => "say something",
    };
    draw_field(frame, field, &chat.draft, placeholder, focused);
}

fn rows(entry: &ChatEntry, width: usize) -> Vec<Line<'static>> {
    match entry {
        ChatEntry::Presence { name, present } => {
            let verb = if *present { "joined" } else { "left" };
            vec![text::clip(&format!("{name} {verb}"), width).dim().into()]
        }
        ChatEntry::Line { name, text } => {
            let colour = name.bytes().map(usize::from).sum::<usize>() % NAME_COLOURS.len();
            let mut lead = text::span(&format!("{name}: ")).fg(NAME_COLOURS[colour]).bold();
            let [first, later] = [lead.width(), INDENT.len()].map(|by| width.saturating_sub(by));
            let rows = text::wrap(text, first, later).into_iter();
            rows.map(|row| std::mem::replace(&mut lead, Span::raw(INDENT)) + row).collect()
        }
    }
}
