//! An in-memory Google on loopback, for the demo and the tests.
//!
//! It follows Google's documents and shares no code with the plugins.
//!
//! # Using it
//!
//! [`Emulator::start`] (empty) or [`Emulator::demo`] (seeded) serves every API at [`Emulator::url`], at
//! Google's own paths. Everything on it is synchronous.
//!
//! ```text
//! let google = Emulator::start();
//! google.call("tasks.tasks.insert", json!({"tasklist": "@default"}), json!({"title": "Call Ann"}))?;
//! google.inject(Fault::status(503, "backendError", "Try again").on("tasks.tasks.list").times(2));
//! // ... a client talks to google.url() with google.token() ...
//! assert!(google.writes().is_empty());
//! ```
//!
//! Sign-in is served at the same origin: see [`oauth`].
//!
//! # Writing a service
//!
//! A service is a directory with its state (a field of [`Account`]), a `demo::seed`, and
//! `handle(&mut Account, &Call) -> Result<Reply, Error>`, which matches on [`Call::method`].
//!
//! - Before `handle` runs, the token, scope, path, parameters, field mask and body have passed
//!   [`discovery`]'s rules, so [`Call`]'s accessors cannot fail. A service checks only what Discovery cannot say.
//! - An upload arrives as [`Call::body`] plus [`Call::media`], whichever protocol carried it. Bytes live in a
//!   [`Blob`], which is cheap to clone and keeps large content on disk.
//! - Return the whole resource in a [`Reply`]. The core applies `fields` (or the reply's default mask), `Range`
//!   and gzip. [`Call::page`] cuts a list, and [`Mask`] applies the update masks that request bodies carry.
//! - Fail with an [`Error`]. A method that is not emulated answers [`Error::not_emulated`].
//! - Docs and Sheets keep their content in Drive's files ([`drive::Content`]) and report each edit with
//!   [`drive::Drive::content_changed`]. [`drive::LINKS`] adds paths that Discovery does not have.
//! - [`Account::call`] runs a method without HTTP, under the same checks: use it in seeds and unit tests.
//!   [`new_id`], [`now`] and [`rfc3339`] make ids and times.

mod account;
mod blob;
pub mod calendar;
mod call;
mod control;
pub mod discovery;
pub mod docs;
pub mod drive;
mod error;
mod fault;
pub mod gmail;
mod http;
mod log;
mod mask;
pub mod oauth;
mod patch;
pub mod sheets;
mod stamps;
mod state;
pub mod tasks;
mod validate;

pub use account::{Account, DEFAULT_EMAIL};
pub use blob::Blob;
pub use call::{Call, Media, Page, Reply};
pub use control::Emulator;
pub use error::Error;
pub use fault::Fault;
pub use log::{Request, UploadStep};
pub use mask::Mask;
pub use stamps::{new_hex_id, new_id, now, rfc3339};
