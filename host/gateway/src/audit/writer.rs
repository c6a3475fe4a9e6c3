//! Writes audit lines on a thread of its own, in order, so that a slow disk or a held lock stops no other call.

use std::sync::Arc;
use std::time::Duration;

use gatehouse_base::Worker;

use super::log::Log;

#[derive(Clone, Default)]
pub struct Writer(Arc<Worker>);

impl Writer {
    /// Never waits. A line that cannot be written is reported in the program's log.
    pub(super) fn append(&self, log: Log, line: String) {
        let write = move || {
            if let Err(error) = log.append(&line, Duration::MAX) {
                tracing::warn!("cannot write the audit log: {error}");
            }
        };
        if !self.0.try_run(write) {
            tracing::warn!("a line of the audit log was dropped, since too many are waiting to be written");
        }
    }

    /// Waits a short while for the lines so far to be written.
    pub async fn flush(&self) {
        self.0.flush().await;
    }
}
