//! Our consent page. Google's names only this server, so without ours any client could ride on an earlier consent.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use gatehouse_base::unguessable;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::browser::{Authorization, PATIENCE_SECONDS, Purpose, stale};
use super::clients;
use super::page::{Shown, list, page};
use super::params::Params;
use super::state::{AUTHORIZE, Team};
use super::store::now;
use crate::http::{Refusal, is_loopback};

const MAX_STATE_BYTES: usize = 4096;

/// What the form carries, sealed for the browser that was shown it.
#[derive(Serialize, Deserialize)]
struct Question {
    purpose: Purpose,
    expires_at: i64,
}

pub async fn ask(
    State(team): State<Arc<Team>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, Shown> {
    let authorization = team.check(&Params::parse(query.unwrap_or_default().as_bytes())?).await?;
    let scopes = team.scopes(None)?;
    let names = scopes.iter().map(|scope| scope.trim_start_matches("https://www.googleapis.com/auth/"));
    let body = html! {
        p {
            "The app " b { bdi { (authorization.client_name) } }
            " wants to work in your Google account through this server. "
            @if let Some(url) = clients::document_url(&authorization.client_id) {
                "It is published by " b { (url[Position::BeforeHost..Position::AfterPort]) } "."
            } @else {
                "It chose this name itself, and nobody has checked it."
            }
        }
        p { "Access goes to " b { (destination(&authorization.redirect_uri)) } "." }
        p { "Google will ask you for:" }
        (list(names.chain(["your address"])))
        p { "Continue only if you have just added this server to that app yourself." }
    };
    Ok(team.question(
        "Connect an app to your Google account?",
        body,
        Purpose::Connect(authorization),
        &headers,
    ))
}

pub async fn reconnect(State(team): State<Arc<Team>>, headers: HeaderMap) -> Response {
    let text = "This server has lost its access to your Google account, or needs more. If you sign in again, \
                every app that you have connected to it works again. No new app is connected.";
    team.question("Reconnect your Google account?", html! { p { (text) } }, Purpose::Reconnect, &headers)
}

pub async fn answer(
    State(team): State<Arc<Team>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Shown> {
    let (params, browser) = (Params::parse(&body)?, team.browser(&headers).ok_or_else(stale)?);
    let question: Option<Question> =
        team.keys.open(&format!("question {browser}"), params.require("question")?);
    let purpose = question.filter(|question| now() < question.expires_at).ok_or_else(stale)?.purpose;
    if params.get("answer") != Some("allow") {
        return Ok(team.declined(purpose));
    }
    team.send_to_google(browser, purpose, team.scopes(None)?, None).await
}

/// Where the code will go, in words.
fn destination(redirect_uri: &str) -> String {
    match Url::parse(redirect_uri) {
        Ok(url) if url.scheme() == "https" && !url.host_str().is_some_and(is_loopback) => {
            url[..Position::BeforePath].to_owned()
        }
        _ => format!("a program on this computer ({redirect_uri})"),
    }
}

impl Team {
    async fn check(&self, params: &Params) -> Result<Authorization, Refusal> {
        let invalid = |description| Err(Refusal::bad("invalid_request", description));
        let (redirect_uri, challenge) = (params.require("redirect_uri")?, params.require("code_challenge")?);
        if params.require("response_type")? != "code" {
            return Err(Refusal::bad("unsupported_response_type", "response_type must be code."));
        }
        if params.get("code_challenge_method") != Some("S256") || challenge.len() != 43 {
            return invalid("The app must use PKCE with the method S256.");
        }
        let state = params.get("state").map(str::to_owned);
        if state.as_ref().is_some_and(|state| state.len() > MAX_STATE_BYTES) {
            return invalid("The parameter state is longer than 4096 bytes.");
        }
        self.check_resource(params)?;
        let (client, needs_key) = self.client(params.require("client_id")?).await?;
        if !client.has_redirect(redirect_uri) {
            return invalid("This redirect_uri is not one that the app has registered.");
        }
        let (redirect_uri, challenge) = (redirect_uri.to_owned(), challenge.to_owned());
        Ok(Authorization {
            client_id: client.id,
            client_name: client.name,
            redirect_uri,
            needs_key,
            challenge,
            state,
        })
    }

    pub(super) fn question(
        &self,
        title: &str,
        body: Markup,
        purpose: Purpose,
        headers: &HeaderMap,
    ) -> Response {
        // The same value is kept, so that sign-ins in two tabs both work.
        let browser = self.browser(headers).map_or_else(unguessable, str::to_owned);
        let question = Question { purpose, expires_at: now() + PATIENCE_SECONDS };
        let sealed = self.keys.seal(&format!("question {browser}"), &question);
        let body = html! {
            (body)
            form method="post" action={ (self.base.path()) (AUTHORIZE) } {
                input type="hidden" name="question" value=(sealed);
                button name="answer" value="deny" { "Cancel" }
                button name="answer" value="allow" { "Continue to Google" }
            }
        };
        let (name, secure) = self.cookie();
        let cookie = format!("{name}={browser}; Path=/; HttpOnly; SameSite=Lax{secure}");
        ([(header::SET_COOKIE, cookie)], page(title, body)).into_response()
    }
}
