//! Reads of the host's own, several to a round trip. A plugin never sees their answers.

use futures_util::future::BoxFuture;
use gatehouse_base::{Answer, Exit, Failure};
use serde_json::{Value, json};

use crate::json::text;
use crate::request::GoogleRequest;

/// A way to send them, past every cache.
pub trait Reads: Sync {
    /// Answers in the order asked.
    fn send<'a>(&'a self, requests: &'a [GoogleRequest]) -> BoxFuture<'a, Vec<Answer>>;
}

impl dyn Reads + '_ {
    pub async fn all(&self, requests: &[GoogleRequest]) -> Vec<Result<Value, Failure>> {
        self.send(requests).await.into_iter().map(|answer| object(&answer?.body)).collect()
    }

    pub async fn one(&self, id: &str, params: &[(&str, &str)]) -> Result<Value, Failure> {
        self.all(&[GoogleRequest::of_host(id, params)?]).await.remove(0)
    }

    /// Every row under `key`, or `None` if the list has more than `most_pages`.
    pub async fn whole_list(
        &self,
        id: &str,
        params: &[(&str, &str)],
        key: &str,
        most_pages: usize,
    ) -> Result<Option<Vec<Value>>, Failure> {
        let page =
            |token: String| async move { self.one(id, &[params, &[("pageToken", &token)]].concat()).await };
        let mut rows = Vec::new();
        Ok(read_pages(page, key, most_pages, &mut rows).await?.then_some(rows))
    }
}

/// Adds to `rows` those under `key` in each page, which `read` gives for its token. Says whether the list ended
/// within `most_pages`.
pub async fn read_pages<Page: Future<Output = Result<Value, Failure>>>(
    read: impl Fn(String) -> Page,
    key: &str,
    most_pages: usize,
    rows: &mut Vec<Value>,
) -> Result<bool, Failure> {
    let mut token = String::new();
    for _ in 0..most_pages {
        let mut page = read(token).await?;
        rows.append(&mut take_rows(&mut page, key));
        token = text(&page["nextPageToken"]).to_owned();
        if token.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An answer's JSON. Gmail gives no body for an empty list.
pub fn object(body: &[u8]) -> Result<Value, Failure> {
    let parsed = if body.is_empty() { Some(json!({})) } else { serde_json::from_slice(body).ok() };
    parsed
        .filter(Value::is_object)
        .ok_or_else(|| Failure::new(Exit::Retryable, "Google's answer is not JSON"))
}

pub fn take_rows(page: &mut Value, key: &str) -> Vec<Value> {
    page.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default()
}
