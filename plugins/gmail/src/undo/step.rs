//! What a record names.

use gatehouse_undo::Record;

/// The method of a write, such as `drafts.create`.
pub fn action(record: &Record) -> &str {
    record.method.trim_start_matches("gmail.users.")
}
