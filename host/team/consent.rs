//! Our consent page. Google's names only this server, so without ours any client could ride on an earlier consent.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::page::{Shown, escape, list, page};
use super::params::Params;
use super::{AUTHORIZE, Team, clients, now};
use crate::auth::{Scopes, unguessable};
use crate::serve::{Refusal, is_loopback};

/// How long our page stays good, and then Google's.
pub const PATIENCE_SECONDS: i64 = 600;

const MAX_STATE_BYTES: usize = 4096;

/// A client's request that has passed every check.
#[derive(Serialize, Deserialize)]
pub struct Authorization {
    pub client_id: String,
    pub client_name: String,
    pub redirect_uri: String,
    pub challenge: String,
    state: Option<String>,
}

/// What the form carries, sealed for the browser that was shown it.
#[derive(Serialize, Deserialize)]
struct Question {
    /// `None` when the person only renews Google's grant.
    authorization: Option<Authorization>,
    expires_at: i64,
}

pub async fn ask(
    State(team): State<Arc<Team>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, Shown> {
    let authorization = team.check(&Params::parse(query.unwrap_or_default().as_bytes())?).await?;
    let source = match clients::document_url(&authorization.client_id) {
        Some(url) => {
            format!("It is published by <b>{}</b>.", escape(&url[Position::BeforeHost..Position::AfterPort]))
        }
        None => "It chose this name itself, and nobody has checked it.".to_owned(),
    };
    let scopes = team.scopes(None)?;
    let body = format!(
        "<p>The app <b><bdi>{}</bdi></b> wants to work in your Google account through this server. {source}</p>\
         <p>Access goes to <b>{}</b>.</p><p>Google will ask you for:</p>{}\
         <p>Continue only if you have just added this server to that app yourself.</p>",
        escape(&authorization.client_name),
        escape(&destination(&authorization.redirect_uri)),
        list(
            scopes
                .iter()
                .map(|scope| scope.trim_start_matches("https://www.googleapis.com/auth/"))
                .chain(["your address"])
        ),
    );
    Ok(team.question("Connect an app to your Google account?", &body, Some(authorization), &headers))
}

pub async fn reconnect(State(team): State<Arc<Team>>, headers: HeaderMap) -> Response {
    let body = "<p>This server has lost its access to your Google account, or needs more. If you sign in again, \
                every app that you have connected to it works again. No new app is connected.</p>";
    team.question("Reconnect your Google account?", body, None, &headers)
}

pub async fn answer(
    State(team): State<Arc<Team>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Shown> {
    let (params, browser) = (Params::parse(&body)?, team.browser(&headers).ok_or_else(stale)?);
    let question: Option<Question> =
        team.keys.open(&format!("question {browser}"), params.require("question")?);
    let authorization =
        question.filter(|question| now() < question.expires_at).ok_or_else(stale)?.authorization;
    if params.get("answer") != Some("allow") {
        return Ok(team.declined(authorization));
    }
    team.send_to_google(browser, authorization, team.scopes(None)?, None).await
}

pub fn stale() -> Refusal {
    Refusal::forbidden(
        "This sign-in has expired, was used, or began in another browser. Start it again from your app.",
    )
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
        let client = self.client(params.require("client_id")?).await?;
        if !client.has_redirect(redirect_uri) {
            return invalid("This redirect_uri is not one that the app has registered.");
        }
        let (redirect_uri, challenge) = (redirect_uri.to_owned(), challenge.to_owned());
        Ok(Authorization { client_id: client.id, client_name: client.name, redirect_uri, challenge, state })
    }

    /// What the tools on offer to this account need, or to anyone.
    pub(super) fn scopes(&self, email: Option<&str>) -> anyhow::Result<Scopes> {
        let mut policy = self.gateway.rules.for_account(email)?;
        policy.files = self.gateway.files.offer();
        Ok(policy.scopes(&self.gateway.catalog).into_iter().map(str::to_owned).collect())
    }

    fn question(
        &self,
        title: &str,
        body: &str,
        authorization: Option<Authorization>,
        headers: &HeaderMap,
    ) -> Response {
        // The same value is kept, so that sign-ins in two tabs both work.
        let browser = self.browser(headers).map_or_else(unguessable, str::to_owned);
        let question = Question { authorization, expires_at: now() + PATIENCE_SECONDS };
        let sealed = self.keys.seal(&format!("question {browser}"), &question);
        let form = format!(
            "<form method=\"post\" action=\"{AUTHORIZE}\"><input type=\"hidden\" name=\"question\" value=\"{sealed}\">\
             <button name=\"answer\" value=\"deny\">Cancel</button>\
             <button name=\"answer\" value=\"allow\">Continue to Google</button></form>"
        );
        let (name, secure) = self.cookie();
        let cookie = format!("{name}={browser}; Path=/; HttpOnly; SameSite=Lax{secure}");
        ([(header::SET_COOKIE, cookie)], page(title, &format!("{body}{form}"))).into_response()
    }

    /// The cookie's name and last attribute. The prefix keeps a sibling domain from planting it.
    fn cookie(&self) -> (&'static str, &'static str) {
        if self.base.starts_with("https:") { ("__Host-gatehouse", "; Secure") } else { ("gatehouse", "") }
    }

    /// The secret that ties each step of a sign-in to the browser that began it.
    pub(super) fn browser<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        let lines = headers.get_all(header::COOKIE).iter();
        let cookies = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        let mut values = cookies.filter_map(|cookie| {
            str::from_utf8(cookie).ok()?.trim().strip_prefix(self.cookie().0)?.strip_prefix('=')
        });
        values.find(|value| value.len() == 43)
    }

    pub(super) fn declined(&self, authorization: Option<Authorization>) -> Response {
        match authorization {
            Some(authorization) => self.send_back(&authorization, ("error", "access_denied")),
            None => page("Nothing has changed", "<p>You can close this page.</p>"),
        }
    }

    pub(super) fn send_back(&self, authorization: &Authorization, outcome: (&str, &str)) -> Response {
        let mut url = Url::parse(&authorization.redirect_uri).expect("it matched a registered address");
        let state = authorization.state.as_deref().map(|state| ("state", state));
        url.query_pairs_mut().extend_pairs([outcome, ("iss", self.base.as_str())]).extend_pairs(state);
        Redirect::to(url.as_str()).into_response()
    }
}
