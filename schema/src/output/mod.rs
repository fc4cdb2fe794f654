//! The back ends. A new one is a module here and a row in [`Output::ALL`], from which it gets its
//! command-line flag and its key under `generate:`.

mod cpp;
mod markdown;
pub(crate) mod rust;
mod text;
mod wireshark;

use crate::checked::Protocol;
use crate::diagnostic::Diagnostics;

/// A kind of file that the compiler can generate.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    name: &'static str,
    description: &'static str,
    /// Gets a protocol with no mistakes, and may still refuse parts of it.
    pub(crate) render: fn(&Protocol, &mut Diagnostics) -> String,
}

impl Output {
    /// A Rust module, for a crate that depends on `lobby-protocol`.
    pub const RUST: Self = Self { name: "rust", description: "Rust module", render: rust::render };

    /// A reference page, with each message's byte layout in both forms.
    pub const MARKDOWN: Self =
        Self { name: "markdown", description: "Markdown reference", render: markdown::render };

    /// A Wireshark dissector, in Lua.
    pub const WIRESHARK: Self =
        Self { name: "wireshark", description: "Wireshark dissector", render: wireshark::render };

    /// A C++17 header that needs only the standard library.
    pub const CPP: Self = Self { name: "cpp", description: "C++ header", render: cpp::render };

    /// Every kind of output.
    pub const ALL: &'static [Self] = &[Self::RUST, Self::MARKDOWN, Self::WIRESHARK, Self::CPP];

    pub(crate) const NAMES: [&'static str; Self::ALL.len()] = {
        let mut names = [""; Self::ALL.len()];
        let mut index = 0;
        while index < names.len() {
            names[index] = Self::ALL[index].name;
            index += 1;
        }
        names
    };

    /// Its key under `generate:`, which is also its command-line flag.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it is, in a few words.
    pub fn description(self) -> &'static str {
        self.description
    }
}
