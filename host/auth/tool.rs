//! `google_authenticate`: signing in from the chat.

use std::sync::Arc;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use serde_json::json;

use super::consent::Ask;
use super::credentials::Source;
use super::loopback::{self, Loopback};
use super::user::Stored;
use super::{SignedIn, status};
use crate::call::{Account, Call, Progress};
use crate::catalog::{Catalog, Tool};
use crate::failure::{Exit, Failure};
use crate::output::Reply;

pub const NAME: &str = "google_authenticate";

/// A sign-in that goes on when its call ends, since clients give up on a call sooner than people finish.
#[derive(Clone)]
pub struct Pending {
    url: String,
    browser_opened: bool,
    done: Shared<BoxFuture<'static, Result<(), Failure>>>,
}

pub fn definition() -> Result<Tool> {
    let spec = json!({
        "name": NAME,
        "command": "google.authenticate",
        "description": "Sign the user in to Google in their browser, for the access that this server's tools need. \
            Call it when another tool says to. If the result has a url, ask the user to open it, then try the \
            other tool again.",
    });
    Tool::of_host(spec, |call, _| run(call).boxed())
}

pub(super) fn not_offered() -> Failure {
    Failure::refused(format!(
        "no tool named {NAME:?} is offered: only a server on stdio that uses stored sign-ins has it. Run `host auth login`."
    ))
}

pub(super) fn lacks_consent(account: &Account, catalog: &Catalog) -> bool {
    account.credentials.is_signed_out() || !status::missing_scopes(account, catalog).is_empty()
}

async fn run(call: Arc<Call>) -> Result<Reply, Failure> {
    let (account, catalog) = (call.account(), &call.gateway.catalog);
    let Source::Stored(stored) = &account.credentials.source else { return Err(not_offered()) };
    let _waiting_for_a_person = call.deadline.pause();
    let signed_in = || {
        let mut report = status::of_account(account, catalog);
        report["status"] = "signed_in".into();
        Ok(report.into())
    };
    // A model cannot keep opening tabs while the grant is good.
    match account.credentials.access(&call.gateway.egress, None).await {
        Ok(_) if !lacks_consent(account, catalog) => return signed_in(),
        Err(failure) if failure.exit != Exit::AuthRequired => return Err(failure),
        _ => {}
    }
    let pending = {
        let mut slot = stored.pending.lock().await;
        match slot.clone().filter(|pending| pending.done.peek().is_none()) {
            Some(pending) => pending,
            None => slot.insert(begin(&call, stored).await?).clone(),
        }
    };
    if !pending.browser_opened {
        let seconds = stored.setup.consent_timeout.as_secs();
        let next = format!(
            "No browser could be opened. Ask the user to open the url on the machine that runs this server \
             within {seconds} s, then try the other tool again."
        );
        return Ok(json!({"status": "waiting", "url": pending.url, "next": next}).into());
    }
    call.report(Progress { done: 0, total: None, message: Some(format!("Sign in at {}", pending.url)) });
    pending.done.await?;
    signed_in()
}

async fn begin(call: &Call, stored: &Arc<Stored>) -> Result<Pending, Failure> {
    let setup = &stored.setup;
    let (index, account) = (setup.store.index()?, stored.address());
    let name = setup.client_name(&index, account.as_deref()).value;
    let client = setup.oauth_client(&index, &name).map_err(|error| Failure::usage(format!("{error:#}")))?;
    let client = client.map(|client| client.value).filter(|client| !client.lacks_secret()).ok_or_else(|| {
        Failure::new(Exit::AuthRequired, "OAuth client credentials missing").with_hint(
            "Create a Desktop client at https://console.cloud.google.com/auth/clients and start the server with \
             GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET, or run `host auth login`, which explains each step.",
        )
    })?;
    setup.store.check_writable().await?;
    let scopes = call.account().credentials.needed.clone();
    let ask = Ask { client, scopes, account, keep_granted: stored.entry()?.is_some() };
    let flow = Loopback::listen(&call.gateway.egress, ask, None).await?;
    let url = flow.url.clone();
    let (gateway, stored) = (call.gateway.clone(), stored.clone());
    let done = async move {
        let timeout = stored.setup.consent_timeout;
        flow.finish(&gateway.egress, timeout, |signed_in| keep(stored, signed_in)).await
    };
    let done = done.boxed().shared();
    tokio::spawn(done.clone());
    Ok(Pending { browser_opened: loopback::open_browser(&url).await, url, done })
}

async fn keep(stored: Arc<Stored>, signed_in: SignedIn) -> Result<(), Failure> {
    let setup = &stored.setup;
    signed_in.check_is(Some(stored.pinned.get_or_init(|| signed_in.email.clone())))?;
    let client = setup.client_name(&setup.store.index()?, Some(&signed_in.email)).value;
    setup.store.add(client, signed_in).await.map(drop)
}
