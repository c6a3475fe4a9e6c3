//! Which tools are offered and which requests may leave. Every decision is pure and comes with its reason.
//!
//! [`Rules`] are made once from the operator's [`Inputs`], and give each account its [`Policy`]. A policy is asked
//! three times: when tools are listed, when one is called, and for each request. Its [`Guards`] say whom a request
//! may reach, which classes a person is asked about, and which [`Budget`]s count them. The gateway does the asking
//! and the counting.

pub mod assistant;
mod budget;
mod commands;
mod fence;
mod file_tools;
mod flags;
pub mod gog;
mod grant;
mod guards;
mod limits;
mod names;
mod policy;
mod profile;
mod recipients;
mod report;
mod rules;
mod selector;
mod sending;
#[cfg(test)]
mod tests;

pub use budget::{Budget, DAY};
pub use file_tools::{FileTools, Maintenance};
pub use flags::Flags;
pub use guards::{GuardFlags, Guards};
pub use names::known_tool;
pub use policy::{HELD_TOOL, Policy, SIGN_IN_TOOL};
pub use rules::{Inputs, PolicyVariables, Rules};
pub use sending::NoSend;
