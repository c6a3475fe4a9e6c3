//! Local files, which a plugin reaches only through handles.
//!
//! An account's [`FilePolicy`] says where paths may lead. A call's [`Scope`] turns its path arguments into
//! a [`Source`], [`Destination`] or [`Folder`]. A path is resolved once and then opened one name at a time
//! without following links, so a link that is swapped in later leads nowhere.

mod destination;
mod flags;
mod folder;
pub mod maintenance;
mod names;
mod offer;
mod place;
mod policy;
mod protected;
mod scope;
mod sink;
mod source;

use std::ffi::OsStr;
use std::io;
use std::time::SystemTime;

use cap_std::fs::Metadata;
pub use destination::Destination;
pub use flags::Flags;
pub use folder::{Entry, Folder};
use jiff::Timestamp;
pub use offer::Offer;
pub use policy::{FilePolicy, Mode};
pub use scope::Scope;
pub use sink::Sink;
pub use source::Source;

use crate::failure::{Exit, Failure};

/// A failure about the file `name`, which someone else may have chosen.
fn about(failure: Failure, name: impl AsRef<OsStr>) -> Failure {
    failure.quoting(name.as_ref().to_string_lossy())
}

fn cannot(verb: &str, name: impl AsRef<OsStr>, error: io::Error) -> Failure {
    let (exit, hint) = match error.kind() {
        io::ErrorKind::NotFound => (Exit::NotFound, "Check the path. It is on the server's machine."),
        io::ErrorKind::PermissionDenied => {
            (Exit::PermissionDenied, "The server's user lacks the permission. Choose another path.")
        }
        io::ErrorKind::StorageFull => (Exit::Error, "Free some space on the server's disk."),
        _ => (Exit::Error, "Check the path and the disk, then try again."),
    };
    about(Failure::new(exit, format!("cannot {verb} the local path ({error})")).with_hint(hint), name)
}

fn modified(metadata: &Metadata) -> Timestamp {
    let time = metadata.modified().map_or(SystemTime::UNIX_EPOCH, |time| time.into_std());
    Timestamp::try_from(time).unwrap_or_default()
}

/// Differs once a file has been written to.
fn version(metadata: &Metadata) -> (u64, Timestamp) {
    (metadata.len(), modified(metadata))
}

/// Runs slow disk work off the thread that serves other calls.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let crashed = |_| Err(Failure::internal("the host crashed on a local file"));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(crashed)
}
