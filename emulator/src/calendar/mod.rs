//! Calendar.

pub mod demo;

use crate::{Account, Call, Error, Reply};

/// One account's calendars.
pub struct Calendars {
    /// The account's address.
    pub owner: String,
}

impl Calendars {
    /// What a new account starts with.
    pub fn new(owner: &str) -> Self {
        Self { owner: owner.to_owned() }
    }
}

/// Answers a call to this service.
pub fn handle(_account: &mut Account, call: &Call) -> Result<Reply, Error> {
    Err(Error::not_emulated(call.method))
}
