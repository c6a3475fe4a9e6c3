//! What a Google Doc holds, and the edits and conversions that need nothing else.
//!
//! A `Document` has tabs, and a tab has segments: its body, headers, footers and footnotes. A segment is a
//! flat run of units, one for each index, in which a paragraph's style sits on its newline and a table is
//! marked out by units of its own. The tree that the API shows is built only when the document is read.

mod export;
mod gap;
mod import;
pub(crate) mod lines;
pub(crate) mod lists;
pub(crate) mod model;
pub(crate) mod parts;
mod props;
pub(crate) mod render;
pub(crate) mod request;
pub(crate) mod segment;
pub(crate) mod style;
pub(crate) mod tables;
pub(crate) mod text;
