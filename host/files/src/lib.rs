//! Local files, which a plugin reaches only through handles.
//!
//! An account's [`FilePolicy`] says where paths may lead. A call's [`Scope`] turns its path arguments into
//! a [`Source`], [`Destination`] or [`Folder`]. A path is resolved once and then opened one name at a time
//! without following links, so a link that is swapped in later leads nowhere. A [`Sink`] is a file being written,
//! which appears under its name only when it is whole.

mod arguments;
mod bookmark;
mod destination;
mod disk;
mod folder;
mod lock;
mod names;
mod place;
mod policy;
mod protected;
mod scope;
mod sink;
mod source;
mod stamp;

pub use bookmark::Bookmark;
pub use destination::Destination;
pub use folder::{Entry, Folder};
pub use names::is_own;
pub use policy::{FilePolicy, Mode};
pub use scope::Scope;
pub use sink::{REMOVALS, Sink};
pub use source::Source;
