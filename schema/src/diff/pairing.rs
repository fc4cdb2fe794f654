//! Decides which old definition became which new one.

use std::collections::HashMap;
use std::hash::Hash;

use heck::ToSnakeCase;

use crate::checked::Name;

/// A one-to-one match between some of `old` and some of `new`. An earlier link is never undone.
pub(super) struct Pairing<'a, T> {
    old: &'a [T],
    new: &'a [T],
    successors: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'a, T> Pairing<'a, T> {
    /// Names come first, since a name carries the meaning: two that trade places have moved.
    pub(super) fn by_name(old: &'a [T], new: &'a [T], name: fn(&T) -> &Name) -> Self {
        let (successors, taken) = (vec![None; old.len()], vec![false; new.len()]);
        Self { old, new, successors, taken }.then_by(|_, item| name(item).text.to_snake_case())
    }

    /// Links those still single that agree in a key, which is made from the index and the item.
    pub(super) fn then_by<K: Eq + Hash>(mut self, key: impl Fn(usize, &'a T) -> K) -> Self {
        let mut single = HashMap::<K, Vec<usize>>::new();
        for (to, item) in self.new.iter().enumerate().rev().filter(|(to, _)| !self.taken[*to]) {
            single.entry(key(to, item)).or_default().push(to);
        }
        for (from, item) in self.old.iter().enumerate() {
            if self.successors[from].is_none()
                && let Some(to) = single.get_mut(&key(from, item)).and_then(Vec::pop)
            {
                self.link(from, to);
            }
        }
        self
    }

    /// Does nothing unless both are still single.
    pub(super) fn link(&mut self, from: usize, to: usize) {
        if self.successors[from].is_none() && !self.taken[to] {
            self.successors[from] = Some(to);
            self.taken[to] = true;
        }
    }

    pub(super) fn links(&self, from: usize, to: usize) -> bool {
        self.successors[from] == Some(to)
    }

    /// The old and the new index of each pair, in the old order.
    pub(super) fn indices(&self) -> impl Iterator<Item = (usize, usize)> {
        self.successors.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?)))
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (&'a T, &'a T)> {
        self.indices().map(|(from, to)| (&self.old[from], &self.new[to]))
    }

    pub(super) fn removed(&self) -> impl Iterator<Item = &'a T> {
        self.old.iter().zip(&self.successors).filter(|(_, to)| to.is_none()).map(|(item, _)| item)
    }

    pub(super) fn added(&self) -> impl Iterator<Item = &'a T> {
        self.new.iter().zip(&self.taken).filter(|(_, taken)| !**taken).map(|(item, _)| item)
    }
}
