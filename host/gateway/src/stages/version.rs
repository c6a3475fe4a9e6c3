//! Checks a plugin's etag where Google cannot, as late as possible: after any wait for a person.

use std::collections::BTreeMap;

use gatehouse_base::{Exit, Failure};

use super::admit::Admitted;
use super::capture::{Captured, read_into};
use crate::call::Call;

/// Refuses a write whose item has changed since the plugin read it.
pub async fn check(call: &Call, request: &Admitted, captured: Option<&Captured>) -> Result<(), Failure> {
    let Admitted::Google(write) = request else { return Ok(()) };
    let Some(check) = (write.method.api().version_check)(write) else { return Ok(()) };
    let Some(expected) = &write.conditions.if_match else { return Ok(()) };
    let (name, mut fetched) = (check.read.name.clone(), BTreeMap::new());
    let journalled = captured.and_then(|captured| captured.record.before.get(&name));
    if journalled.is_none() {
        read_into(call, Some(write), vec![check.read], &mut fetched).await?;
    }
    let current = journalled.or(fetched.get(&name)).and_then(|item| item.pointer(check.pointer));
    if current.is_some_and(|current| current == expected) {
        return Ok(());
    }
    let mut conflict =
        Failure::new(Exit::Error, format!("the {name} changed after it was read, so this edit was not made"))
            .with_hint("Read it again, and repeat the edit if it is still wanted.");
    conflict.http_status = Some(412);
    Err(conflict)
}
