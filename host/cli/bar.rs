//! The progress bar of `host call`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::call::Progress;

const WIDTH: usize = 30;
const MAX_MESSAGE_CHARS: usize = 36;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// Returns to the start of the line and clears it.
const CLEAR: &str = "\r\x1b[K";

/// Is drawn on stderr until it is dropped.
pub struct Bar(JoinHandle<()>);

impl Bar {
    /// A bar and where to send its reports, if stderr is a terminal.
    pub fn start() -> Option<(Self, watch::Sender<Option<Progress>>)> {
        if !io::stderr().is_terminal() {
            return None;
        }
        let (sender, mut reports) = watch::channel(None::<Progress>);
        let drawing = tokio::spawn(async move {
            while reports.changed().await.is_ok() {
                let line = reports.borrow_and_update().as_ref().map(line).unwrap_or_default();
                _ = write!(io::stderr(), "{CLEAR}{line}");
                tokio::time::sleep(REDRAW_INTERVAL).await;
            }
        });
        Some((Self(drawing), sender))
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.abort();
        _ = write!(io::stderr(), "{CLEAR}");
    }
}

fn line(Progress { done, total, message }: &Progress) -> String {
    let message: String =
        message.iter().flat_map(|message| message.chars()).take(MAX_MESSAGE_CHARS).collect();
    let Some(total) = total.filter(|total| *total > 0) else { return format!("{done} {message}") };
    let share = (*done as f64 / total as f64).min(1.0);
    let filled = "#".repeat((share * WIDTH as f64) as usize);
    format!("[{filled:WIDTH$}] {:3}% {message}", (share * 100.0) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_needs_a_total_and_never_overflows() {
        let drawn = |done, total| line(&Progress { done, total, message: Some("uploading".into()) });
        assert_eq!(drawn(5, Some(10)), "[###############               ]  50% uploading");
        assert_eq!(drawn(99, Some(10)), "[##############################] 100% uploading");
        assert_eq!(drawn(7, None), "7 uploading");
    }
}
