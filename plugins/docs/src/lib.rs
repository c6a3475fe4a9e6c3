//! The Docs plugin.
