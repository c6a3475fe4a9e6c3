//! Caps on how many requests of a class an account may send. The count is on disk, shared by all processes.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;
use std::{fmt, fs};

use anyhow::{Context, Result};
use gatehouse_packer::Class;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::settings::write_class;
use crate::failure::{Exit, Failure};

const VERSION: u32 = 1;
const DAY: i64 = 86_400;
const PERIODS: [(&str, i64); 3] = [("minute", 60), ("hour", 3600), ("day", DAY)];

#[derive(Clone, Debug)]
pub struct Budget {
    pub class: Class,
    most: usize,
    /// Its name and its seconds.
    period: (&'static str, i64),
}

/// When each request of the last day left, in Unix seconds.
#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    spent: BTreeMap<Class, Vec<i64>>,
}

impl FromStr for Budget {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed =
            || format!("{text:?} is not a budget; write gmail_send=20/hour, with minute, hour or day");
        let (class, rate) = text.split_once('=').with_context(malformed)?;
        let (most, period) = rate.split_once('/').with_context(malformed)?;
        let period = PERIODS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(period.trim()));
        Ok(Self {
            class: write_class(class.trim()).context("budget")?,
            most: most.trim().parse().ok().filter(|most| *most > 0).with_context(malformed)?,
            period: period.with_context(malformed)?,
        })
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}/{}", self.class, self.most, self.period.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Charge {
    /// Only see whether there is room.
    Check,
    Spend,
}

/// Counts one request at `now` against all of `budgets`, or against none if any is used up.
pub fn charge(
    directory: &Path,
    account: &str,
    budgets: &[Budget],
    now: i64,
    charge: Charge,
) -> Result<(), Failure> {
    let path = directory.join(format!("{}.json", gatehouse_packer::digest(account.as_bytes())));
    let unusable = |error: io::Error| {
        Failure::refused(format!(
            "the budget cannot be counted in {} ({error}), so nothing was sent",
            path.display()
        ))
        .with_hint("Make that directory writable. Deleting the file starts the count afresh.")
    };
    let _lock = super::lock_directory(directory).map_err(unusable)?;
    let mut ledger = Ledger::read(&path).map_err(unusable)?;
    budgets.iter().try_for_each(|budget| ledger.has_room(budget, now))?;
    if charge == Charge::Check {
        return Ok(());
    }
    for class in Class::ALL.into_iter().filter(|class| budgets.iter().any(|budget| budget.class == *class)) {
        let times = ledger.spent.entry(class).or_default();
        times.retain(|time| now - time < DAY);
        times.push(now);
    }
    ledger.write(directory, &path).map_err(unusable)
}

impl Ledger {
    fn read(path: &Path) -> io::Result<Self> {
        let ledger: Self = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Self { version: VERSION, spent: BTreeMap::new() }
            }
            bytes => serde_json::from_slice(&bytes?)?,
        };
        if ledger.version == VERSION { Ok(ledger) } else { Err(io::Error::other("a newer release wrote it")) }
    }

    fn write(&self, directory: &Path, path: &Path) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(directory)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    }

    fn has_room(&self, budget: &Budget, now: i64) -> Result<(), Failure> {
        let oldest_that_counts =
            self.spent.get(&budget.class).and_then(|times| times.iter().nth_back(budget.most - 1));
        match oldest_that_counts.map(|time| time + budget.period.1 - now) {
            Some(wait) if wait > 0 => {
                Err(Failure::new(Exit::RateLimited, format!("the budget {budget} is used up"))
                    .with_hint(format!("This request was not sent. There is room again in {wait} seconds.")))
            }
            _ => Ok(()),
        }
    }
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
    fn a_damaged_count_refuses() {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join(format!("{}.json", gatehouse_packer::digest(b"a"))), "{").unwrap();
        let refusal = charge(directory.path(), "a", &["write=9/day".parse().unwrap()], 0, Charge::Spend);
        assert!(refusal.unwrap_err().message.contains("cannot be counted"));
    }
}
