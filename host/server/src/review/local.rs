//! The review page on loopback: a one-use link lets one browser in.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use gatehouse_base::unguessable;
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

use super::routes::{ROOT, routes};
use super::view::Problem;
use super::visit::{Reviewed, Visit};
use crate::http::{Listener, cookies};

const COOKIE: &str = "gatehouse-review";
const LINK_PATH: &str = "/open";
const LINK_LIFETIME: Duration = Duration::from_secs(600);

/// How long an approval or an undo may go on after a stop signal.
const DRAIN: Duration = Duration::from_secs(20);

pub struct LocalReview {
    listener: Listener,
    gate: Arc<Gate>,
}

struct Gate {
    visit: Arc<Visit>,
    host: String,
    /// Browsers send a cookie to every port of a host. Under a secret path, another local server never gets it.
    prefix: String,
    cookie: String,
    link_secret: String,
    link_expires: Instant,
    link_used: AtomicBool,
}

impl LocalReview {
    pub async fn listen(reviewed: Reviewed, port: u16) -> Result<Self> {
        let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into(), "--port").await?;
        let (host, prefix) = (listener.address.to_string(), format!("/{}", unguessable()));
        let (origin, root) = (format!("http://{host}"), format!("{prefix}{ROOT}"));
        let gate = Gate {
            visit: Arc::new(Visit { reviewed, origin, root, form_token: unguessable() }),
            host,
            prefix,
            cookie: unguessable(),
            link_secret: unguessable(),
            link_expires: Instant::now() + LINK_LIFETIME,
            link_used: AtomicBool::new(false),
        };
        Ok(Self { listener, gate: Arc::new(gate) })
    }

    /// Whoever opens it first can approve calls, so it must reach only the person.
    pub fn link(&self) -> String {
        format!("{}{LINK_PATH}?{}", self.gate.visit.origin, self.gate.link_secret)
    }

    pub async fn serve(self, stopping: CancellationToken) {
        let missing = || async { Problem::new(StatusCode::NOT_FOUND, "Not found", "There is no such page.") };
        let routes = Router::new().nest(&self.gate.prefix, routes()).fallback(missing);
        let connections =
            self.listener.serve(routes.layer(from_fn_with_state(self.gate, admit)), stopping).await;
        _ = tokio::time::timeout(DRAIN, connections.wait()).await;
    }
}

async fn admit(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Result<Response, Problem> {
    let headers = request.headers();
    let is_all = |name, expected: &str| headers.get_all(name).iter().all(|value| value == expected);
    let names_us = headers.contains_key(header::HOST) && is_all(header::HOST, &gate.host);
    if !names_us || !is_all(header::ORIGIN, &gate.visit.origin) {
        return Err(Problem::forbidden(
            "This page answers only at its own address, and only to its own pages.",
        ));
    }
    if request.method() == Method::GET && request.uri().path() == LINK_PATH {
        return gate.exchange(request.uri().query().unwrap_or_default());
    }
    if !cookies(headers, COOKIE).any(|cookie| is_secret(cookie, &gate.cookie)) {
        return Err(expired("This browser has not been let in."));
    }
    request.extensions_mut().insert(gate.visit.clone());
    Ok(next.run(request).await)
}

impl Gate {
    fn exchange(&self, secret: &str) -> Result<Response, Problem> {
        if !is_secret(secret, &self.link_secret)
            || Instant::now() > self.link_expires
            || self.link_used.swap(true, Relaxed)
        {
            return Err(expired("A link works once, and for ten minutes."));
        }
        let cookie = format!("{COOKIE}={}; Path={}; HttpOnly; SameSite=Strict", self.cookie, self.prefix);
        let headers = [(header::SET_COOKIE, &*cookie), (header::CACHE_CONTROL, "no-store")];
        Ok((headers, Redirect::to(&self.visit.root)).into_response())
    }
}

fn is_secret(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}

fn expired(why: &str) -> Problem {
    let text = format!("{why} Run `gatehouse review` again for a new link.");
    Problem::new(StatusCode::FORBIDDEN, "This link was used or has expired", &text)
}
