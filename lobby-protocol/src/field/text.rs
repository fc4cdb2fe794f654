//! Strings.

use std::{fmt, mem};

use super::Field;
use crate::buffer::{Cursor, Halt};
use crate::form::Mode;
use crate::reader::take_sized;
use crate::shape::{STRING_TAG, Shape};

const INLINE: usize = 32;

/// How generated types store a string field. Their getters give `&str` and their setters take it.
///
/// Short strings need no allocation, so it reads much faster than `String`. A hand-written struct
/// may use either.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Text(Storage);

/// Each string has one representation, so the derived comparisons hold.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Storage {
    /// UTF-8 in `bytes[..len]`, and zeros after it.
    Inline { len: u8, bytes: [u8; INLINE] },
    /// Longer than [`INLINE`].
    Heap(Box<str>),
}

impl Text {
    #[inline]
    fn inline(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; INLINE];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self(Storage::Inline { len: text.len() as u8, bytes }))
    }
}

impl Default for Text {
    #[inline]
    fn default() -> Self {
        Self(Storage::Inline { len: 0, bytes: [0; INLINE] })
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Self::get(self).fmt(f)
    }
}

impl Field for Text {
    type Ref<'a> = &'a str;
    type Arg<'a> = &'a str;
    const SHAPE: Shape = Shape::String;

    #[inline]
    fn get(this: &Self) -> &str {
        match &this.0 {
            // Safe code must validate again. It cannot fail.
            Storage::Inline { len, bytes } => {
                str::from_utf8(&bytes[..usize::from(*len)]).unwrap_or_default()
            }
            Storage::Heap(text) => text,
        }
    }

    #[inline]
    fn from_arg(text: &str) -> Self {
        Self::inline(text.as_bytes()).unwrap_or_else(|| Self(Storage::Heap(text.into())))
    }

    #[inline]
    fn empty() -> Self {
        Self::default()
    }

    #[inline]
    fn write<M: Mode>(this: &Self, out: &mut Cursor<'_>) -> Result<(), Halt> {
        match &this.0 {
            Storage::Inline { len, bytes } => {
                out.put_sized(STRING_TAG, usize::from(*len))?;
                out.put_prefix(bytes, usize::from(*len))
            }
            Storage::Heap(text) => write_str(text, out),
        }
    }

    #[inline]
    fn read<M: Mode>(input: &mut &[u8]) -> Option<Self> {
        read_str(input).map(Self::from_arg)
    }

    #[inline]
    fn assign(this: &mut Self, new: &mut Self) -> bool {
        mem::swap(this, new);
        this != new
    }

    #[inline]
    fn length(this: &Self) -> usize {
        match &this.0 {
            Storage::Inline { len, .. } => usize::from(*len),
            Storage::Heap(text) => text.len(),
        }
    }
}

impl Field for String {
    type Ref<'a> = &'a str;
    type Arg<'a> = &'a str;
    const SHAPE: Shape = Shape::String;

    #[inline]
    fn get(this: &Self) -> &str {
        this
    }

    #[inline]
    fn from_arg(text: &str) -> Self {
        text.to_owned()
    }

    #[inline]
    fn empty() -> Self {
        Self::new()
    }

    #[inline]
    fn write<M: Mode>(this: &Self, out: &mut Cursor<'_>) -> Result<(), Halt> {
        write_str(this, out)
    }

    #[inline]
    fn read<M: Mode>(input: &mut &[u8]) -> Option<Self> {
        read_str(input).map(str::to_owned)
    }

    #[inline]
    fn assign(this: &mut Self, new: &mut Self) -> bool {
        mem::swap(this, new);
        this != new
    }

    #[inline]
    fn set(this: &mut Self, text: &str) -> bool {
        let changed = this != text;
        text.clone_into(this);
        changed
    }

    #[inline]
    fn length(this: &Self) -> usize {
        this.len()
    }
}

#[inline]
fn write_str(text: &str, out: &mut Cursor<'_>) -> Result<(), Halt> {
    out.put_sized(STRING_TAG, text.len())?;
    out.put(text.as_bytes())
}

#[inline]
fn read_str<'a>(input: &mut &'a [u8]) -> Option<&'a str> {
    let len = take_sized(input, STRING_TAG)?;
    str::from_utf8(input.split_off(..len)?).ok()
}
