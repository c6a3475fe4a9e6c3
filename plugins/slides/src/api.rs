//! Reading a deck, and writing to the revision that was read.

use gatehouse_sdk::args::{drive_id, given};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Request, Result, Value, json};
use gatehouse_undo::words::counted;

/// In Google's refusal of an edit to a deck that has changed.
const STALE: &str = "required revision";

/// How often an edit is worked out, if others keep getting in between.
const MOST_TRIES: usize = 25;

/// A `Presentation`.
pub struct Deck {
    pub id: String,
    pub json: Value,
}

impl Deck {
    pub fn read(id_or_link: &str) -> Result<Self> {
        let id = drive_id(id_or_link).to_owned();
        let request = Request::google("slides.presentations.get").param("presentationId", &id);
        Ok(Self { json: request.send_json().map_err(|error| explain(error, &id))?, id })
    }

    /// Edits then require the revision that the caller counted slides in, if it names one.
    pub fn at(mut self, revision: &Option<String>) -> Self {
        if let Some(revision) = given(revision) {
            self.json["revisionId"] = revision.into();
        }
        self
    }

    pub fn slides(&self) -> &[Value] {
        items(&self.json["slides"])
    }

    pub fn slide(&self, number: u32) -> Result<&Value> {
        (number as usize).checked_sub(1).and_then(|at| self.slides().get(at)).ok_or_else(|| {
            Error::usage(format!(
                "there is no slide {number}: the deck has {}",
                counted(self.slides().len(), "slide")
            ))
            .with_hint("Slides are counted from 1, as in the outline that slides_get gives.")
        })
    }

    /// Applies all of `requests`, or none if the deck has changed since it was read.
    pub fn apply(&self, requests: Vec<Value>) -> Result<Value> {
        let control = json!({"requiredRevisionId": self.json["revisionId"]});
        if requests.is_empty() {
            return Ok(json!({"writeControl": control}));
        }
        let mut body = json!({});
        body["requests"] = requests.into();
        // A reader gets no revision, and Google then refuses the edit itself.
        if !text(&self.json["revisionId"]).is_empty() {
            body["writeControl"] = control;
        }
        let request = Request::google("slides.presentations.batchUpdate").param("presentationId", &self.id);
        request.json(&body).send_json().map_err(|error| explain(error, &self.id))
    }

    /// Runs `edit`, which applies one batch. If someone gets in between, it runs again on the deck as it then is,
    /// as long as `is_same` says of the first deck and that one that the edit still means the same.
    pub fn edit<T>(
        &self,
        is_same: impl Fn(&Self, &Self) -> bool,
        edit: impl Fn(&Self) -> Result<T>,
    ) -> Result<T> {
        let mut outcome = edit(self);
        for _ in 1..MOST_TRIES {
            if !outcome.as_ref().is_err_and(|error| refuses(error, STALE)) {
                break;
            }
            let now = Self::read(&self.id)?;
            if !is_same(self, &now) {
                break;
            }
            outcome = edit(&now);
        }
        outcome
    }

    /// What each edit reports, from Google's `answer` to it.
    pub fn result(&self, answer: &Value, slide_count: usize) -> Value {
        json!({
            "presentationId": self.id,
            "url": url(&self.id),
            "slideCount": slide_count,
            "revision_id": answer["writeControl"]["requiredRevisionId"],
        })
    }
}

pub fn url(id: &str) -> String {
    format!("https://docs.google.com/presentation/d/{id}/edit")
}

/// The failure of a call that has made the deck `id` already.
pub fn half_made(error: Error, id: &str, next: &str) -> Error {
    let hint = format!("{} Do not make the deck again: {next}.", error.hint().unwrap_or_default());
    error
        .context(format!("deck {id} was created, but the rest failed"))
        .with_hint(hint.trim_start())
        .with_details(json!({"presentationId": id, "url": url(id)}))
}

fn refuses(error: &Error, words: &str) -> bool {
    error.status() == Some(400) && error.to_string().contains(words)
}

pub fn is_image_refused(error: &Error) -> bool {
    refuses(error, "createImage")
}

fn explain(error: Error, id: &str) -> Error {
    let error = if error.status() == Some(404) || refuses(&error, "not supported for this document") {
        error.with_hint("Check that the id is of a Google Slides deck which this account can open. A PowerPoint file is read through Drive.")
    } else if refuses(&error, STALE) {
        error
            .context("the deck changed after it was read, so this edit was not made")
            .with_hint("Read it again, since the slides may have other numbers now.")
    } else if is_image_refused(&error) {
        error.with_hint("Google fetches an image without signing in: it must be a public PNG, JPEG or GIF of at most 50 MB and 25 megapixels.")
    } else {
        error
    };
    error.about("presentation", id)
}
