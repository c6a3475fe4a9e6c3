//! One tool call from start to finish.
//!
//! The [`Gateway`] holds what all calls share. [`Accounts`] finds the tool and the [`Account`] for a call, and
//! [`Gateway::call`] runs it for a [`Caller`]: policy, the arguments' schema, a fresh sandbox, and then an
//! [`Envelope`] in which other people's text is marked. A [`Listing`] is what a client sees of the tools.
//!
//! Every request that the tool makes passes the list in `stages`, which is the place to start reading.
//! Each write goes into the [`journal`], from which [`undo`] lists and restores it.

mod access;
mod account;
mod accounts;
mod approval;
mod audit;
mod budget;
mod cache;
mod call;
mod changes;
mod created;
mod fence;
mod fence_report;
mod gateway;
pub mod holds;
pub mod journal;
mod listing;
mod output;
mod reader;
mod release;
mod run;
mod scratch;
pub mod sqlite;
mod stages;
pub mod temporary;
mod tools;
pub mod undo;

pub use access::{ACCESS, Access};
pub use account::Account;
pub use accounts::Accounts;
pub use approval::{Approver, Question};
pub use audit::{Decision, Entry, Log, VERSION};
pub use cache::{Cache, CacheOptions};
pub use call::Caller;
pub use gateway::{Gateway, GatewayOptions};
pub use listing::{Door, Listed, Listing, SEARCH_TOOL};
pub use output::{Envelope, OutputOptions, Projection};
pub use tools::host_tools;
