//! The pages of a sign-in.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use crate::http::{Refusal, document};

pub fn page(title: &str, body: Markup) -> Response {
    document(title, html! { main { h1 { (title) } (body) } })
}

pub fn list<'a>(items: impl Iterator<Item = &'a str>) -> Markup {
    html! { ul { @for item in items { li { (item) } } } }
}

/// A refusal as a page. It is never a redirect: anyone can register a client, and would then have an open redirector.
pub struct Shown(StatusCode, Markup);

impl<T: Into<Refusal>> From<T> for Shown {
    fn from(refusal: T) -> Self {
        let Refusal { status, code, description, .. } = refusal.into();
        Self(status, html! { p { (description) } p { code { (code) } } })
    }
}

impl IntoResponse for Shown {
    fn into_response(self) -> Response {
        (self.0, page("You are not signed in", self.1)).into_response()
    }
}
