//! Tells the person at this computer that a call waits.

use std::process::Stdio;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use gatehouse_base::{lock, off_thread, with_program_name};
use tokio::process::Command;

/// A flood of holds makes one notification in this time.
const QUIET_TIME: Duration = Duration::from_secs(60);

const TITLE: &str = "Gatehouse";

/// It names nothing of the call, since a notification shows on a locked screen.
const TEXT: &str = "An action of your agent waits for your approval. Run `gatehouse review` to answer.";

/// Windows shows a toast only for a registered program, so this borrows PowerShell's name.
const TOAST: &str = r#"$m = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$x = $m::GetTemplateContent('ToastText02'); $t = $x.GetElementsByTagName('text')
$t.Item(0).InnerText = $env:TOAST_TITLE; $t.Item(1).InnerText = $env:TOAST_TEXT
$m::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show($x)"#;

/// Does not wait for the desktop, and does nothing where there is none.
pub async fn announce() {
    if !is_due() {
        return;
    }
    // Starting a program reads it from the disk.
    let start = || {
        let mut notifier = notifier(&with_program_name(TEXT));
        if let Err(error) = notifier.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        {
            tracing::debug!("cannot show a desktop notification: {error}");
        }
        Ok(())
    };
    _ = off_thread(start).await;
}

fn is_due() -> bool {
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last = lock(&LAST);
    let is_due = last.is_none_or(|last| last.elapsed() >= QUIET_TIME);
    if is_due {
        *last = Some(Instant::now());
    }
    is_due
}

fn notifier(text: &str) -> Command {
    let script = "display notification (item 2 of argv) with title (item 1 of argv)";
    let (program, arguments) = match std::env::consts::OS {
        "macos" => ("osascript", &["-e", "on run argv", "-e", script, "-e", "end run", TITLE, text][..]),
        "windows" => ("powershell", &["-NoProfile", "-NonInteractive", "-Command", TOAST][..]),
        _ => ("notify-send", &["--app-name", TITLE, TITLE, text][..]),
    };
    let mut notifier = Command::new(program);
    notifier.args(arguments).env("TOAST_TITLE", TITLE).env("TOAST_TEXT", text);
    notifier
}
