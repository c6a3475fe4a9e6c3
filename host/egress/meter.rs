//! Watches the bytes of a transfer move: it gives their time back to the call and reports progress.

use std::convert::Infallible;
use std::sync::Mutex;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use gatehouse_packer::{PathKind, Type};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, RequestBuilder};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::errors::{Attempt, Retry};
use crate::call::{Call, Progress, lock};
use crate::failure::{Exit, Failure};

/// A connection on which nothing moves for this long is given up, if the transfer can resume on another.
pub const STALL: Duration = Duration::from_secs(30);

/// Transfers below this size end too soon to report on.
const LEAST_REPORTED: u64 = 1 << 20;

const PIECE: usize = 256 << 10;

pub struct Meter<'a> {
    call: &'a Call,
    /// What to tell the caller. A tool that works through a folder counts its own progress.
    label: Option<&'static str>,
    last_moved: Mutex<Instant>,
}

/// Where a request's body stands in its upload.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u64,
    pub total: u64,
    pub resumable: bool,
}

impl<'a> Meter<'a> {
    pub fn new(call: &'a Call, label: &'static str) -> Self {
        let mut fields = call.tool.spec.args.iter().flat_map(|args| &args.fields);
        let has_folder = fields.any(|field| matches!(field.ty, Type::Path(PathKind::Folder(_))));
        Self { call, label: (!has_folder).then_some(label), last_moved: Mutex::new(Instant::now()) }
    }

    pub fn moved(&self, done: u64, total: Option<u64>) {
        self.call.deadline.refund(std::mem::replace(&mut *lock(&self.last_moved), Instant::now()));
        if let Some(label) = self.label.filter(|_| total.unwrap_or(done) >= LEAST_REPORTED) {
            self.call.report(Progress { done, total, message: Some(label.into()) });
        }
    }

    /// Sends `request` with `body`, watching the connection take it piece by piece.
    pub async fn send(
        &self,
        request: RequestBuilder,
        body: Bytes,
        part: Part,
    ) -> Result<reqwest::Result<reqwest::Response>, Attempt> {
        let length = body.len();
        let (sender, mut taken) = watch::channel(0);
        let pieces = stream::iter((0..length).step_by(PIECE)).map(move |start| {
            let end = length.min(start + PIECE);
            sender.send_replace(end as u64);
            Ok::<_, Infallible>(body.slice(start..end))
        });
        let mut sending =
            std::pin::pin!(request.header(CONTENT_LENGTH, length).body(Body::wrap_stream(pieces)).send());
        loop {
            tokio::select! {
                response = &mut sending => {
                    if response.is_ok() {
                        self.moved(part.offset + *taken.borrow(), Some(part.total));
                    }
                    return Ok(response);
                }
                Ok(()) = taken.changed() => self.moved(part.offset + *taken.borrow(), Some(part.total)),
                () = sleep(STALL), if part.resumable => return Err(stalled()),
            }
        }
    }
}

pub fn stalled() -> Attempt {
    let failure =
        Failure::new(Exit::Retryable, "the transfer stalled").with_hint("Check the network and try again.");
    Attempt { failure, retry: Retry::Resumable, wait: None }
}
