//! The values of settings. The file's are parsed from their text exactly as the flags' are.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::net::IpAddr;
use std::str::FromStr;

use lobby_server::IpNet;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

pub(crate) type Span = humantime::Duration;

/// A network, a single address, or `none`.
#[derive(Clone)]
pub(crate) struct Network(Option<IpNet>);

impl FromStr for Network {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "none" {
            return Ok(Self(None));
        }
        let single = |_| text.parse::<IpAddr>().map(|ip| ip.to_canonical().into());
        let network = text.parse().or_else(single).map(|network| Self(Some(network)));
        network.map_err(|_| "expected a network such as 10.0.0.0/8, an address, or `none`")
    }
}

impl From<Network> for Option<IpNet> {
    fn from(network: Network) -> Self {
        network.0
    }
}

/// The one version of the file's format that there is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Version;

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "1" { Ok(Self) } else { Err("this server knows only version 1 of the format") }
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Parsed::deserialize(from).map(|Parsed(version)| version)
    }
}

/// A value read from its text. It fails inside the visitor, so that the error has its line.
struct Parsed<T>(T);

struct Parser<T>(PhantomData<T>);

impl<T: FromStr<Err: Display>> Visitor<'_> for Parser<T> {
    type Value = Parsed<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Parsed<T>, E> {
        text.trim().parse().map(Parsed).map_err(E::custom)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_str(Parser(PhantomData))
    }
}

pub(crate) fn single<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(from)?.map(|Parsed(value)| value))
}

/// A list, or its one element alone.
pub(crate) fn list<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<Option<Vec<T>>, D::Error> {
    struct List<T>(PhantomData<T>);

    impl<'de, T: FromStr<Err: Display>> Visitor<'de> for List<T> {
        type Value = Option<Vec<T>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an address or a list of them")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
            Parser(PhantomData).visit_str(text).map(|Parsed(value)| Some(vec![value]))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
            let mut values = Vec::new();
            while let Some(Parsed(value)) = items.next_element()? {
                values.push(value);
            }
            Ok(Some(values))
        }
    }

    from.deserialize_any(List(PhantomData))
}
