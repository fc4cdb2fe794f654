//! Messages on a byte stream: selective, one after another, with nothing between them.

mod reader;
mod writer;

pub use reader::StreamReader;
pub use writer::StreamWriter;
