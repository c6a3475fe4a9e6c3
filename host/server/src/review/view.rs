//! What the review pages share: their frame, other people's text, times, and the page for a failure.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use gatehouse_base::{Exit, Failure, with_program_name};
use gatehouse_gateway::undo::text;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Markup, html};

use crate::http::document;

/// A page below the first, which is at `root`.
pub fn page(root: &str, title: &str, body: Markup) -> Response {
    let body = html! {
        nav { a href=(root) { "← Review" } }
        main { h1 { (title) } (body) }
    };
    document(title, body)
}

/// `text` with its lines and tabs, and every other character spelt out that could hide or reorder it.
pub fn shown(text: &str) -> String {
    text.lines().map(text::line).collect::<Vec<_>>().join("\n")
}

pub fn list(items: &[String]) -> Markup {
    html! { ul { @for item in items { li { (shown(item)) } } } }
}

pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(at) { (at.to_zoned_datetime(TimeZone::system()).strftime("%-d %b, %H:%M %Z")) } }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Why a page cannot be shown, or a form was not acted on.
pub struct Problem {
    status: StatusCode,
    title: &'static str,
    pub text: String,
}

impl Problem {
    pub fn new(status: StatusCode, title: &'static str, text: &str) -> Self {
        Self { status, title, text: shown(&with_program_name(text)) }
    }

    pub fn forbidden(text: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, "Not allowed", text)
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure.exit {
            Exit::NotFound => Self::new(StatusCode::NOT_FOUND, "Not found", &failure.to_string()),
            _ => Self::new(StatusCode::CONFLICT, "That did not work", &failure.to_string()),
        }
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "That did not work", &format!("{error:#}"))
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = html! { main { h1 { (self.title) } @for line in self.text.lines() { p { (line) } } } };
        (self.status, document(self.title, body)).into_response()
    }
}
