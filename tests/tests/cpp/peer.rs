//! Talks to `peer.cpp`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use lobby_protocol::{Cause, Error, Form};
use lobby_tests::process::Process;

use crate::path;
use crate::workshop::Workshop;

pub const FORMS: [Form; 3] = [Form::Plain, Form::Full, Form::Delta];

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    Workshop::with_headers("peer").build(&[path("tests/cpp/peer.cpp")]).get_program().into()
});

/// A C++ program that holds an object with one type ID.
pub struct Peer {
    process: Process,
    type_id: u16,
}

impl Peer {
    pub fn start(type_id: u16) -> Self {
        Self { process: Process::spawn(&mut Command::new(&*PROGRAM)), type_id }
    }

    fn ask(&mut self, command: &str, form: Form, argument: &str) -> String {
        let form = FORMS.iter().position(|&each| each == form).unwrap();
        // An odd last character is ignored as hex, and keeps an empty argument a word.
        self.process.write(format!("{command} {} {form} {argument}-\n", self.type_id));
        self.process.line()
    }

    /// Reads into the held object. Gives the number of bytes taken, or the refusal.
    pub fn read(&mut self, bytes: &[u8], form: Form) -> String {
        self.ask("read", form, &hex::encode(bytes))
    }

    /// Decodes any message and writes it again. Gives the hex, or the refusal.
    pub fn decode(&mut self, bytes: &[u8], form: Form) -> String {
        self.ask("decode", form, &hex::encode(bytes))
    }

    pub fn write(&mut self, form: Form) -> Vec<u8> {
        hex::decode(self.ask("write", form, "")).unwrap()
    }

    pub fn clear_dirty(&mut self) {
        assert_eq!(self.ask("clear", Form::Delta, ""), "ok");
    }

    /// Makes a few random changes to its `World`.
    pub fn edit(&mut self, seed: u64) {
        assert_eq!(self.ask("edit", Form::Delta, &seed.to_string()), "ok");
    }

    /// Leaks show only when the program ends.
    pub fn finish(self) {
        self.process.finish().success();
    }
}

/// How the peer's answer must start, for input that Rust refused with `error`.
pub fn refusal(error: &Error) -> String {
    let (path, offset) = (error.path(), error.offset().unwrap());
    let cause = match error.cause() {
        // Rust blames a whole run of numbers, and C++ the one that is cut.
        Cause::Truncated { .. } => return format!("refused|cut short|{path}"),
        Cause::WrongTarget { .. } => {
            return format!(
                "refused|a partial object has another unique ID than its target|{path}|0"
            );
        }
        Cause::NoTarget => return format!("refused|{}|{path}|0", error.cause()),
        Cause::TrailingBytes(_) => "trailing bytes",
        Cause::UnknownType(_) => "unknown type ID",
        Cause::WrongType { .. } => "not the expected type ID",
        Cause::UnknownFlag { .. } => "the flag has a bit beyond the fields",
        Cause::BadBool(_) => "a bool is 0 or 1",
        Cause::BadPresence(_) => "a presence byte is 0 or 1",
        Cause::BadAddressFamily(_) => "an address family is 4 or 6",
        Cause::TooLong { .. } => "the length is over the limit",
        same_words => &same_words.to_string(),
    };
    format!("refused|{cause}|{path}|{offset}")
}
