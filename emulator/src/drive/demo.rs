//! The demo workspace in Drive.

use crate::Account;

/// Adds the demo's data to an account.
pub fn seed(_account: &mut Account) {}
