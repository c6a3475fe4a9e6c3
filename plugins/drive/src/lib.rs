//! The Drive plugin.
