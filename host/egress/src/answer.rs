//! Telling Google's answer from one that a proxy or a network's sign-in page gave in its place.

use std::borrow::Cow;
use std::collections::HashMap;

use gatehouse_base::Response;
use gatehouse_google::GoogleRequest;
use reqwest::header::{CONTENT_DISPOSITION, CONTENT_TYPE, HeaderMap};
use serde::de::IgnoredAny;

const NO_CONTENT: u16 = 204;

/// What the body of a successful answer must be.
#[derive(Clone, Copy)]
pub enum Expected<'a> {
    /// A JSON object. If it has members, one is among `keys`.
    Resource {
        keys: &'static [&'static str],
        /// Whether it may be status 204. Gmail gives that for an empty list, or when a field mask leaves nothing.
        may_be_absent: bool,
        /// Whether it must have members, as the answer that names a new item does.
        names_item: bool,
    },
    /// The method has no response.
    Nothing,
    /// Content of this MIME type.
    Content(&'a str),
    /// A stored file, which may itself be a web page.
    Anything,
}

impl<'a> Expected<'a> {
    pub fn of(request: &'a GoogleRequest) -> Self {
        let is_read = request.method.class == gatehouse_packer::Class::Read;
        match () {
            _ if request.method.only_downloads() => {
                Self::Content(request.param("mimeType").unwrap_or_default())
            }
            _ if request.param("alt").is_some() => Self::Anything,
            _ if request.sink.is_some() && request.export.is_none() => Self::Content("application/json"),
            _ if request.method.answer_keys.is_empty() => Self::Nothing,
            _ => {
                let (keys, mask) = (request.method.answer_keys, request.param("fields"));
                let asks_for_id =
                    mask.map_or(keys.contains(&"id"), |mask| mask.split(',').any(|key| key == "id"));
                let names_item = request.method.only_creates() && asks_for_id;
                Self::Resource { keys, may_be_absent: is_read || (mask.is_some() && !names_item), names_item }
            }
        }
    }

    pub fn fits(self, response: &Response) -> bool {
        let is_empty = response.body.is_empty();
        match self {
            Self::Nothing => is_empty || members(&response.body).is_some_and(|members| members.is_empty()),
            Self::Resource { may_be_absent, .. } if is_empty => {
                may_be_absent && response.status == NO_CONTENT
            }
            Self::Resource { keys, names_item, .. } => members(&response.body).is_some_and(|members| {
                // Google never reports an error under a successful status.
                !members.contains_key("error")
                    && ((members.is_empty() && !names_item)
                        || keys.iter().any(|key| members.contains_key(*key)))
            }),
            // One that has streamed to a file has no body left.
            Self::Content(_) => {
                matches!(response.status, 200 | 206)
                    && (is_empty || self.fits_start(&response.headers, &response.body))
            }
            Self::Anything => true,
        }
    }

    /// As much as can be told from the first bytes of an answer, which are none only if it is empty.
    pub fn fits_start(self, headers: &HeaderMap, start: &[u8]) -> bool {
        let Self::Content(wanted) = self else { return true };
        let is_download = headers.contains_key(CONTENT_DISPOSITION);
        match () {
            // Only a sheet without values or a document without text exports as nothing.
            _ if start.is_empty() => {
                wanted.starts_with("text/") && (is_download || has_type(headers, wanted))
            }
            // Google sends an HTML export as a download, and opens it in one way.
            _ if wanted.eq_ignore_ascii_case("text/html") => {
                is_download || start.starts_with(b"<html><head><meta ")
            }
            _ => {
                has_type(headers, wanted)
                    || !(is_page(headers, start) || (is_notice(headers, start) && !is_download))
            }
        }
    }
}

/// The top-level members of a whole JSON object.
fn members(body: &[u8]) -> Option<HashMap<Cow<'_, str>, IgnoredAny>> {
    serde_json::from_slice(body).ok()
}

/// Whether it has one of the other forms in which a proxy says that it has stopped a request.
fn is_notice(headers: &HeaderMap, start: &[u8]) -> bool {
    (has_type(headers, "application/json") && start.trim_ascii_start().starts_with(b"{"))
        || ["text/plain", "application/xhtml+xml", "application/xml", "text/xml"]
            .iter()
            .any(|kind| has_type(headers, kind))
}

pub fn is_page(headers: &HeaderMap, body: &[u8]) -> bool {
    let body = body.trim_ascii_start();
    let opens = |tag: &[u8]| body.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    has_type(headers, "text/html") || opens(b"<!doctype html") || opens(b"<html")
}

fn has_type(headers: &HeaderMap, mime_type: &str) -> bool {
    let stated = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    stated.is_some_and(|stated| stated.trim().eq_ignore_ascii_case(mime_type))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WRITTEN: Expected = Expected::Resource { keys: &["id"], may_be_absent: false, names_item: true };
    const READ: Expected = Expected::Resource { keys: &["files"], may_be_absent: true, names_item: false };

    fn fits(expected: Expected, status: u16, content_type: &str, body: &str) -> bool {
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, content_type.parse().unwrap())]);
        expected.fits(&Response { status, headers, body: body.into() })
    }

    #[test]
    fn only_a_whole_json_object_is_a_resource() {
        assert!(fits(WRITTEN, 200, "application/json", " {\"id\": {\"error\": 1}}\n"));
        for body in [
            "",
            "OK",
            "[]",
            "null",
            "{}",
            "{\"id\": \"1",
            "{} <p>",
            "{\"error\": \"blocked\"}",
            "{\"blocked\": true}",
        ] {
            assert!(!fits(WRITTEN, 200, "application/json", body), "{body}");
        }
    }

    #[test]
    fn an_empty_body_fits_only_where_google_sends_one() {
        let empty = |expected, status| fits(expected, status, "text/html", "");
        assert!(empty(Expected::Nothing, 200) && empty(READ, 204));
        assert!(!empty(WRITTEN, 204) && !empty(READ, 200));
    }

    #[test]
    fn a_read_may_give_nothing_but_not_something_else() {
        assert!(
            fits(READ, 200, "application/json", "{}")
                && fits(READ, 200, "application/json", "{\"files\": [], \"new\": 1}")
        );
        assert!(!fits(READ, 200, "application/json", "{\"blocked\": true}"));
    }

    #[test]
    fn a_notice_is_no_export() {
        let pdf = Expected::Content("application/pdf");
        assert!(
            fits(pdf, 200, "application/pdf", "%PDF") && fits(pdf, 200, "application/octet-stream", "%PDF")
        );
        for (status, kind, body) in [
            (200, "text/plain", "Access denied"),
            (200, "application/json", "{\"error\": \"blocked\"}"),
            (200, "application/xhtml+xml", "<?xml version=\"1.0\"?><html>"),
            (202, "application/pdf", "Scanning"),
            (204, "application/pdf", ""),
        ] {
            assert!(!fits(pdf, status, kind, body), "{status} {kind}");
        }
    }

    #[test]
    fn a_web_page_is_an_export_only_if_it_has_the_type_that_was_asked_for() {
        let csv = Expected::Content("text/csv");
        assert!(fits(csv, 200, "text/csv; charset=utf-8", "<html>,b"));
        let html = |body| fits(Expected::Content("text/html"), 200, "text/html", body);
        assert!(html("<html><head><meta content=") && !html("<html><head><title>Blocked"));
        assert!(
            !fits(csv, 200, "text/html", "Sign in") && !fits(csv, 200, "text/plain", "\n<!DOCTYPE HTML>")
        );
    }
}
