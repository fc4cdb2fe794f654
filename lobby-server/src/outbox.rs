//! Messages that wait to be sent. They share one buffer, so a reply allocates nothing.

use std::ops::Range;

use lobby_protocol::{Buffer, Form, Serializable};

use crate::route::Route;

#[derive(Default)]
pub(crate) struct Outbox {
    bytes: Buffer,
    parcels: Vec<(Route, Range<usize>)>,
    /// How many parcels have been handed out.
    taken: usize,
}

impl Outbox {
    /// Queues a message, unless it cannot be written in `room` bytes.
    pub(crate) fn push(
        &mut self,
        route: Route,
        message: &impl Serializable,
        form: Form,
        room: usize,
    ) -> bool {
        self.recycle();
        let start = self.bytes.len();
        let written = message.write_object(&mut self.bytes, form).is_ok();
        if !written || self.bytes.len() - start > room {
            self.bytes.truncate(start);
            return false;
        }
        self.parcels.push((route, start..self.bytes.len()));
        true
    }

    /// Hands out up to `most` messages, oldest first.
    pub(crate) fn take(&mut self, most: usize) -> impl Iterator<Item = (Route, &[u8])> + Clone {
        let start = self.taken;
        self.taken = self.parcels.len().min(start.saturating_add(most));
        let (parcels, bytes) = (&self.parcels[start..self.taken], self.bytes.as_slice());
        parcels.iter().map(move |(route, range)| (*route, &bytes[range.clone()]))
    }

    fn recycle(&mut self) {
        if self.taken == self.parcels.len() {
            self.bytes.clear();
            self.parcels.clear();
            self.taken = 0;
        }
    }
}

/// How many bytes `object` takes in `form`. `scratch` only lends its memory.
pub(crate) fn size_of_object(
    object: &impl Serializable,
    form: Form,
    scratch: &mut Buffer,
) -> usize {
    scratch.clear();
    object.write_object(scratch, form).map_or(usize::MAX, |()| scratch.len())
}
