//! Approval under `host call`.

use std::io::{self, IsTerminal};

use tokio::sync::mpsc;

use crate::guard::{Approver, Question};

/// Asks on the terminal. A pipe is not a person, so without one there is nobody to ask.
pub fn approver() -> Option<Approver> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return None;
    }
    let (approver, mut questions) = mpsc::channel(1);
    tokio::spawn(async move {
        while let Some(Question { text, answer }) = questions.recv().await {
            eprint!("\n{text}\nAllow? [y/N] ");
            let typed = tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok()).await;
            let typed = typed.ok().flatten().unwrap_or_default().trim().to_lowercase();
            _ = answer.send(matches!(typed.as_str(), "y" | "yes"));
        }
    });
    Some(approver)
}
