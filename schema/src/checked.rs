//! What a schema means: every name resolved and every number in range. Back ends read only this.

use std::fmt;
use std::ops::RangeInclusive;

use crate::source::Span;

#[derive(Debug)]
pub(crate) struct Protocol {
    pub(crate) name: Name,
    /// In the order of the file, as are `enums`.
    pub(crate) messages: Vec<Message>,
    pub(crate) enums: Vec<Enum>,
}

/// A name as it was written. Its place lets a back end refuse what its language cannot hold.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// ASCII words joined by `_`, `-` or spaces, the first of which starts with a letter.
    /// It is empty only in a schema with mistakes.
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Message {
    pub(crate) name: Name,
    pub(crate) id: u16,
    pub(crate) doc: Option<String>,
    pub(crate) standalone: bool,
    /// The unsigned integer that holds the dirty flag.
    pub(crate) flag: Integer,
    pub(crate) fields: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: Name,
    pub(crate) ty: Type,
    pub(crate) ty_span: Span,
    pub(crate) max_len: Option<u16>,
    pub(crate) doc: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Enum {
    pub(crate) name: Name,
    pub(crate) repr: Integer,
    pub(crate) flags: bool,
    pub(crate) doc: Option<String>,
    pub(crate) values: Vec<Value>,
}

#[derive(Debug)]
pub(crate) struct Value {
    pub(crate) name: Name,
    pub(crate) number: i128,
    pub(crate) doc: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Bool,
    Integer(Integer),
    F32,
    F64,
    String,
    Address,
    /// An index into [`Protocol::enums`].
    Enum(usize),
    /// An index into [`Protocol::messages`].
    Message(usize),
    Vector(Box<Type>),
    Optional(Box<Type>),
    Array(Box<Type>, usize),
}

impl Type {
    /// This type, then the element type of each container in turn.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |ty| match ty {
            Self::Vector(inner) | Self::Optional(inner) | Self::Array(inner, _) => Some(inner),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    pub(crate) signed: bool,
    /// 1, 2, 4 or 8.
    pub(crate) bytes: usize,
}

impl Integer {
    pub(crate) fn bits(self) -> usize {
        self.bytes * 8
    }

    pub(crate) fn range(self) -> RangeInclusive<i128> {
        let count = 1_i128 << self.bits();
        if self.signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits())
    }
}
