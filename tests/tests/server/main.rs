//! The server's rules, message by message, in virtual time.

mod forged;
mod liveness;
mod registration;
mod requests;
mod rig;
