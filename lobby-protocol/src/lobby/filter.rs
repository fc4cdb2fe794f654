//! Which games a [`Filter`] lets through.

use crate::messages::{Filter, Property, RegisterMsg};

/// A filter, prepared for many games.
#[derive(Clone, Debug, Default)]
pub struct Matcher {
    game_type: Option<String>,
    name: String,
    open: bool,
    properties: Vec<Property>,
    scratch: String,
}

impl Matcher {
    /// Prepares `filter`.
    pub fn new(filter: &Filter) -> Self {
        let mut scratch = String::new();
        Self {
            game_type: filter.game_type().map(|text| fold_case(text, &mut scratch).to_owned()),
            name: fold_case(filter.name(), &mut scratch).to_owned(),
            open: filter.open(),
            properties: filter.properties().to_vec(),
            scratch,
        }
    }

    /// Whether a game meets every condition.
    pub fn matches(&mut self, game: &RegisterMsg, properties: &[Property]) -> bool {
        let scratch = &mut self.scratch;
        (!self.open || game.num_players() < game.max_players())
            && self.properties.iter().all(|wanted| properties.contains(wanted))
            && self
                .game_type
                .as_ref()
                .is_none_or(|wanted| wanted == fold_case(game.game_type(), scratch))
            && (self.name.is_empty() || fold_case(game.game_name(), scratch).contains(&self.name))
    }
}

/// Gives `text` in the one case in which texts are compared. `scratch` lends the memory.
pub fn fold_case<'a>(text: &str, scratch: &'a mut String) -> &'a str {
    scratch.clear();
    if text.is_ascii() {
        scratch.push_str(text);
        scratch.make_ascii_lowercase();
    } else {
        // By way of upper case, so that ß meets SS, and both lower-case sigmas each other.
        scratch.extend(text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase));
    }
    scratch
}
