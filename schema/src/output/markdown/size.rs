//! How many bytes a value takes on the wire.

use std::fmt;
use std::ops::Add;

use crate::checked::{Message, Protocol, Type};

#[derive(Clone, Copy)]
pub(super) struct Size {
    least: u64,
    /// `None` if the schema sets no bound, or one too large to count.
    most: Option<u64>,
}

impl Size {
    pub(super) fn exactly(bytes: usize) -> Self {
        Self { least: bytes as u64, most: Some(bytes as u64) }
    }

    pub(super) fn fixed(self) -> Option<u64> {
        self.most.filter(|&most| most == self.least)
    }

    fn times(self, least: u64, most: Option<u64>) -> Self {
        let most = self.most.zip(most).and_then(|(size, count)| size.checked_mul(count));
        Self { least: self.least.saturating_mul(least), most }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let most = self.most.zip(other.most).and_then(|(a, b)| a.checked_add(b));
        Self { least: self.least.saturating_add(other.least), most }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.most {
            Some(most) if most == self.least => write!(f, "{most}"),
            Some(most) => write!(f, "{} to {most}", self.least),
            None => write!(f, "{}+", self.least),
        }
    }
}

/// Measures complete objects in one form.
pub(super) struct Sizes<'a> {
    protocol: &'a Protocol,
    selective: bool,
    /// Each message is measured once, however many routes lead to it.
    known: Vec<Option<Size>>,
}

impl<'a> Sizes<'a> {
    pub(super) fn new(protocol: &'a Protocol, selective: bool) -> Self {
        Self { protocol, selective, known: vec![None; protocol.messages.len()] }
    }

    pub(super) fn header(&self, message: &Message) -> Size {
        Size::exactly(if self.selective { 6 + message.flag.bytes } else { 2 })
    }

    pub(super) fn value(&mut self, ty: &Type, max_len: Option<u16>) -> Size {
        let counted = |element: Size| Size::exactly(4) + element.times(0, max_len.map(u64::from));
        match ty {
            Type::Bool => Size::exactly(1),
            Type::Integer(integer) => Size::exactly(integer.bytes),
            Type::F32 => Size::exactly(4),
            Type::F64 => Size::exactly(8),
            Type::Address => Size { least: 7, most: Some(19) },
            Type::Enum(index) => Size::exactly(self.protocol.enums[*index].repr.bytes),
            Type::Message(index) => self.message(*index),
            Type::String => counted(Size::exactly(1)),
            Type::Vector(inner) => counted(self.value(inner, None)),
            Type::Optional(inner) => Size::exactly(1) + self.value(inner, None).times(0, Some(1)),
            Type::Array(inner, len) => {
                self.value(inner, None).times(*len as u64, Some(*len as u64))
            }
        }
    }

    pub(super) fn message(&mut self, index: usize) -> Size {
        if let Some(size) = self.known[index] {
            return size;
        }
        let message = &self.protocol.messages[index];
        let header = self.header(message);
        let fields = message.fields.iter().map(|field| self.value(&field.ty, field.max_len));
        let size = fields.fold(header, Size::add);
        self.known[index] = Some(size);
        size
    }
}
