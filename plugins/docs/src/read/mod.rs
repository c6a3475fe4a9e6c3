//! The tools that read a document.

pub mod comments;
pub mod find;
mod gaps;
mod outline;
pub mod structure;
pub mod text;
