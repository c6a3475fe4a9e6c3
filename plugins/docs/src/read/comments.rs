//! A document's open comment threads, which Drive holds.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Request, Response, Result, Value};

use crate::fields::Fields;
use crate::model::string;

const FIELDS: &str = "nextPageToken,comments(id,anchor,content,resolved,author/displayName,\
                      quotedFileContent(mimeType,value),replies(content,author/displayName))";

/// Pages of 100 threads, resolved ones included, that one call reads.
const MAX_PAGES: usize = 20;

pub fn request(id: &str) -> Request<'static> {
    Request::google("drive.comments.list").param("fileId", id).param("pageSize", 100).param("fields", FIELDS)
}

/// The threads from the first page on, and whether those are all.
pub fn open_threads(id: &str, first: Response) -> Result<(Vec<Value>, bool)> {
    threads_where(id, first, |_| true)
}

/// The open threads that are tied to text. One that only quotes some, as Drive's API makes them, is not.
pub fn anchored_threads(id: &str) -> Result<Vec<Value>> {
    Ok(threads_where(id, request(id).send()?, |comment| comment["anchor"].is_string())?.0)
}

fn threads_where(id: &str, first: Response, is_wanted: fn(&Value) -> bool) -> Result<(Vec<Value>, bool)> {
    let (mut threads, mut page) = (Vec::new(), first.json::<Value>()?);
    for _ in 0..MAX_PAGES {
        threads.extend(
            items(&page["comments"])
                .iter()
                .filter(|comment| comment["resolved"] != true && is_wanted(comment))
                .map(post),
        );
        let Some(token) = page["nextPageToken"].as_str() else { return Ok((threads, true)) };
        page = request(id).param("pageToken", token).send_json()?;
    }
    Ok((threads, false))
}

fn post(comment: &Value) -> Value {
    let replies: Vec<Value> = items(&comment["replies"]).iter().map(post).collect();
    // The editor stores a quote as HTML.
    let quoted = &comment["quotedFileContent"];
    let quote = quoted["value"].as_str().map(|text| {
        if quoted["mimeType"] == "text/html" { html_escape::decode_html_entities(text) } else { text.into() }
    });
    Fields::default()
        .with("id", comment["id"].as_str())
        .with("author", comment["author"]["displayName"].as_str())
        .with("quote", quote)
        .with("content", comment["content"].as_str())
        .with("replies", (!replies.is_empty()).then_some(replies))
        .values()
}

/// The threads as a section to end a saved file with.
pub fn as_text(threads: &[Value]) -> String {
    let mut text = String::from(if threads.is_empty() { "" } else { "\n## Comments\n\n" });
    for thread in threads {
        let about = thread["quote"].as_str().map(|quote| format!(" on {quote:?}")).unwrap_or_default();
        text += &format!("- {}{about}: {}\n", string(&thread["author"]), string(&thread["content"]));
        for reply in items(&thread["replies"]) {
            text += &format!("  - {}: {}\n", string(&reply["author"]), string(&reply["content"]));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use gatehouse_sdk::json;

    use super::*;

    #[test]
    fn a_quote_reads_as_it_does_in_the_document() {
        for (kind, shown) in [("text/html", "Ann's R&D"), ("text/plain", "Ann&#39;s R&amp;D")] {
            let comment = json!({"quotedFileContent": {"mimeType": kind, "value": "Ann&#39;s R&amp;D"}});
            assert_eq!(post(&comment)["quote"], shown);
        }
    }
}
