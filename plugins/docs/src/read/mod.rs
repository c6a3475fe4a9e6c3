//! The tools that read a document.

mod comments;
pub mod find;
pub mod structure;
pub mod text;
