//! The macros behind lobby-protocol.
