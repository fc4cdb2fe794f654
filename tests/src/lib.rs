//! What the tests, the benchmarks and the demo share.

pub mod network;
pub mod peer;
pub mod process;
