//! Reading a document, and writing to the revision that was read.

use gatehouse_sdk::{Class, Error, Request, Result, Value, args, json};

use crate::batch::Batch;
use crate::model::{Document, Tab, string};

/// The document and tab that a call is about.
pub struct Target<'a> {
    pub id: &'a str,
    pub tab: Option<&'a str>,
    revision: Option<&'a str>,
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
        Self { id: args::drive_id(document), tab: args::given(tab).or_else(linked), revision: None }
    }

    /// Insists on the revision that the caller took its indexes from, if it names one.
    pub fn at(self, revision: &'a Option<String>) -> Self {
        Self { revision: args::given(revision), ..self }
    }

    /// There is no field mask, because Google refuses `fields=tabs` for some documents.
    pub fn request(&self) -> Request<'static> {
        Request::google("docs.documents.get").param("documentId", self.id).param("includeTabsContent", true)
    }

    pub fn read(&self) -> Result<Document> {
        self.request().send_json().map_err(|error| self.explain(error))
    }

    /// Reads, plans and applies one batch. The result is the plan's, with the new revision.
    pub fn edit(&self, plan: impl FnOnce(&Tab, &mut Batch) -> Result<Value>) -> Result<Value> {
        Ok(self.edit_with_replies(plan)?.0)
    }

    pub fn edit_with_replies(
        &self,
        plan: impl FnOnce(&Tab, &mut Batch) -> Result<Value>,
    ) -> Result<(Value, Value)> {
        let document = self.read()?;
        let tab = document.tab(self.tab)?;
        let mut batch = Batch::new(tab.id());
        let mut result = plan(tab, &mut batch)?;
        let applied = self.apply(batch, self.revision(&document))?;
        result["revision_id"] = applied.revision.into();
        Ok((result, applied.replies))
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
            error.with_class(Class::Error).context("doc not found or not a Google Doc").with_hint(
                "Check the id and that this account can open it. A Word or PDF file is read through Drive.",
            )
        } else if is_conflict(&error) {
            error
                .context("the document changed after it was read, so this edit was not made")
                .with_hint("Read it again and repeat the call with fresh indexes.")
        } else if refused_with("insertInlineImage") && refused_with(" image") {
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

/// Whether Google refused a batch because someone else edited first.
pub fn is_conflict(error: &Error) -> bool {
    error.status() == Some(400) && error.to_string().to_lowercase().contains("required revision")
}
