//! Objects: a header, and a visitor over the fields for each operation.
//!
//! Invariant: if anything within a field is dirty, the field's own flag is set.

use std::marker::PhantomData;
use std::mem;

use super::{Field, replace};
use crate::buffer::{Cursor, Halt};
use crate::error::{Cause, Error, Step};
use crate::form::Mode;
use crate::header::Header;
use crate::serializable::{Serializable, default_object};
use crate::shape::{FieldLayout, Shape};
use crate::visit::{Source, Visit, VisitMut, VisitPair};

#[diagnostic::do_not_recommend]
impl<O: Serializable> Field for O {
    type Ref<'a> = &'a Self;
    type Arg<'a> = Self;
    const SHAPE: Shape = Shape::Object(O::LAYOUT);

    #[inline]
    fn get(this: &Self) -> &Self {
        this
    }

    #[inline]
    fn from_arg(arg: Self) -> Self {
        arg
    }

    #[inline]
    fn empty() -> Self {
        default_object()
    }

    #[inline]
    fn write<M: Mode>(this: &Self, out: &mut Cursor<'_>) -> Result<(), Halt> {
        let flags = if M::WHOLE { O::LAYOUT.all_flags() } else { flags(this) };
        u16::write::<M>(&O::TYPE_ID, out)?;
        if M::SELECTIVE {
            u32::write::<M>(&this.unique_id(), out)?;
            O::Flags::write::<M>(&crate::Flags::from_low_bits(flags), out)?;
        }
        let mut writer = Write { out, flagged: Flagged::of::<O>(flags), mode: PhantomData::<M> };
        O::visit_fields(this, this, &mut writer)
    }

    #[inline]
    fn read<M: Mode>(input: &mut &[u8]) -> Option<Self> {
        if u16::read::<M>(input)? != O::TYPE_ID {
            return None;
        }
        let all = O::LAYOUT.all_flags();
        let header = match M::SELECTIVE {
            true => Header::with(u32::read::<M>(input)?, O::Flags::read::<M>(input)?.into()),
            false => Header::<O::Flags>::default(),
        };
        let flags = if M::SELECTIVE { header.flags.into() } else { all };
        if if M::WHOLE { flags != all } else { flags & !all != 0 } {
            return None;
        }
        let mut reader = Read { input, flagged: Flagged::of::<O>(flags), mode: PhantomData::<M> };
        O::build_fields(header, &mut reader).ok()
    }

    fn assign(this: &mut Self, new: &mut Self) -> bool {
        if this.unique_id() != new.unique_id() {
            return replace(this, new);
        }
        let mut assign = Assign { changed: 0 };
        O::visit_field_pairs(this, new, &mut assign);
        O::header_of_mut(this).add_flags(assign.changed);
        assign.changed != 0
    }

    #[inline]
    fn is_whole(this: &Self) -> bool {
        flags(this) == O::LAYOUT.all_flags() && O::visit_fields(this, this, &mut IsWhole).is_ok()
    }

    #[inline]
    fn set_dirty(this: &mut Self, dirty: bool) {
        let reach = if dirty { u64::MAX } else { flags(this) };
        O::visit_fields_mut(this, &mut SetDirty { flagged: Flagged::of::<O>(reach), dirty });
        *O::header_of_mut(this) = Header::with(this.unique_id(), if dirty { u64::MAX } else { 0 });
    }

    #[inline]
    fn check_merge(this: &Self, new: &Self) -> Result<(), Error> {
        let (held, found) = (this.unique_id(), new.unique_id());
        if held == found {
            O::visit_fields(this, new, &mut CheckMerge(Flagged::of::<O>(flags(new))))
        } else if Self::is_whole(new) {
            Ok(())
        } else {
            Err(Error::new(Cause::WrongTarget { held, found }))
        }
    }

    #[inline]
    fn merge(this: &mut Self, new: &mut Self) {
        if Self::is_whole(new) {
            return mem::swap(this, new);
        }
        let carried = flags(new);
        O::visit_field_pairs(this, new, &mut Merge(Flagged::of::<O>(carried)));
        O::header_of_mut(this).add_flags(carried);
    }
}

#[inline]
fn flags<O: Serializable>(object: &O) -> u64 {
    object.dirty_flags().into()
}

/// Some of an object's fields.
struct Flagged {
    fields: &'static [FieldLayout],
    flags: u64,
}

impl Flagged {
    #[inline]
    fn of<O: Serializable>(flags: u64) -> Self {
        Self { fields: O::LAYOUT.fields, flags }
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&'static FieldLayout> {
        self.fields.get(index).filter(|_| self.flags >> index & 1 == 1)
    }
}

/// The limit that a value is over, if any.
#[inline]
fn exceeded<T: Field>(field: &FieldLayout, value: &T) -> Option<usize> {
    field.max_len.map(usize::from).filter(|&limit| T::length(value) > limit)
}

struct Write<'a, 'b, M> {
    out: &'a mut Cursor<'b>,
    flagged: Flagged,
    mode: PhantomData<M>,
}

impl<M: Mode> Visit for Write<'_, '_, M> {
    type Stop = Halt;

    #[inline]
    fn field<T: Field>(&mut self, index: usize, value: &T, _: &T) -> Result<(), Halt> {
        let Some(field) = self.flagged.get(index) else { return Ok(()) };
        match exceeded(field, value) {
            Some(limit) => Err(Halt::too_long(T::length(value), limit)),
            None => T::write::<M>(value, self.out),
        }
        .map_err(|halt| halt.within(Step::Field(field.name)))
    }
}

struct Read<'a, 'b, M> {
    input: &'a mut &'b [u8],
    flagged: Flagged,
    mode: PhantomData<M>,
}

impl<M: Mode> Source for Read<'_, '_, M> {
    type Stop = ();

    #[inline]
    fn field<T: Field>(&mut self, index: usize) -> Result<T, ()> {
        let Some(field) = self.flagged.get(index) else {
            let mut absent = T::empty();
            T::set_dirty(&mut absent, false);
            return Ok(absent);
        };
        T::read::<M>(self.input).filter(|value| exceeded(field, value).is_none()).ok_or(())
    }
}

struct Assign {
    changed: u64,
}

impl VisitPair for Assign {
    #[inline]
    fn field<T: Field>(&mut self, index: usize, this: &mut T, new: &mut T) {
        self.changed |= u64::from(T::assign(this, new)) << index;
    }
}

struct IsWhole;

impl Visit for IsWhole {
    type Stop = ();

    #[inline]
    fn field<T: Field>(&mut self, _: usize, value: &T, _: &T) -> Result<(), ()> {
        if T::is_whole(value) { Ok(()) } else { Err(()) }
    }
}

struct SetDirty {
    flagged: Flagged,
    dirty: bool,
}

impl VisitMut for SetDirty {
    #[inline]
    fn field<T: Field>(&mut self, index: usize, value: &mut T) {
        if self.flagged.get(index).is_some() {
            T::set_dirty(value, self.dirty);
        }
    }
}

struct CheckMerge(Flagged);

impl Visit for CheckMerge {
    type Stop = Error;

    #[inline]
    fn field<T: Field>(&mut self, index: usize, this: &T, new: &T) -> Result<(), Error> {
        let Some(field) = self.0.get(index) else { return Ok(()) };
        T::check_merge(this, new).map_err(|error| error.within(Step::Field(field.name)))
    }
}

struct Merge(Flagged);

impl VisitPair for Merge {
    #[inline]
    fn field<T: Field>(&mut self, index: usize, this: &mut T, new: &mut T) {
        if self.0.get(index).is_some() {
            T::merge(this, new);
        }
    }
}
