//! Compiles a YAML schema into a binary protocol with per-field deltas.
