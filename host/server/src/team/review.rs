//! The gate to a user's own review page. Google's sign-in gives the browser a sealed cookie, which any replica opens.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use gatehouse_base::unguessable;
use maud::html;
use serde::{Deserialize, Serialize};

use super::browser::Purpose;
use super::page::{Shown, page};
use super::state::Team;
use super::store::{User, now};
use crate::http::cookies;
use crate::review::{Problem, ROOT, Reviewed, Visit};

const SESSION_SECONDS: i64 = 12 * 3600;

/// What a sealed session is bound to.
const OWNER: &str = "review session";

#[derive(Serialize, Deserialize)]
struct Session {
    subject: String,
    form_token: String,
    expires_at: i64,
}

pub async fn gate(
    State(team): State<Arc<Team>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Shown> {
    let name = team.review_cookie();
    let session =
        cookies(request.headers(), &name).find_map(|sealed| team.keys.open::<Session>(OWNER, sealed));
    let session = session.filter(|session| now() < session.expires_at);
    // Asked each time, so that revoking a user closes their page too.
    let user = match &session {
        Some(session) => team.store.user(&session.subject).await?,
        None => None,
    };
    let user = user.filter(|user| team.admission.admits(&user.email, &user.workspace));
    let Some((session, user)) = session.zip(user) else {
        if request.method() != Method::GET {
            let text = "You are not signed in, so nothing was done. Open the review page again.";
            return Ok(Problem::forbidden(text).into_response());
        }
        let text = "Sign in to answer what waits for you, and to see or undo what your apps have changed.";
        return Ok(team.question("Review", html! { p { (text) } }, Purpose::Review, request.headers()));
    };
    team.per_user.admit(&user.subject)?;
    let (gateway, (account, _)) = (team.gateway.clone(), team.member(user).await?);
    let reviewed = Reviewed {
        holds: account.holds.clone(),
        accounts: vec![account.clone()],
        gateway: gateway.clone(),
        holder: Box::new(move |_| Ok((gateway.clone(), account.clone()))),
    };
    let (origin, root) = (team.base.origin(), format!("{}{ROOT}", team.base.path()));
    request.extensions_mut().insert(Arc::new(Visit {
        reviewed,
        origin,
        root,
        form_token: session.form_token,
    }));
    Ok(next.run(request).await)
}

impl Team {
    fn review_cookie(&self) -> String {
        format!("{}-review", self.cookie().0)
    }

    /// It is no redirect, since a browser sends no strict cookie on a trip that began at Google.
    pub(super) fn open_review(&self, user: &User) -> Response {
        let (subject, form_token) = (user.subject.clone(), unguessable());
        let sealed =
            self.keys.seal(OWNER, &Session { subject, form_token, expires_at: now() + SESSION_SECONDS });
        let (name, secure, root) =
            (self.review_cookie(), self.cookie().1, format!("{}{ROOT}", self.base.path()));
        let headers = [
            (header::SET_COOKIE, format!("{name}={sealed}; Path=/; HttpOnly; SameSite=Strict{secure}")),
            (header::REFRESH, format!("0; url={root}")),
        ];
        let body = html! { p { a href=(root) { "Open the review page of " (user.email) } } };
        (headers, page("Signed in", body)).into_response()
    }
}
