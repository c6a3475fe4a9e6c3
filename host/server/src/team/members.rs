//! From an access token to its user's endpoint. Users share the gateway, and nothing that holds their data.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use gatehouse_auth::{Grant, Source, Supplied};
use gatehouse_base::{Secret, lock};
use gatehouse_gateway::holds::Holds;
use gatehouse_gateway::{Account, Accounts};

use super::holds::UsersHolds;
use super::state::{Member, RECONNECT, RESOURCE_METADATA, Team};
use super::store::User;
use super::tokens::Kind;
use crate::http::{Endpoint, EndpointLimits, Refusal, authorization};
use crate::mcp::{App, Server};
use crate::review::ROOT;

const MAX_MEMBERS: usize = 10_000;

/// An endpoint that is unused for this long is given up.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 3600);

const LIMITS: EndpointLimits = EndpointLimits { requests: 32, sessions: 16 };

pub async fn gate(
    State(team): State<Arc<Team>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let token = authorization(request.headers(), "Bearer");
    let path = if request.uri().path().starts_with("/mcp") { "/mcp" } else { "" };
    let error = if token.is_some() { "error=\"invalid_token\", " } else { "" };
    let refusal = || {
        let (origin, under) = (team.base.origin(), team.base.path());
        let challenge =
            format!("Bearer {error}resource_metadata=\"{origin}{RESOURCE_METADATA}{under}{path}\"");
        Refusal::unauthorized("invalid_token", challenge, "Sign in, or refresh the access token.")
    };
    let claims = token.and_then(|token| team.live(Kind::Access, token)).ok_or_else(refusal)?;
    let user = team.holder(&claims).await?.ok_or_else(refusal)?;
    team.per_user.admit(&user.subject)?;
    let (_, endpoint) = team.member(user).await?;
    request.extensions_mut().insert(App(claims.client));
    Ok(next.run(endpoint.receive(request)).await)
}

impl Team {
    pub(super) async fn member(&self, user: User) -> Result<(Arc<Account>, Arc<Endpoint>)> {
        if !lock(&self.members).contains_key(&user.subject) {
            let (files, subject) = (self.gateway.files.clone(), user.subject.clone());
            tokio::task::spawn_blocking(move || files.for_member(&subject).make_roots()).await??;
        }
        let unreadable = || format!("the stored token of {} does not open", user.email);
        let token = || self.keys.open_token(&user).with_context(unreadable);
        let mut members = lock(&self.members);
        // The address chooses the policy, so a new one needs a new endpoint.
        let known = members
            .get_mut(&user.subject)
            .filter(|member| member.supplied.email.as_ref() == Some(&user.email));
        if let Some(member) = known {
            if member.sealed_token != user.sealed_token {
                member.supplied.replace(token()?);
                member.sealed_token.clone_from(&user.sealed_token);
            }
            member.used = Instant::now();
            return Ok((member.account.clone(), member.endpoint.clone()));
        }
        ensure!(members.len() < MAX_MEMBERS, "this replica has its limit of {MAX_MEMBERS} users");
        let supplied = self.supplied(&user, token()?);
        let account = self.new_account(&user, supplied.clone())?;
        let endpoint = self.new_endpoint(&user, account.clone());
        let (sealed_token, used) = (user.sealed_token, Instant::now());
        let member =
            Member { account: account.clone(), endpoint: endpoint.clone(), supplied, sealed_token, used };
        if let Some(replaced) = members.insert(user.subject, member) {
            replaced.endpoint.close();
        }
        Ok((account, endpoint))
    }

    fn supplied(&self, user: &User, refresh_token: Secret) -> Arc<Supplied> {
        let (url, grant) =
            (format!("{}{RECONNECT}", self.base), Grant { client: self.google.clone(), refresh_token });
        let supplied = self.store.supplied(
            &self.keys,
            user,
            grant,
            format!("Have the user open {url} and sign in again."),
        );
        Arc::new(Supplied { reconnect_url: Some(url), ..supplied })
    }

    fn new_account(&self, user: &User, supplied: Arc<Supplied>) -> Result<Arc<Account>> {
        let gateway = &self.gateway;
        let files = Arc::new(gateway.files.for_member(&user.subject));
        let mut account = gateway.account(Source::Supplied(supplied), files, false)?;
        let holds = UsersHolds {
            database: self.store.database.clone(),
            keys: self.keys.clone(),
            subject: user.subject.clone(),
        };
        Arc::get_mut(&mut account).expect("a new account is not shared").holds =
            Holds::new(Arc::new(holds), &gateway.options.state, Some(format!("{}{ROOT}", self.base)));
        self.store.keep_journal(&account, user, &self.keys);
        Ok(account)
    }

    fn new_endpoint(&self, user: &User, account: Arc<Account>) -> Arc<Endpoint> {
        let gateway = &self.gateway;
        // An older client's answer to a question needs a session. Without one, any replica can serve any request.
        let stateless = self.store.is_shared && !account.policy.guards().confirms();
        let limits = if stateless { EndpointLimits { sessions: 0, ..LIMITS } } else { LIMITS };
        tokio::spawn(gateway.clone().withdraw_abandoned_links(account.clone()));
        Endpoint::new(&self.site, &user.subject, Server::new(gateway.clone(), Accounts::one(account)), limits)
    }

    /// Closes the endpoints of users who are idle or have been revoked.
    pub async fn close_unused_endpoints(&self) -> Result<()> {
        let asked_at = Instant::now();
        let known: HashSet<_> = self.store.users().await?.into_iter().map(|user| user.subject).collect();
        let is_over = |subject: &String, member: &mut Member| {
            member.used.elapsed() > IDLE_LIMIT || (member.used < asked_at && !known.contains(subject))
        };
        for (_, member) in lock(&self.members).extract_if(is_over) {
            member.endpoint.close();
        }
        Ok(())
    }
}
