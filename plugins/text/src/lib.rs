//! Text on its way into Docs and Slides, kept whole.
//!
//! [`characters`] refuses what Google would silently take out, and [`markdown`] keeps what a parser would drop.

#![warn(missing_docs)]

pub mod characters;
pub mod markdown;
