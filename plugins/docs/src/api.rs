//! Reading a document, and writing to the revision that was read.

use gatehouse_sdk::{Class, Error, Request, Result, Value, args, context, json};

use crate::batch::Batch;
use crate::model::{Document, Tab, string};
use crate::view;

/// How often an edit is planned before it gives way to someone who keeps typing.
const ATTEMPTS: usize = 3;

/// The document and tab that a call is about.
pub struct Target<'a> {
    pub id: &'a str,
    pub tab: Option<&'a str>,
    revision: Option<&'a str>,
    /// Whether an edit can be planned again on a newer revision.
    pub is_repeatable: bool,
}

/// What Google answered to a batch.
pub struct Applied {
    pub revision: String,
    pub replies: Value,
}

impl<'a> Target<'a> {
    /// A link to one tab picks that tab, unless `tab` names another.
    pub fn new(document: &'a str, tab: &'a Option<String>) -> Self {
        let linked =
            || document.trim().split(['?', '&', '#']).skip(1).find_map(|pair| pair.strip_prefix("tab="));
        Self {
            id: args::drive_id(document),
            tab: args::given(tab).or_else(linked),
            revision: None,
            is_repeatable: false,
        }
    }

    /// Insists on the revision that the caller took its indexes from, if it names one.
    pub fn at(self, revision: &'a Option<String>) -> Self {
        Self { revision: args::given(revision), ..self }
    }

    /// An edit that takes no index from its caller is planned again after a conflict, unless the caller
    /// has named a revision.
    pub fn repeatable(self, has_no_index: bool) -> Self {
        Self { is_repeatable: has_no_index && self.revision.is_none(), ..self }
    }

    /// There is no field mask, because Google refuses `fields=tabs` for some documents.
    pub fn request(&self) -> Request<'static> {
        Request::google("docs.documents.get").param("documentId", self.id).param("includeTabsContent", true)
    }

    pub fn read(&self) -> Result<Document> {
        let mut document: Document = self.request().send().map_err(|error| self.explain(error))?.json()?;
        view::resolve(self.id, &mut document.tabs);
        Ok(document)
    }

    /// Reads, plans and applies one batch. The result is the plan's, with the new revision.
    pub fn edit(&self, plan: impl FnMut(&Tab, &mut Batch) -> Result<Value>) -> Result<Value> {
        Ok(self.edit_with_replies(plan)?.0)
    }

    pub fn edit_with_replies(
        &self,
        mut plan: impl FnMut(&Tab, &mut Batch) -> Result<Value>,
    ) -> Result<(Value, Value)> {
        repeat_on_conflict(self.is_repeatable, || {
            let document = self.read()?;
            let tab = document.tab(self.tab)?;
            let mut batch = Batch::new(tab.id());
            let mut result = plan(tab, &mut batch)?;
            let applied = self.apply(batch, self.revision(&document))?;
            result["revision_id"] = applied.revision.into();
            Ok((result, applied.replies))
        })
    }

    /// The revision that an edit of `document` must require. Google judges the caller's, since two ids
    /// that differ can still name one revision.
    pub fn revision(&self, document: &'a Document) -> &'a str {
        self.revision.unwrap_or(&document.revision_id)
    }

    /// Applies `batch` unless the document has moved on from `revision`.
    pub fn apply(&self, batch: Batch, revision: &str) -> Result<Applied> {
        if batch.is_empty() {
            return Ok(Applied { revision: revision.to_owned(), replies: Value::Null });
        }
        // A reader gets no revision, and Google then refuses the edit itself.
        let control = (!revision.is_empty()).then(|| json!({"requiredRevisionId": revision}));
        let mut answer = self.send(batch.into_body(control)?)?;
        let revision = string(&answer["writeControl"]["requiredRevisionId"]).to_owned();
        Ok(Applied { revision, replies: answer["replies"].take() })
    }

    pub fn send(&self, body: String) -> Result<Value> {
        let request = Request::google("docs.documents.batchUpdate").param("documentId", self.id);
        request.json_text(body).send_json().map_err(|error| self.explain(error))
    }

    pub fn explain(&self, error: Error) -> Error {
        let refused_with = |words| error.status() == Some(400) && error.to_string().contains(words);
        let error = if error.status() == Some(404) || refused_with("not supported for this document") {
            // gog exits 1 for a missing document, and scripts that were written for it rely on that.
            let is_missing =
                error.status() == Some(404) && context::setting("gog_form").as_deref() != Some("true");
            error.with_class(if is_missing { Class::NotFound } else { Class::Error }).context("doc not found or not a Google Doc").with_hint(
                "Check the id and that this account can open it. A Word or PDF file is read through Drive.",
            )
        } else if is_conflict(&error) {
            error
                .context("the document changed after it was read, so this edit was not made")
                .with_hint("Read it again and repeat the call with fresh indexes.")
        } else if is_image_refused(&error) {
            error.with_hint(
                "Google fetches an image without signing in: it must be a public PNG, JPEG or GIF of at most \
                 50 MB and 25 megapixels. docs_embed_images takes private ones.",
            )
        } else {
            error
        };
        error.about("document", self.id)
    }
}

pub fn repeat_on_conflict<T>(may_repeat: bool, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(error) if may_repeat && is_conflict(&error) => {}
            outcome => return outcome,
        }
    }
    attempt()
}

/// The failure of a call that has already changed something. The host sees to it that it is not retryable.
pub fn half_done(error: Error, done: &str) -> Error {
    error.context(format!("{done}, but the rest failed"))
}

/// Whether Google refused a batch because it could not fetch an image.
pub fn is_image_refused(error: &Error) -> bool {
    let text = error.to_string();
    error.status() == Some(400) && text.contains("insertInlineImage") && text.contains(" image")
}

/// Whether Google refused a batch because someone else edited first.
pub fn is_conflict(error: &Error) -> bool {
    error.status() == Some(400) && error.to_string().to_lowercase().contains("required revision")
}
