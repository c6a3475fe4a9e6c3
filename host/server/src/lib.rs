//! MCP for clients, on stdio and over HTTP.
//!
//! [`Server`] is the MCP handler: it lists the tools that policy offers and passes each call to the gateway.
//! [`stdio`] serves one on standard input and output. [`serve_http`] serves them over HTTP: a request is screened
//! for its origin, a gate finds out whose it is, and that person's `Endpoint` answers it.
//! For one person the gate is a [`Gate`]. For a team it is the OAuth server in `team`, set up by [`TeamOptions`].
//! `review` is the page for held calls and undo, which [`LocalReview`] or the team server serves.

mod http;
mod mcp;
mod review;
mod serve;
mod team;

pub use http::{Gate, Pattern, ip_address};
pub use mcp::{Server, stdio};
pub use review::{LocalReview, Reviewed};
pub use serve::{HttpOptions, Users, serve_http};
pub use team::{Allowed, BaseUrl, Place, Store, TeamOptions, User};
