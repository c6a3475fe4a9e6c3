//! A document that is fetched once for all the parts of a long result.

use gatehouse_sdk::{Request, Response, Result, Value, context, paging, value};

use crate::api::Target;
use crate::model::{Document, string};
use crate::view;

const UNPROVED: &str =
    "This part continues the copy that the earlier parts came from, and may lack later edits.";

pub struct Reading {
    pub document: Document,
    /// What the previous part came from, if the document has changed since.
    pub outdated: Option<Document>,
    /// A warning, if `document` is not proved current.
    pub doubt: Option<&'static str>,
    bytes: Vec<u8>,
}

impl Reading {
    pub fn kept(target: &Target, key: &str) -> Option<Self> {
        Self::parse(target, paging::kept(key)?).ok()
    }

    /// What to ask first: `whole`, or only the revision if a copy was kept.
    pub fn request(target: &Target, whole: Request<'static>, kept: Option<&Self>) -> Request<'static> {
        let revision = || {
            Request::google("docs.documents.get").param("documentId", target.id).param("fields", "revisionId")
        };
        kept.map_or(whole, |_| revision())
    }

    /// Takes the `answer` to [`Self::request`].
    pub fn of(
        target: &Target,
        whole: Request<'static>,
        kept: Option<Self>,
        answer: Result<Response>,
    ) -> Result<Self> {
        let answer = answer.map_err(|error| target.explain(error))?;
        let Some(kept) = kept else { return Self::parse(target, answer.bytes()) };
        if string(&answer.json::<Value>()?["revisionId"]) == kept.document.revision_id {
            // Google gives no revision to those who may only view.
            return Ok(Self { doubt: kept.document.revision_id.is_empty().then_some(UNPROVED), ..kept });
        }
        Ok(Self { outdated: Some(kept.document), ..Self::of(target, whole.clone(), None, whole.send())? })
    }

    pub fn keep_if(&self, has_more: bool, key: &str) {
        if has_more {
            context::set_aside(key, &self.bytes);
        } else {
            context::take_back(key);
        }
    }

    fn parse(target: &Target, bytes: Vec<u8>) -> Result<Self> {
        let mut document: Document = value::parse(&bytes)?;
        view::resolve(target.id, &mut document.tabs);
        Ok(Self { document, outdated: None, doubt: None, bytes })
    }
}
