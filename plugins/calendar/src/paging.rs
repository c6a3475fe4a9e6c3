//! Pages of Google's lists, and tokens that can also resume in the middle of a page.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use gatehouse_sdk::args::given;
use gatehouse_sdk::{Error, Request, Result, Value, fetch_all, json, output};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const TOKEN_VERSION: u8 = 1;

/// Google may answer with an empty page and a token. After this many, the caller gets the token.
const MOST_EMPTY_PAGES: usize = 10;

/// Google's token for a page, and how many items from there on have been returned already.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor(Option<String>, usize);

pub struct Page {
    pub items: Vec<Value>,
    /// The list's other members, such as the calendar's zone.
    pub head: Value,
    start: Cursor,
    next: Option<Cursor>,
}

impl Page {
    fn new(mut head: Value, start: Cursor, keep: impl Fn(&Value) -> bool) -> Self {
        let mut items =
            head.get_mut("items").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
        items.retain(keep);
        let skipped = items.drain(..start.1.min(items.len())).count();
        let token = head["nextPageToken"].as_str().filter(|token| !token.is_empty());
        let next = token.map(|token| Cursor(Some(token.to_owned()), start.1 - skipped));
        Self { items, head, start, next }
    }

    /// Where the list goes on once `taken` items have been returned.
    pub fn rest(&self, taken: usize) -> Option<Cursor> {
        if taken < self.items.len() {
            Some(Cursor(self.start.0.clone(), self.start.1 + taken))
        } else {
            self.next.clone()
        }
    }
}

/// The next page of each list that has an item to `keep`. The lists are read concurrently.
pub fn read_all(lists: &[(Request, Cursor)], keep: impl Fn(&Value) -> bool) -> Vec<Result<Page>> {
    let mut pending: Vec<_> = lists.iter().map(|(_, cursor)| cursor.clone()).enumerate().collect();
    let mut pages = Vec::new();
    for round in 1..=MOST_EMPTY_PAGES {
        if pending.is_empty() {
            break;
        }
        let requests =
            pending.iter().map(|(list, cursor)| lists[*list].0.clone().params("pageToken", &cursor.0));
        let answers = fetch_all(requests);
        for ((list, cursor), answer) in std::mem::take(&mut pending).into_iter().zip(answers) {
            match answer.and_then(|answer| Ok(Page::new(answer.json()?, cursor, &keep))) {
                Ok(Page { items, next: Some(next), .. }) if items.is_empty() && round < MOST_EMPTY_PAGES => {
                    pending.push((list, next));
                }
                page => pages.push((list, page)),
            }
        }
    }
    pages.sort_by_key(|(list, _)| *list);
    pages.into_iter().map(|(_, page)| page).collect()
}

pub fn read(request: Request, cursor: Cursor) -> Result<Page> {
    read_all(&[(request, cursor)], |_| true).pop().expect("one page for each list")
}

/// A tool's whole result: one page of `request` under `key`, as far as it fits.
pub fn list(
    key: &str,
    request: Request,
    page_token: &Option<String>,
    show: fn(&Value) -> Value,
) -> Result<Value> {
    let page = read(request, decode(page_token)?.unwrap_or_default())?;
    let rows: Vec<_> = page.items.iter().map(show).collect();
    Ok(fitted(rows.len(), |count| {
        let token = page.rest(count).map(|cursor| encode(&cursor));
        json!({key: rows[..count], "count": count, "has_more": token.is_some(), "nextPageToken": token.unwrap_or_default()})
    }))
}

/// As many rows as fit, but at least one, or the token would never move on.
pub fn fitted(rows: usize, build: impl Fn(usize) -> Value) -> Value {
    output::largest(rows.saturating_sub(1), |more| build(rows.min(more + 1)))
}

pub fn encode(position: &impl Serialize) -> String {
    URL_SAFE_NO_PAD.encode(json!([TOKEN_VERSION, position]).to_string())
}

pub fn decode<T: DeserializeOwned>(page_token: &Option<String>) -> Result<Option<T>> {
    let read = |token| match serde_json::from_slice::<(u8, T)>(&URL_SAFE_NO_PAD.decode(token).ok()?) {
        Ok((TOKEN_VERSION, position)) => Some(position),
        _ => None,
    };
    given(page_token).map(|token| read(token).ok_or_else(invalid_token)).transpose()
}

pub fn invalid_token() -> Error {
    Error::usage("invalid page_token")
        .with_hint("Pass nextPageToken unchanged, with the arguments of the call that returned it.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_page_resumes_inside_itself() {
        let page = Page::new(json!({"items": [1, 2, 3], "nextPageToken": "b"}), Cursor(None, 1), |_| true);
        assert_eq!(page.items, [2, 3]);
        assert_eq!(page.rest(1), Some(Cursor(None, 2)));
        assert_eq!(page.rest(2), Some(Cursor(Some("b".into()), 0)));
    }

    #[test]
    fn a_shorter_page_passes_on_what_is_left_to_skip() {
        let page = Page::new(json!({"items": [1, 2], "nextPageToken": "b"}), Cursor(None, 5), |_| true);
        assert_eq!(page.rest(0), Some(Cursor(Some("b".into()), 3)));
    }

    #[test]
    fn only_our_own_tokens_are_read() {
        let cursor = Cursor(Some("b".into()), 3);
        assert_eq!(decode(&Some(encode(&cursor))).unwrap(), Some(cursor));
        assert_eq!(decode::<Cursor>(&Some(String::new())).unwrap(), None);
        for token in ["abc!".to_owned(), URL_SAFE_NO_PAD.encode("[2,[null,0]]")] {
            assert!(decode::<Cursor>(&Some(token)).is_err());
        }
    }
}
