//! The tools that read.

pub mod cells;
pub mod describe;
pub mod find;
pub mod preview;
pub mod revision;
mod table;
pub mod values;

use gatehouse_sdk::Result;

/// Where items fail alone, the failure of every one is still the call's failure.
fn unless_all_failed<T>(mut outcomes: Vec<Result<T>>) -> Result<Vec<Result<T>>> {
    if !outcomes.is_empty() && outcomes.iter().all(Result::is_err) {
        outcomes.swap_remove(0)?;
    }
    Ok(outcomes)
}
