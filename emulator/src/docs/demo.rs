//! The demo workspace in Docs.

use crate::Account;

/// Adds the demo's data to an account.
pub fn seed(_account: &mut Account) {}
