//! The Gmail plugin.
