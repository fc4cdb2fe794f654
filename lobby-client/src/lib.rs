//! Hosts and lists games on a lobby server.
