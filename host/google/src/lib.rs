//! All that the host knows of Google's APIs. It sends nothing and reads no file.
//!
//! Each API has a module with one [`Api`], and [`APIS`] lists them. Only the host describes an API, since a
//! plugin's own description could send the token elsewhere.
//!
//! A [`Method`] is one that a plugin may call, with its class and scope. A [`GoogleRequest`] is a plugin's
//! request that fits its method. [`Api::inspect`] reads a write for its [`Effects`]: its real class, and whom it
//! reaches. Where that takes a read of the host's own, it asks [`Lookups`]. Before that, a
//! [`fence`] holds the items that a request names against those that the operator allows.

mod account;
mod api;
mod apis;
mod calendar;
mod comments;
pub mod conditions;
mod describe;
mod docs;
mod drive;
mod driveactivity;
mod effects;
pub mod fence;
mod forms;
mod formula;
mod gmail;
mod inspector;
mod json;
mod marked;
mod method;
mod people;
pub mod public_link;
mod reads;
mod recipient;
mod request;
pub mod scopes;
mod shape;
mod sheets;
mod slides;
mod tasks;
pub mod undo;

pub use account::own_address;
pub use api::{Api, ApiError, CacheRule, Concurrency, Retry};
pub use apis::APIS;
pub use conditions::KnownKeys;
pub use describe::{Description, visible};
pub use drive::export_link;
pub use effects::{Effects, Sharing};
pub use formula::SIGNS as FORMULA_SIGNS;
pub use gmail::known;
pub use inspector::{Depth, Lookups};
pub use marked::MarkedFormulas;
pub use method::Method;
pub use reads::Reads;
pub use recipient::Recipient;
pub use request::GoogleRequest;
pub use scopes::{Scopes, joined};
pub use undo::Undoable;
