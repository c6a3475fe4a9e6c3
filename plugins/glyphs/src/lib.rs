//! What mail, Docs and Office files draw in place of the text that they store.
//!
//! [`roman`] and [`letters`] spell a list's numbers, and a [`Font`] says which sign a symbol font draws for a letter.

#![warn(missing_docs)]

mod font;
mod numerals;

pub use font::Font;
pub use numerals::{column_name, letters, roman};
