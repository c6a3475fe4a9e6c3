//! The Sheets plugin.
