//! What one call may use. Time is in `call::Deadline`, and requests and fetched bytes in `egress::Usage`.
//!
//! These count what a plugin can make grow. They leave out the engine's own bookkeeping and compiled code.

use wasmtime::{ResourceLimiter, Result};

/// Calls that run at once. Further ones wait their turn.
pub const MAX_INSTANCES: usize = 64;

/// Bytes of linear memory, summed over all of a component's memories.
const MAX_MEMORY: usize = 512 << 20;

/// Elements, summed over all of its tables.
const MAX_TABLE_ELEMENTS: usize = 200_000;

/// Core instances, memories and tables, each.
const MAX_PARTS: usize = 100;

/// Host resources, such as requests and responses, that it may hold at once.
pub const MAX_HANDLES: usize = 100_000;

/// Bytes that it may hand to the host over the whole call: bodies, parameters, replies and file writes.
const MAX_HANDED_OVER: usize = 256 << 20;

/// JSON values in a third party's bodies, replies and details over the whole call. Once parsed, each takes
/// hundreds of times the room of its text.
const MAX_JSON_VALUES: usize = 1_000_000;

/// Bytes that a third party may have the host copy and not keep. A plugin yields only at its own loops and
/// functions, so nothing else would interrupt a straight run of costly imports.
const MAX_COPIED: usize = 1 << 30;

/// Bytes of log, and of each captured WASI stream. Further log lines are dropped.
pub const MAX_LOG: usize = 64 << 10;

/// Bytes of a reply that goes to the caller, unless `--max-output-bytes` is larger. Below this it is cut to fit.
pub const MAX_REPLY: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Exceeded {
    #[error("needed more than the limit of {} MiB of memory", MAX_MEMORY >> 20)]
    Memory,
    #[error("needed more than the limit of {MAX_TABLE_ELEMENTS} table elements")]
    Tables,
    #[error("handed the host more than the limit of {} MiB", MAX_HANDED_OVER >> 20)]
    HandedOver,
    #[error("handed the host more than the limit of {MAX_JSON_VALUES} JSON values")]
    JsonValues,
    #[error("had the host copy more than the limit of {} MiB", MAX_COPIED >> 20)]
    Copied,
}

#[derive(Default)]
pub struct Limiter {
    memory: usize,
    table_elements: usize,
    handed_over: usize,
    json_values: usize,
    copied: usize,
}

impl Limiter {
    /// Counts bytes that the host is about to keep. Each piece also costs its bookkeeping.
    pub fn hand_over(&mut self, bytes: usize) -> Result<()> {
        grow(&mut self.handed_over, bytes + 64, MAX_HANDED_OVER, Exceeded::HandedOver)
    }

    /// Counts text that the host is about to parse.
    pub fn parse(&mut self, json: &str) -> Result<()> {
        grow(&mut self.json_values, values_in(json), MAX_JSON_VALUES, Exceeded::JsonValues)
    }

    pub fn copy(&mut self, bytes: usize) -> Result<()> {
        grow(&mut self.copied, bytes, MAX_COPIED, Exceeded::Copied)
    }
}

/// No fewer than `json` holds, found without building them.
fn values_in(json: &str) -> usize {
    let (mut values, mut in_string, mut bytes) = (1, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => _ = bytes.next(),
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values
}

fn grow(total: &mut usize, more: usize, limit: usize, exceeded: Exceeded) -> Result<()> {
    *total = total.saturating_add(more);
    if *total > limit { Err(exceeded.into()) } else { Ok(()) }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        grow(&mut self.memory, desired.saturating_sub(current), MAX_MEMORY, Exceeded::Memory).map(|()| true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        let more = desired.saturating_sub(current);
        grow(&mut self.table_elements, more, MAX_TABLE_ELEMENTS, Exceeded::Tables).map(|()| true)
    }

    fn instances(&self) -> usize {
        MAX_PARTS
    }

    fn tables(&self) -> usize {
        MAX_PARTS
    }

    fn memories(&self) -> usize {
        MAX_PARTS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_in_a_string_is_no_value() {
        assert_eq!(values_in(r#"{"a,[": "\",{\\", "b": [1, 2]}"#), 5);
    }

    #[test]
    fn memories_and_tables_are_each_summed() {
        let mut limiter = Limiter::default();
        for _ in 0..2 {
            assert!(limiter.memory_growing(0, MAX_MEMORY / 2, None).unwrap());
            assert!(limiter.table_growing(0, MAX_TABLE_ELEMENTS / 2, None).unwrap());
        }
        assert!(limiter.memory_growing(0, 1, None).unwrap_err().to_string().contains("512 MiB of memory"));
        assert!(limiter.table_growing(0, 1, None).unwrap_err().to_string().contains("table elements"));
    }
}
