//! `gatehouse selftest`: the built-in tools on the user's own account, with a [`Report`] that is safe to share.
//!
//! Each API has a `script` of tool calls, and of what the emulator answers to them as a `pattern`. [`run`] makes
//! the calls through the gateway, as a client would. Whatever it makes at Google is first noted in a `ledger` on
//! disk, from which `cleanup` removes it, in this run or in the one after a killed run.

mod cleanup;
mod ledger;
mod pattern;
mod report;
mod run;
mod script;
mod steps;

pub use report::{Line, Outcome, Report};
pub use run::{Level, run};
