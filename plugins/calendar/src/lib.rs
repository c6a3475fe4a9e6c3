//! The Calendar plugin.
