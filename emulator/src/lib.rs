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
//! # Layers
//!
//! Each layer imports only from those before it, and names the module that defines what it imports.
//!
//! 1. [`discovery`] describes each method. A [`Call`] is a request that it accepts, and a [`Reply`] answers it.
//! 2. `document`, `spreadsheet`, `presentation` and `form` are what a Doc, a Sheet, a deck and a form hold.
//! 3. The services: [`gmail`], [`calendar`], [`contacts`], [`tasks`] and [`drive`], then [`docs`], [`sheets`],
//!    [`slides`] and [`forms`], which work on Drive's files.
//! 4. An [`Account`] holds one user's state in every service, and hands each call to the right one.
//! 5. `state` holds the accounts, tokens, faults and log. `exchange` logs a request and applies the faults.
//! 6. [`oauth`] serves sign-in, and `http` is the server.
//! 7. [`Emulator`] starts the server and lets a test steer it.
//!
//! # Writing a service
//!
//! A service is a directory with its state (a field of [`Account`]), a `demo::seed`, and
//! a `handle`, which matches on [`Call::method`]. Both take the service's own state, never the account.
//!
//! - Before `handle` runs, the token, scope, path, parameters, field mask and body have passed
//!   [`discovery`]'s rules, so [`Call`]'s accessors cannot fail. A service checks only what Discovery cannot say.
//! - An upload arrives as [`Call::body`] plus [`Call::media`], whichever protocol carried it. Bytes live in a
//!   [`Blob`], which is cheap to clone and keeps large content on disk.
//! - Return the whole resource in a [`Reply`]. The core applies `fields` (or the reply's default mask), `Range`
//!   and gzip. [`Call::page`] cuts a list, and [`Mask`] applies the update masks that request bodies carry.
//! - Fail with an [`Error`]. A method that is not emulated answers [`Error::not_emulated`].
//! - Docs and Sheets keep their content in Drive's files ([`drive::Content`]) and report each edit with
//!   [`drive::Drive::content_changed`]. [`discovery::LINKS`] adds paths that Discovery does not have.
//! - [`Account::call`] runs a method without HTTP, under the same checks: use it in unit tests.
//!   A seed passes a `local::local_call` to its own `handle`. [`new_id`], [`now`] and [`rfc3339`]
//!   make ids and times.

mod account;
mod blob;
pub mod calendar;
mod call;
pub mod contacts;
mod control;
pub mod discovery;
pub mod docs;
mod document;
pub mod drive;
mod error;
mod exchange;
mod fault;
mod form;
pub mod forms;
pub mod gmail;
mod http;
mod json;
mod local;
mod log;
mod mask;
pub mod oauth;
mod oauth_control;
mod oauth_state;
mod patch;
mod people;
mod presentation;
mod response;
mod scopes;
pub mod sheets;
pub mod slides;
mod spreadsheet;
mod stamps;
mod state;
pub mod tasks;
mod text_files;
mod validate;

pub use account::Account;
pub use blob::Blob;
pub use call::{Call, Media, Page, Reply};
pub use control::Emulator;
pub use error::Error;
pub use fault::Fault;
pub use log::{Request, UploadStep};
pub use mask::Mask;
pub use people::DEFAULT_EMAIL;
pub use stamps::{new_hex_id, new_id, now, rfc3339};
