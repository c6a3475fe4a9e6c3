//! From an access token to its user's seat. Users share the gateway, and nothing that holds their data.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::FutureExt;

use super::store::{Store, User};
use super::tokens::Kind;
use super::{RECONNECT, RESOURCE_METADATA, Team};
use crate::auth::{Accounts, Credentials, Grant, Held, Secret, Source};
use crate::call::{Account, lock};
use crate::egress::temporary;
use crate::failure::Failure;
use crate::mcp::Server;
use crate::serve::{Refusal, Seat, Terms, authorization};

const MAX_MEMBERS: usize = 10_000;

/// A seat that is unused for this long is given up, with its sessions.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 3600);

const TERMS: Terms = Terms { requests: 32, sessions: 16 };

/// By Google's `sub`.
#[derive(Default)]
pub struct Members(Mutex<HashMap<String, Member>>);

struct Member {
    seat: Arc<Seat>,
    held: Arc<Held>,
    /// As the database had it. It changes with a sign-in on any replica.
    sealed_token: String,
    used: Instant,
}

pub async fn gate(State(team): State<Arc<Team>>, request: Request, next: Next) -> Result<Response, Refusal> {
    let token = authorization(request.headers(), "Bearer");
    let path = if request.uri().path().starts_with("/mcp") { "/mcp" } else { "" };
    let error = if token.is_some() { "error=\"invalid_token\", " } else { "" };
    let refusal = || {
        let challenge = format!("Bearer {error}resource_metadata=\"{}{RESOURCE_METADATA}{path}\"", team.base);
        Refusal::unauthorized("invalid_token", challenge, "Sign in, or refresh the access token.")
    };
    let claims = token.and_then(|token| team.live(Kind::Access, token)).ok_or_else(refusal)?;
    let user = team.holder(&claims).await?.ok_or_else(refusal)?;
    team.per_user.admit(&user.subject)?;
    team.settle(&claims).await?;
    let seat = team.seat(user)?;
    Ok(next.run(seat.receive(request)).await)
}

impl Team {
    fn seat(self: &Arc<Self>, user: User) -> Result<Arc<Seat>> {
        let token = || {
            self.keys
                .open_token(&user)
                .with_context(|| format!("the stored token of {} does not open", user.email))
        };
        let mut members = lock(&self.members.0);
        // The address chooses the policy, so a new one needs a new seat.
        let known =
            members.get_mut(&user.subject).filter(|member| member.held.email.as_ref() == Some(&user.email));
        if let Some(member) = known {
            if member.sealed_token != user.sealed_token {
                member.held.replace(token()?);
                member.sealed_token.clone_from(&user.sealed_token);
            }
            member.used = Instant::now();
            return Ok(member.seat.clone());
        }
        ensure!(members.len() < MAX_MEMBERS, "this replica has its limit of {MAX_MEMBERS} users");
        let held = self.held(&user, token()?);
        let seat = self.new_seat(&user, held.clone())?;
        let member =
            Member { seat: seat.clone(), held, sealed_token: user.sealed_token, used: Instant::now() };
        members.insert(user.subject, member).inspect(|replaced| replaced.seat.close());
        Ok(seat)
    }

    fn held(self: &Arc<Self>, user: &User, refresh_token: Secret) -> Arc<Held> {
        let (team, subject, url) = (self.clone(), user.subject.clone(), format!("{}{RECONNECT}", self.base));
        let save = move |token: Secret| {
            let (team, subject) = (team.clone(), subject.clone());
            let saving = async move {
                team.store.replace_token(&subject, &team.keys.seal_token(&subject, &token)).await
            };
            saving.map(|saved| saved.map_err(|error| Failure::internal(format!("{error:#}")))).boxed()
        };
        let remedy = format!("Have the user open {url} and sign in again.");
        Arc::new(Held {
            email: Some(user.email.clone()),
            reconnect_url: Some(url),
            save: Some(Box::new(save)),
            ..Held::new(Grant { client: self.google.clone(), refresh_token }, remedy)
        })
    }

    fn new_seat(&self, user: &User, held: Arc<Held>) -> Result<Arc<Seat>> {
        let gateway = &self.gateway;
        let policy = gateway.rules.for_account(Some(&user.email))?;
        // An older client's answer to a question needs a session. Without one, any replica can serve any request.
        let stateless = self.store.is_shared && policy.guards().confirm.is_empty();
        let terms = if stateless { Terms { sessions: 0, ..TERMS } } else { TERMS };
        let credentials = Credentials::new(Source::Held(held), self.scopes(Some(&user.email))?);
        let account = Account::new(credentials, policy, Arc::new(gateway.files.for_member(&user.subject)?));
        tokio::spawn(temporary::withdraw_abandoned(gateway.clone(), account.clone()));
        Ok(Seat::new(
            &self.site,
            Server { gateway: gateway.clone(), accounts: Accounts::one(account) },
            terms,
        ))
    }
}

impl Members {
    /// Closes the seats of users who are idle or have been revoked.
    pub async fn vacate(&self, store: &Store) -> Result<()> {
        let asked_at = Instant::now();
        let known: HashSet<_> = store.users().await?.into_iter().map(|user| user.subject).collect();
        let is_over = |subject: &String, member: &mut Member| {
            member.used.elapsed() > IDLE_LIMIT || (member.used < asked_at && !known.contains(subject))
        };
        lock(&self.0).extract_if(is_over).for_each(|(_, member)| member.seat.close());
        Ok(())
    }
}
