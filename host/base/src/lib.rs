//! What every layer of the host shares. It knows nothing of Google, MCP or the operator's settings.
//!
//! - A [`Failure`] says why something did not work and what to do next. Every layer returns one.
//! - A plugin builds a [`Request`] and gets an [`Answer`]. Its tool ends with a [`Reply`] or a [`Stop`].
//! - [`private`] reads, writes and locks the files that only their owner may open.
//! - [`neutralise`] wraps other people's text in markers, and [`Provenance`] takes them out of arguments again.
//! - A [`Secret`] is text that cannot be printed.
//! - With the `tokio` feature, a `Deadline` keeps a call's time and `off_thread` runs work that blocks.
//!   A `Worker` does such work when nobody waits for it, as a `LogFile` needs.

#[cfg(feature = "tokio")]
mod deadline;
mod failure;
mod json_size;
#[cfg(feature = "tokio")]
mod log_file;
mod media;
#[cfg(feature = "tokio")]
mod memory;
mod mutex;
pub mod neutralise;
mod outcome;
pub mod private;
pub mod program;
mod request;
mod secret;
#[cfg(feature = "tokio")]
mod task;
mod text;
mod unique_keys;
mod unmark;
#[cfg(feature = "tokio")]
mod worker;

pub use failure::{Category, Exit, Failure};
pub use json_size::{VALUE_BYTES, values_in};
pub use media::{Chunk, FileContent, Media};
pub use mutex::lock;
pub use neutralise::untrusted;
pub use outcome::{Image, Progress, Reply, Stop};
pub use program::with_program_name;
pub use request::{Answer, Conditions, FileWriter, Request, Response, Target};
pub use secret::{Secret, random, unguessable, unique_name};
pub use text::{entries, from_base64, shortened, without_bom};
pub use unique_keys::UniqueKeys;
pub use unmark::{Passage, Provenance};
#[cfg(feature = "tokio")]
pub use {
    deadline::Deadline,
    log_file::LogFile,
    memory::{Busy, HeldData, PluginMemory},
    task::off_thread,
    worker::Worker,
};

/// The settings under which a property test gives the same cases on every run.
#[macro_export]
macro_rules! seeded {
    () => {
        proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        }
    };
}
