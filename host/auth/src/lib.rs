//! Credentials in, access token out. Tokens never leave the host.
//!
//! [`Credentials`] give one account's tokens from a [`Source`]: a sign-in in the [`Store`], a grant that this
//! process was handed, a service account or a bare token. They get them from Google's [`Issuer`], which is
//! handed a [`Transport`], since this crate has no HTTP client.
//!
//! A sign-in is a [`Consent`]. [`Loopback`] brings the browser back to this machine, and the result is kept in
//! the store. [`Setup`] holds the operator's choices of account and OAuth client.

mod cache;
mod consent;
mod credentials;
mod delegation;
pub mod formats;
mod issuer;
pub mod loopback;
mod report;
mod seal;
mod service_account;
mod setup;
mod store;
mod user;

pub use consent::{Ask, CALLBACK_PATH, Consent, SignedIn, verified_email};
pub use credentials::{Credentials, Source};
pub use formats::{Grant, OAuthClient, TokenFile, read_as, text};
pub use issuer::{Issuer, PROXY_ADVICE, TOKEN_ORIGIN, Transport, advise, not_googles};
pub use loopback::{Loopback, Redirect};
pub use seal::SealingKey;
pub use service_account::{ServiceAccount, ServiceIdentity, is_undelegated};
pub use setup::{DEFAULT_CLIENT, OutsideClients, Setup, Why, because, check_client_name, tidy};
pub use store::{Backend, Entry, Index, Store, Vault};
pub use user::{Stored, Supplied};
