//! Each contender in its fastest ordinary safe set-up. All of them reuse their output buffers.

use std::io::Cursor;

use bincode::config::{Configuration, Fixint, LittleEndian};
use binrw::io::NoSeek;
use lobby_protocol::messages::Message;
use lobby_protocol::{Buffer, Form, Reader, Serializable};
use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::rancor::Failure;
use rkyv::ser::allocator::{Arena, ArenaHandle};
use rkyv::util::AlignedVec;

/// A way to turn a `T` into bytes and back. Every impl is inlined, so that the trait adds no call.
pub trait Codec<T>: Default + 'static {
    const NAME: &str;
    fn encode(&mut self, value: &T) -> Option<&[u8]>;
    /// Gives a new value that owns its strings.
    fn decode(&mut self, bytes: &[u8]) -> Option<T>;
}

/// Room for any message, for peers that are fastest when they write to a slice.
struct Room(Vec<u8>);

impl Default for Room {
    fn default() -> Self {
        Self(vec![0; 1 << 16])
    }
}

pub type Plain = Generated<false>;
pub type Full = Generated<true>;

#[derive(Default)]
pub struct Generated<const SELECTIVE: bool>(Buffer);

impl<const SELECTIVE: bool> Generated<SELECTIVE> {
    const FORM: Form = if SELECTIVE { Form::Full } else { Form::Plain };
}

impl<T: Serializable + Default, const SELECTIVE: bool> Codec<T> for Generated<SELECTIVE> {
    const NAME: &str = if SELECTIVE { "full" } else { "plain" };

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        self.0.clear();
        value.write_object(&mut self.0, Self::FORM).ok()?;
        Some(self.0.as_slice())
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        let mut value = T::default();
        value.read_object(&mut Reader::new(bytes), Self::FORM).ok()?;
        Some(value)
    }
}

/// The full form through `Message`, as for a reader that does not know which type comes next.
#[derive(Default)]
pub struct AnyMessage(Buffer);

impl Codec<Message> for AnyMessage {
    const NAME: &str = "full";

    #[inline(always)]
    fn encode(&mut self, message: &Message) -> Option<&[u8]> {
        self.0.clear();
        message.encode(&mut self.0, Form::Full).ok()?;
        Some(self.0.as_slice())
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<Message> {
        Message::decode(bytes, Form::Full).ok()
    }
}

#[derive(Default)]
pub struct Bitcode(bitcode::Buffer);

impl<T: bitcode::Encode + bitcode::DecodeOwned> Codec<T> for Bitcode {
    const NAME: &str = "bitcode";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        Some(self.0.encode(value))
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        self.0.decode(bytes).ok()
    }
}

#[derive(Default)]
pub struct Speedy(Room);

impl<T> Codec<T> for Speedy
where
    T: speedy::Writable<speedy::LittleEndian> + for<'a> speedy::Readable<'a, speedy::LittleEndian>,
{
    const NAME: &str = "speedy";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        // Writing does not tell the length.
        let bytes = self.0.0.get_mut(..value.bytes_needed().ok()?)?;
        value.write_to_buffer(bytes).ok()?;
        Some(bytes)
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        T::read_from_buffer(bytes).ok()
    }
}

#[derive(Default)]
pub struct Wincode(Room);

impl<T> Codec<T> for Wincode
where
    T: wincode::SchemaWrite<wincode::config::DefaultConfig, Src = T>
        + for<'a> wincode::SchemaRead<'a, wincode::config::DefaultConfig, Dst = T>,
{
    const NAME: &str = "wincode";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        let mut rest = self.0.0.as_mut_slice();
        wincode::serialize_into(&mut rest, value).ok()?;
        let unused = rest.len();
        self.0.0.get(..self.0.0.len() - unused)
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        wincode::deserialize(bytes).ok()
    }
}

#[derive(Default)]
pub struct Bincode(Room);

const FIXED_WIDTH: Configuration<LittleEndian, Fixint> = bincode::config::legacy();

impl<T: bincode::Encode + bincode::Decode<()>> Codec<T> for Bincode {
    const NAME: &str = "bincode";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        let len = bincode::encode_into_slice(value, &mut self.0.0, FIXED_WIDTH).ok()?;
        self.0.0.get(..len)
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        bincode::decode_from_slice(bytes, FIXED_WIDTH).ok().map(|(value, _)| value)
    }
}

#[derive(Default)]
pub struct Postcard(Room);

impl<T: serde::Serialize + serde::de::DeserializeOwned> Codec<T> for Postcard {
    const NAME: &str = "postcard";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        postcard::to_slice(value, &mut self.0.0).ok().map(|bytes| &*bytes)
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        postcard::from_bytes(bytes).ok()
    }
}

#[derive(Default)]
pub struct Prost(Vec<u8>);

impl<T: prost::Message + Default> Codec<T> for Prost {
    const NAME: &str = "prost";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        self.0.clear();
        value.encode(&mut self.0).ok()?;
        Some(&self.0)
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        T::decode(bytes).ok()
    }
}

#[derive(Default)]
pub struct Rkyv(AlignedVec, Arena);

impl<T> Codec<T> for Rkyv
where
    T: for<'a, 'b> rkyv::Serialize<HighSerializer<&'a mut AlignedVec, ArenaHandle<'b>, Failure>>,
    T: rkyv::Archive,
    T::Archived: for<'a> rkyv::bytecheck::CheckBytes<HighValidator<'a, Failure>>
        + rkyv::Deserialize<T, HighDeserializer<Failure>>,
{
    const NAME: &str = "rkyv";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        self.0.clear();
        rkyv::api::high::to_bytes_in_with_alloc(value, &mut self.0, self.1.acquire()).ok()?;
        Some(&self.0)
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        rkyv::from_bytes::<T, Failure>(bytes).ok()
    }
}

#[derive(Default)]
pub struct Binrw(Vec<u8>);

impl<T> Codec<T> for Binrw
where
    T: for<'a> binrw::BinRead<Args<'a> = ()> + for<'a> binrw::BinWrite<Args<'a> = ()>,
{
    const NAME: &str = "binrw";

    #[inline(always)]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        self.0.clear();
        value.write_be(&mut NoSeek::new(&mut self.0)).ok()?;
        Some(&self.0)
    }

    #[inline(always)]
    fn decode(&mut self, bytes: &[u8]) -> Option<T> {
        T::read_be(&mut Cursor::new(bytes)).ok()
    }
}
