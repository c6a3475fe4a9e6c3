//! The credentials that requests to Google carry. They never leave the host.
//!
//! [`Accounts`] pairs each served account's [`Credentials`] with its policy. Where those come from is decided
//! in `choose`, from the operator's `Setup`. A sign-in is a `Consent` that ends as an entry in the `Store`.

mod accounts;
mod cache;
mod choose;
mod commands;
mod consent;
mod credentials;
mod formats;
mod issuer;
mod loopback;
mod probe;
mod robot;
mod scopes;
mod seal;
mod secret;
mod setup;
pub mod status;
mod store;
pub mod tool;
mod user;

pub use accounts::Accounts;
pub use commands::Command;
pub use consent::{Ask, CALLBACK_PATH, Consent, SignedIn};
pub use credentials::{Credentials, Source};
pub use formats::{Grant, OAuthClient};
pub use scopes::Scopes;
pub use seal::SealingKey;
pub use secret::{Secret, unguessable};
pub use setup::{Flags, Setup};
pub use store::Store;
pub use user::Held;

/// A bearer token.
pub type Token = Secret;
