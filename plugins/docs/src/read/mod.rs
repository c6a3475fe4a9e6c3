//! The tools that read a document.

pub mod comments;
pub mod find;
mod gaps;
mod outline;
mod reading;
pub mod structure;
pub mod text;
