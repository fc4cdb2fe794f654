//! Changes to messages and their fields.

use super::pairing::Pairing;
use super::types::{self, Types};
use super::{Diff, Impact};
use crate::checked::{Field, Message, Protocol};

pub(super) fn pair<'a>(old: &'a Protocol, new: &'a Protocol) -> Pairing<'a, Message> {
    Pairing::by_name(&old.messages, &new.messages, |message| &message.name)
        .then_by(|_, message| message.id)
}

pub(super) fn pair_fields<'a>(old: &'a Message, new: &'a Message) -> Pairing<'a, Field> {
    Pairing::by_name(&old.fields, &new.fields, |field| &field.name).then_by(|index, _| index)
}

pub(super) fn compare_all(messages: &Pairing<Message>, types: &mut Types, diff: &mut Diff) {
    for Message { name, id, .. } in messages.removed() {
        diff.push(Impact::Wire, format!("message `{}` (ID {id}) was removed", name.text));
    }
    for (old, new) in messages.pairs() {
        compare(old, new, diff);
        compare_fields(old, new, types, diff);
    }
    for Message { name, id, .. } in messages.added() {
        diff.push(Impact::Compatible, format!("message `{}` (ID {id}) was added", name.text));
    }
}

fn compare(old: &Message, new: &Message, diff: &mut Diff) {
    let subject = format!("message `{}`", old.name.text);
    diff.name(&subject, &old.name, &new.name);
    diff.changed(&subject, "ID", old.id, new.id);
    diff.changed(&subject, "flag width (`flag_bytes`)", old.flag.bytes, new.flag.bytes);
    match (old.standalone, new.standalone) {
        (true, false) => diff.push(Impact::Wire, format!("{subject} is no longer standalone")),
        // To an old peer, this is one more new message.
        (false, true) => diff.push(Impact::Compatible, format!("{subject} is now standalone")),
        _ => {}
    }
    diff.doc(&subject, old.doc.as_deref(), new.doc.as_deref());
}

fn compare_fields(old: &Message, new: &Message, types: &mut Types, diff: &mut Diff) {
    let subject = |field: &Field| format!("field `{}.{}`", old.name.text, field.name.text);
    let fields = pair_fields(old, new);
    for field in fields.removed() {
        diff.push(Impact::Wire, format!("{} was removed", subject(field)));
    }
    for field in fields.added() {
        diff.push(Impact::Wire, format!("{} was added", subject(field)));
    }
    // A field that only makes way for an added or removed one keeps its rank, and goes unreported.
    let mut order: Vec<_> = fields.indices().map(|(_, to)| to).collect();
    order.sort_unstable();
    for ((from, to), unmoved) in fields.indices().zip(order) {
        let subject = subject(&old.fields[from]);
        if to != unmoved && from != to {
            let places = format!("from position {} to {}", from + 1, to + 1);
            diff.push(Impact::Wire, format!("{subject} was reordered, {places}"));
        }
        compare_field(&subject, &old.fields[from], &new.fields[to], types, diff);
    }
}

fn compare_field(subject: &str, old: &Field, new: &Field, types: &mut Types, diff: &mut Diff) {
    diff.name(subject, &old.name, &new.name);
    if let Some(impact) = types.compare(&old.ty, &new.ty) {
        let (old, new) = (types::spell(&old.ty, types.old), types::spell(&new.ty, types.new));
        diff.push(impact, format!("{subject} changed its type from `{old}` to `{new}`"));
    }
    diff.changed(subject, "bound (`max_len`)", bound(old), bound(new));
    diff.doc(subject, old.doc.as_deref(), new.doc.as_deref());
}

fn bound(field: &Field) -> String {
    // A size is a `u16` in any case, so the largest bound is the same as none.
    let limit = field.max_len.filter(|&limit| limit < u16::MAX);
    limit.map_or_else(|| "none".to_owned(), |limit| limit.to_string())
}
