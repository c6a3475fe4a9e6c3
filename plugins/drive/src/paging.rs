//! Reading a list whole, or one page of it cut to the caller's output limit.
//!
//! Where one of Google's pages is too large, the token handed back is ours: Google's token for that same
//! page, and the number of its rows already returned.

use gatehouse_sdk::args::given;
use gatehouse_sdk::{Class, Error, Reply, Request, Result, Value, json, output};
use serde::de::DeserializeOwned;

/// How many pages without a row are passed over before the token goes back to the caller.
const MAX_EMPTY_PAGES: usize = 10;

/// The most pages of a list that is read whole.
pub const MAX_PAGES: usize = 100;

const OWN_TOKEN: &str = "skip.";

pub struct Page {
    key: &'static str,
    /// Each with its place in Google's page.
    rows: Vec<(usize, Value)>,
    /// Google's token for this page.
    token: String,
    next_token: String,
    /// Google's answer, less its rows.
    pub answer: Value,
}

impl Page {
    /// The first page from `token` on that has a row under `key`. `row` reshapes or drops each.
    pub fn fetch(
        key: &'static str,
        token: &Option<String>,
        request: impl Fn(Option<&str>) -> Request<'static>,
        row: impl Fn(Value) -> Option<Value>,
    ) -> Result<Self> {
        let (mut skip, token) = split_token(given(token).unwrap_or_default());
        let mut token = token.to_owned();
        let mut pages = 0;
        loop {
            let mut answer: Value = request(Some(&*token).filter(|token| !token.is_empty())).send_json()?;
            let all = match answer.get_mut(key).map(Value::take) {
                Some(Value::Array(rows)) => rows,
                _ => Vec::new(),
            };
            let passed = skip.min(all.len());
            skip -= passed;
            let unseen = all.into_iter().enumerate().skip(passed);
            let rows: Vec<_> = unseen.filter_map(|(place, item)| Some((place, row(item)?))).collect();
            let next_token = answer["nextPageToken"].as_str().unwrap_or_default().to_owned();
            pages += 1;
            if !rows.is_empty() || next_token.is_empty() || pages == MAX_EMPTY_PAGES {
                let next_token =
                    if next_token.is_empty() { next_token } else { join_token(skip, &next_token) };
                return Ok(Self { key, rows, token, next_token, answer });
            }
            token = next_token;
        }
    }

    /// [`Page::fetch`] for a method that takes `pageSize` and `pageToken` as parameters.
    pub fn of(
        request: Request<'static>,
        key: &'static str,
        max: u32,
        token: &Option<String>,
        row: impl Fn(Value) -> Option<Value>,
    ) -> Result<Self> {
        Self::fetch(
            key,
            token,
            |token| request.clone().param("pageSize", max).params("pageToken", token),
            row,
        )
    }

    pub fn reply(self) -> Reply {
        self.reply_with(json!({}))
    }

    /// As many rows as fit beside the members of `rest`, and at least one, so that paging always advances.
    pub fn reply_with(self, rest: Value) -> Reply {
        let result = output::largest(self.rows.len(), |count| {
            let (shown, left) = self.rows.split_at(count.max(1).min(self.rows.len()));
            let next = match left.first() {
                Some((place, _)) => join_token(*place, &self.token),
                None => self.next_token.clone(),
            };
            let mut result = rest.clone();
            result[self.key] = shown.iter().map(|(_, row)| row.clone()).collect();
            result["count"] = shown.len().into();
            result["has_more"] = (!next.is_empty()).into();
            result["nextPageToken"] = next.into();
            result
        });
        let unfinished = self.rows.is_empty() && !self.next_token.is_empty();
        Reply::new(result).warn(
            unfinished.then_some("Nothing yet, but the list goes on. Pass nextPageToken as page_token."),
        )
    }
}

/// Every row under `key`, for a decision that part of the list could get wrong. Adds its pages to `requests`.
pub fn all<T: DeserializeOwned>(
    request: Request,
    key: &str,
    page_size: u32,
    requests: &mut usize,
) -> Result<Vec<T>> {
    let request = request.param("pageSize", page_size);
    let (mut rows, mut token) = (Vec::new(), None);
    for _ in 0..MAX_PAGES {
        *requests += 1;
        let mut answer: Value = request.clone().params("pageToken", token).send_json()?;
        if answer["incompleteSearch"] == true {
            return Err(
                Error::new(Class::Retryable, "Drive listed only part of the folder").with_hint("Try again.")
            );
        }
        let page = answer.get_mut(key).map_or(Ok(Vec::new()), |page| serde_json::from_value(page.take()));
        rows.extend(page.map_err(|_| Error::upstream("Drive's list is not the JSON that was expected"))?);
        token = answer["nextPageToken"].as_str().filter(|token| !token.is_empty()).map(str::to_owned);
        if token.is_none() {
            return Ok(rows);
        }
    }
    Err(Error::failed(format!("the list of {key} runs past the limit of {MAX_PAGES} pages")))
}

fn join_token(skip: usize, token: &str) -> String {
    if skip == 0 { token.to_owned() } else { format!("{OWN_TOKEN}{skip}.{token}") }
}

fn split_token(token: &str) -> (usize, &str) {
    let own = token.strip_prefix(OWN_TOKEN).and_then(|rest| rest.split_once('.'));
    own.and_then(|(skip, token)| Some((skip.parse().ok()?, token))).unwrap_or((0, token))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_reads_back_as_it_was_made() {
        for (skip, token) in [(0, ""), (0, "~!!~A.b"), (3, ""), (17, "~!!~A.b"), (0, "skip.x.y")] {
            assert_eq!(split_token(&join_token(skip, token)), (skip, token));
        }
    }
}
