//! Counts requests, and the items that they touch, against budgets. The count is on disk, shared by all processes.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use gatehouse_base::{Failure, private};
use gatehouse_packer::Class;
use gatehouse_policy::{Budget, DAY};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

const VERSION: u32 = 1;
/// How long a write waits for another process to let go of the count.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// The requests of the last day.
#[derive(Serialize, Deserialize)]
struct Ledger<T> {
    version: u32,
    spent: BTreeMap<Class, Vec<T>>,
}

/// What a ledger keeps of one request.
pub trait Entry: Copy + Serialize + DeserializeOwned {
    /// What messages call this kind of budget.
    const KIND: &str;

    /// When the request left, in Unix seconds.
    fn time(self) -> i64;

    fn admit(self, budget: &Budget, earlier: &[Self]) -> Result<(), Failure>;
}

impl Entry for i64 {
    const KIND: &str = "budget";

    fn time(self) -> i64 {
        self
    }

    fn admit(self, budget: &Budget, earlier: &[Self]) -> Result<(), Failure> {
        budget.admit(earlier, self)
    }
}

/// The time, and the number of items.
impl Entry for (i64, usize) {
    const KIND: &str = "item budget";

    fn time(self) -> i64 {
        self.0
    }

    fn admit(self, budget: &Budget, earlier: &[Self]) -> Result<(), Failure> {
        budget.admit_items(earlier, self.0, self.1)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Charge {
    /// Only see whether there is room.
    Check,
    Spend,
}

/// Counts one request against all of `budgets`, or against none if any lacks the room.
pub fn charge<T: Entry>(
    directory: &Path,
    account: &str,
    budgets: &[Budget],
    entry: T,
    charge: Charge,
) -> Result<(), Failure> {
    if budgets.is_empty() {
        return Ok(());
    }
    let path = directory.join(format!("{}.json", gatehouse_packer::digest(account.as_bytes())));
    let unusable = |error: io::Error| {
        let (kind, path) = (T::KIND, path.display());
        Failure::refused(format!("the {kind} cannot be counted in {path} ({error}), so nothing was sent"))
            .with_hint("Make that directory writable. Deleting the file starts the count afresh.")
    };
    let _lock = private::lock_file(directory, "lock", LOCK_PATIENCE).map_err(unusable)?;
    let ledger = private::read_versioned(&path, "version", VERSION).map_err(unusable)?;
    let mut ledger = ledger.unwrap_or(Ledger { version: VERSION, spent: BTreeMap::new() });
    for budget in budgets {
        entry.admit(budget, ledger.spent.get(&budget.class).map_or(&[], Vec::as_slice))?;
    }
    if charge == Charge::Check {
        return Ok(());
    }
    for class in Class::ALL.into_iter().filter(|class| budgets.iter().any(|budget| budget.class == *class)) {
        let spent = ledger.spent.entry(class).or_default();
        spent.retain(|earlier| entry.time() - earlier.time() < DAY);
        spent.push(entry);
    }
    private::write(&path, json!(ledger).to_string().as_bytes()).map_err(unusable)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_slides_and_each_account_has_its_own() {
        let directory = tempfile::tempdir().unwrap();
        let budgets = ["gmail_send=2/minute".parse().unwrap(), "gmail-send = 3 / Hour".parse().unwrap()];
        let spend = |account, now| charge(directory.path(), account, &budgets, now, Charge::Spend).is_ok();
        assert!(charge(directory.path(), "a", &budgets, 0, Charge::Check).is_ok());
        assert_eq!(
            [0, 30, 59, 60, 200, 3600].map(|now| spend("a", now)),
            [true, true, false, true, false, true]
        );
        assert!(spend("b", 200));
    }

    #[test]
    fn a_request_that_would_pass_the_limit_spends_nothing_and_the_window_slides() {
        let directory = tempfile::tempdir().unwrap();
        let budgets = ["write=10/minute".parse().unwrap()];
        let spend = |request| charge(directory.path(), "a", &budgets, request, Charge::Spend).is_ok();
        let requests = [
            (0, 6),
            (10, 5),
            (20, 4),
            (30, 1),
            (60, 7),
            (60, 6),
            (999, gatehouse_google::Effects::UNCOUNTED),
        ];
        assert_eq!(requests.map(spend), [true, false, true, false, false, true, false]);
    }

    #[test]
    fn a_damaged_count_refuses() {
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join(format!("{}.json", gatehouse_packer::digest(b"a"))), "{")
            .unwrap();
        let refusal = charge(directory.path(), "a", &["write=9/day".parse().unwrap()], 0, Charge::Spend);
        assert!(refusal.unwrap_err().message.contains("cannot be counted"));
    }
}
