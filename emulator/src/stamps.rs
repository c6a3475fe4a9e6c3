//! Ids and times as Google writes them.

use jiff::Timestamp;

/// A random id of letters and digits, such as Drive's.
pub fn new_id(length: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(length).collect()
}

/// A random id of lower-case hex digits, such as Gmail's. Calendar's rules allow it too.
pub fn new_hex_id(length: usize) -> String {
    std::iter::repeat_with(|| fastrand::digit(16)).take(length).collect()
}

/// The current time, to the millisecond.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).expect("the clock is in range")
}

/// A time in the form `2026-03-08T05:00:00.000Z`.
pub fn rfc3339(time: Timestamp) -> String {
    format!("{time:.3}")
}
