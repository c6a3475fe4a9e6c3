//! The made-up workspace of `--demo` and `gatehouse emulator`. A build without the `demo` feature has none.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use gatehouse_auth::OAuthClient;
use serde_json::json;

use super::signals;
use super::terminal::print;

pub const NOTICE: &str = "Demo: made-up data, which lasts only as long as this process (`emulator` shares it among several). \
                          It ignores the policy and sign-ins that you have configured; flags and the environment apply.";

const FORGET_REQUESTS_EVERY: Duration = Duration::from_secs(1);

/// A Google on loopback, which runs for as long as this lives.
pub struct Demo {
    pub url: String,
    pub token: String,
    pub account: &'static str,
    pub client: OAuthClient,
    /// The emulator records every request with its body, which only tests read.
    pub forget_requests: Box<dyn Fn() + Send + Sync>,
}

impl Demo {
    #[cfg(feature = "demo")]
    pub fn start() -> Result<Self> {
        use gatehouse_emulator::{DEFAULT_EMAIL, Emulator, oauth};

        let google = Emulator::demo();
        Ok(Self {
            url: google.url().to_owned(),
            token: google.token().to_owned(),
            account: DEFAULT_EMAIL,
            client: OAuthClient::new(oauth::CLIENT_ID, oauth::CLIENT_SECRET),
            forget_requests: Box::new(move || google.clear_log()),
        })
    }

    #[cfg(not(feature = "demo"))]
    pub fn start() -> Result<Self> {
        Err(anyhow::anyhow!("this program was built without the demo; build it with its default features"))
    }
}

/// `gatehouse emulator`. Prints the flags that point a server at the demo, then serves until a signal asks it to stop.
pub async fn serve(as_json: bool) -> Result<ExitCode> {
    let stopping = signals::stop()?;
    let Demo { url, token, account, forget_requests, .. } = &Demo::start()?;
    let flags = ["--google-endpoint", url, "--access-token", token, "--account", account];
    if as_json {
        print(json!({"endpoint": url, "access_token": token, "account": account, "flags": flags}))?;
    } else {
        print(flags.join(" "))?;
    }
    let notice = "Serving the demo workspace until Ctrl-C. Start a server with the flags above.";
    _ = writeln!(io::stderr(), "{notice}");
    while stopping.run_until_cancelled(tokio::time::sleep(FORGET_REQUESTS_EVERY)).await.is_some() {
        forget_requests();
    }
    Ok(ExitCode::SUCCESS)
}
