//! A value of the model together with its place in the file.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};

use crate::source::Span;

/// A `T` as the file gives it. A mistake within stops here, so its neighbours are still read.
pub(crate) struct Placed<T> {
    pub(crate) span: Span,
    /// `None` if the value was missing or malformed, which has been reported already.
    pub(crate) value: Option<T>,
}

// The reader answers a request for a tuple struct with the start, the end and the value.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Placed<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_tuple_struct("Placed", 3, Parts(PhantomData))
    }
}

struct Parts<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Parts<T> {
    type Value = Placed<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with its place")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Placed<T>, A::Error> {
        let start = parts.next_element()?.unwrap_or_default();
        let end = parts.next_element()?.unwrap_or_default();
        Ok(Placed { span: Span { start, end }, value: parts.next_element().ok().flatten() })
    }
}
