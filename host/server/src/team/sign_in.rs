//! To Google's consent page and back.

use std::sync::Arc;

use anyhow::Context;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use gatehouse_auth::{Ask, CALLBACK_PATH, Consent};
use gatehouse_base::Secret;
use gatehouse_google::Scopes;
use maud::html;
use serde::{Deserialize, Serialize};

use super::browser::{PATIENCE_SECONDS, Purpose, stale};
use super::identity::Identity;
use super::keys::digest;
use super::page::{Shown, list, page};
use super::params::Params;
use super::state::Team;
use super::store::{Connection, User, now};
use crate::http::Refusal;

#[derive(Serialize, Deserialize)]
struct Waiting {
    consent: Consent,
    asked: Scopes,
    purpose: Purpose,
}

/// Only the browser that agreed on our page can find its sign-in, so Google's link is useless to anyone else.
fn lookup_key(browser: &str, state: &str) -> String {
    digest(&format!("{browser} {state}"))
}

pub async fn callback(
    State(team): State<Arc<Team>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, Shown> {
    let (query, browser) = (query.unwrap_or_default(), team.browser(&headers).ok_or_else(stale)?);
    let key = lookup_key(browser, Params::parse(query.as_bytes())?.require("state")?);
    let sealed = team.store.take_sign_in(&key).await?;
    let waiting = sealed.and_then(|sealed| team.keys.open::<Waiting>(&format!("sign-in {key}"), &sealed));
    let Waiting { consent, asked, purpose } = waiting.ok_or_else(stale)?;
    let Some(Ok(code)) = consent.code_in(&query) else { return Ok(team.declined(purpose)) };

    let user = match team.identify(&consent, &code).await {
        Ok(user) => user,
        Err(error) => {
            tracing::warn!("a sign-in failed: {error:#}");
            let description = "Google's answer could not be used, and the server's log says why. Start again from your app.";
            return Err(Refusal::new(StatusCode::BAD_GATEWAY, "server_error", description).into());
        }
    };
    if !team.admission.admits(&user.email, &user.workspace) {
        let description =
            format!("{} may not use this server. Choose another account, or ask its operator.", user.email);
        return Err(Refusal::forbidden(description).into());
    }
    // Who it is was not known before, and their own policy may offer more than everyone's.
    let needed = team.scopes(Some(&user.email))?;
    if !needed.is_subset(&asked) {
        return team.send_to_google(browser, purpose, needed, Some(user.email)).await;
    }
    let authorization = match purpose {
        Purpose::Connect(authorization) => authorization,
        Purpose::Reconnect => return team.reconnected(&user).await,
        Purpose::Review => {
            // Google has made a new token, and ends the oldest once there are too many.
            team.renew_user(&user).await?;
            return Ok(team.open_review(&user));
        }
    };
    team.store.save_user(&user).await?;
    let code = team.grant(&user, &authorization).await?;
    tracing::info!("{} connected {:?}", user.email, authorization.client_name);
    Ok(team.send_back(&authorization, ("code", &code)))
}

impl Team {
    pub(super) async fn send_to_google(
        &self,
        browser: &str,
        purpose: Purpose,
        scopes: Scopes,
        account: Option<String>,
    ) -> Result<Response, Shown> {
        let ask = Ask { client: self.google.clone(), scopes, account, keep_granted: false };
        let begun = Consent::begin(&self.gateway.issuer(), &ask, &format!("{}{CALLBACK_PATH}", self.base));
        let (consent, url) = begun.context("cannot begin a sign-in")?;
        let key = lookup_key(browser, &consent.state);
        let sealed =
            self.keys.seal(&format!("sign-in {key}"), &Waiting { consent, asked: ask.scopes, purpose });
        self.store.add_sign_in(&key, &sealed, now() + PATIENCE_SECONDS).await?;
        Ok(Redirect::to(&url).into_response())
    }

    async fn identify(&self, consent: &Consent, code: &Secret) -> anyhow::Result<User> {
        let signed_in = consent.exchange(&self.gateway.issuer(), &self.google, code).await?;
        let id_token = signed_in.id_token.context("Google sent no ID token")?;
        let identity = Identity::verify(&*self.gateway.egress, id_token.secret(), &self.google.id).await;
        let Identity { sub, hd, .. } = identity.context("the ID token was refused")?;
        let sealed_token = self.keys.seal_token(&sub, &signed_in.grant.refresh_token);
        let (email, workspace) = (signed_in.email, hd.unwrap_or_default());
        Ok(User { subject: sub, email, workspace, sealed_token, signed_in_at: now() })
    }

    /// Keeps the new token of a user who has apps connected, and gives those.
    async fn renew_user(&self, user: &User) -> Result<Vec<Connection>, Shown> {
        let connections = self.store.connections(Some(&user.subject)).await?;
        if connections.is_empty() {
            let description =
                format!("{} has no app connected here. Choose the account that your app uses.", user.email);
            return Err(Refusal::forbidden(description).into());
        }
        self.store.save_user(user).await?;
        Ok(connections)
    }

    async fn reconnected(&self, user: &User) -> Result<Response, Shown> {
        let connections = self.renew_user(user).await?;
        let body = html! {
            p { "These apps can work as " (user.email) " again:" }
            (list(connections.iter().map(|connection| connection.client_name.as_str())))
            p { "You can close this page." }
        };
        Ok(page("Reconnected", body))
    }
}
