//! A game lobby server on plain UDP.
