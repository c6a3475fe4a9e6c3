//! Reading Google's paged lists: one page that fits the caller's output limit, or the whole list.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::args::given;
use crate::error::Result;
use crate::http::{Request, fetch_all};
use crate::value::take_items;
use crate::{context, output};

/// What an earlier part of a long result set aside. It stays with the host, so that a call that fails is checked
/// again when it is repeated.
pub fn kept(key: &str) -> Option<Vec<u8>> {
    context::take_back(key).inspect(|bytes| context::set_aside(key, bytes))
}

/// Google may answer with an empty page and a token. After this many of those, the caller gets the token.
const MAX_EMPTY_PAGES: usize = 10;

/// Starts a token that resumes in the middle of one of Google's pages.
const OWN_TOKEN: &str = "skip.";

/// A place in a list. It is written as Google's own token wherever that is enough.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Cursor {
    /// Google's token for a page. The first has none.
    token: Option<String>,
    /// How many rows from there on have been returned already.
    skip: usize,
}

impl Cursor {
    /// The place that a tool's `page_token` names.
    pub fn of(page_token: &Option<String>) -> Self {
        given(page_token).unwrap_or_default().to_owned().into()
    }

    /// Google's token for the page in which this place lies.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }
}

impl From<String> for Cursor {
    fn from(text: String) -> Self {
        let own = text.strip_prefix(OWN_TOKEN).and_then(|rest| rest.split_once('.'));
        let own = own.and_then(|(skip, token)| Some((skip.parse().ok()?, token)));
        let (skip, token) = own.unwrap_or((0, &text));
        Self { token: (!token.is_empty()).then(|| token.to_owned()), skip }
    }
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        cursor.to_string()
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.skip > 0 {
            write!(f, "{OWN_TOKEN}{}.", self.skip)?;
        }
        f.write_str(self.token().unwrap_or_default())
    }
}

/// The rows of one answer, from a cursor on.
pub struct Page {
    /// The rows as the tool shows them.
    pub rows: Vec<Value>,
    /// The answer's other members.
    pub head: Value,
    start: Cursor,
    next: Option<Cursor>,
}

impl Page {
    /// The page in `answer`, whose list is under `key`. `row` reshapes or drops each item.
    pub fn new(mut answer: Value, key: &str, start: Cursor, row: impl Fn(Value) -> Option<Value>) -> Self {
        let mut rows: Vec<_> = take_items(&mut answer, key).into_iter().filter_map(row).collect();
        let skipped = rows.drain(..start.skip.min(rows.len())).count();
        let next = next_token(&answer).map(|token| Cursor { token: Some(token), skip: start.skip - skipped });
        Self { rows, head: answer, start, next }
    }

    /// The first page from `start` on that has a row. `request` gets Google's token for the page it asks for.
    pub fn read<'a>(
        key: &str,
        start: Cursor,
        request: impl Fn(Option<&str>) -> Request<'a>,
        row: impl Fn(Value) -> Option<Value>,
    ) -> Result<Self> {
        Self::read_each(key, [start], |_, token| request(token), row).pop().expect("one page for each list")
    }

    /// [`Page::read`] for several lists at once. `request` also gets the list's position in `starts`.
    pub fn read_each<'a>(
        key: &str,
        starts: impl IntoIterator<Item = Cursor>,
        request: impl Fn(usize, Option<&str>) -> Request<'a>,
        row: impl Fn(Value) -> Option<Value>,
    ) -> Vec<Result<Self>> {
        Self::read_at_most(MAX_EMPTY_PAGES, key, starts, request, row)
    }

    /// This page, or if it is empty what [`Page::read`] would have gone on to.
    pub fn or_next<'a>(
        self,
        key: &str,
        request: impl Fn(Option<&str>) -> Request<'a>,
        row: impl Fn(Value) -> Option<Value>,
    ) -> Result<Self> {
        let next = self.next.clone().filter(|_| self.rows.is_empty());
        Self::read_at_most(MAX_EMPTY_PAGES - 1, key, next, |_, token| request(token), row)
            .pop()
            .unwrap_or(Ok(self))
    }

    fn read_at_most<'a>(
        rounds: usize,
        key: &str,
        starts: impl IntoIterator<Item = Cursor>,
        request: impl Fn(usize, Option<&str>) -> Request<'a>,
        row: impl Fn(Value) -> Option<Value>,
    ) -> Vec<Result<Self>> {
        let mut pending: Vec<_> = starts.into_iter().enumerate().collect();
        let (mut pages, mut round) = (Vec::new(), 0);
        while !pending.is_empty() {
            round += 1;
            let answers = fetch_all(pending.iter().map(|(list, cursor)| request(*list, cursor.token())));
            for ((list, cursor), answer) in std::mem::take(&mut pending).into_iter().zip(answers) {
                match answer.and_then(|answer| Ok(Self::new(answer.json()?, key, cursor, &row))) {
                    Ok(Self { rows, next: Some(next), .. }) if rows.is_empty() && round < rounds => {
                        pending.push((list, next));
                    }
                    page => pages.push((list, page)),
                }
            }
        }
        pages.sort_by_key(|(list, _)| *list);
        pages.into_iter().map(|(_, page)| page).collect()
    }

    /// Where the list goes on once `taken` rows have been returned.
    pub fn rest(&self, taken: usize) -> Option<Cursor> {
        if taken < self.rows.len() {
            Some(Cursor { token: self.start.token.clone(), skip: self.start.skip + taken })
        } else {
            self.next.clone()
        }
    }

    /// The object `beside`, with as many rows as fit under `key`, `count`, `has_more` and `nextPageToken`.
    pub fn result(&self, key: &str, beside: Value) -> Value {
        fitted(self.rows.len(), |count| {
            let (mut result, rest) = (beside.clone(), self.rest(count));
            result[key] = self.rows[..count].into();
            result["count"] = count.into();
            result["has_more"] = rest.is_some().into();
            result["nextPageToken"] = rest.unwrap_or_default().to_string().into();
            result
        })
    }
}

/// [`output::largest`], but with at least one row, or a token would never move on.
pub fn fitted(rows: usize, build: impl Fn(usize) -> Value) -> Value {
    output::largest(rows.saturating_sub(1), |more| build(rows.min(more + 1)))
}

/// Each answer of a list that takes `pageToken`, fetched when it is asked for. An error is the last.
pub fn answers(request: Request<'_>) -> impl Iterator<Item = Result<Value>> {
    let mut next = Some(request.clone());
    std::iter::from_fn(move || {
        let answer = next.take()?.send_json::<Value>();
        let token = answer.as_ref().ok().and_then(next_token);
        next = token.map(|token| request.clone().param("pageToken", token));
        Some(answer)
    })
}

/// Google's token for the page after `answer`, if there is one.
pub fn next_token(answer: &Value) -> Option<String> {
    answer["nextPageToken"].as_str().filter(|token| !token.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn page(items: Value, start: &str) -> Page {
        Page::new(json!({"items": items, "nextPageToken": "b"}), "items", start.to_owned().into(), Some)
    }

    #[test]
    fn a_token_reads_back_as_it_was_made() {
        for (skip, token) in
            [(0, None), (0, Some("~!!~A.b")), (3, None), (17, Some("A.b")), (0, Some("skip.x.y"))]
        {
            let cursor = Cursor { token: token.map(str::to_owned), skip };
            assert_eq!(Cursor::of(&Some(cursor.to_string())), cursor);
        }
    }

    #[test]
    fn a_cut_page_resumes_inside_itself() {
        let page = page(json!([1, 2, 3]), "skip.1.a");
        assert_eq!(page.rows, [2, 3]);
        assert_eq!([1, 2].map(|taken| page.rest(taken).unwrap().to_string()), ["skip.2.a", "b"]);
    }

    #[test]
    fn a_shorter_page_passes_on_what_is_left_to_skip() {
        assert_eq!(page(json!([1, 2]), "skip.5.").rest(0).unwrap().to_string(), "skip.3.b");
    }
}
