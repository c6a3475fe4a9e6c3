//! Text on its way into Docs, Sheets and Slides, kept whole.
//!
//! [`characters`] refuses what Google would silently take out, [`table`] what it would change, and [`markdown`] keeps
//! what a parser would drop.

#![warn(missing_docs)]

pub mod characters;
pub mod markdown;
pub mod table;
