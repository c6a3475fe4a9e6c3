//! Streams an answer into a local file, and picks up after a fault where it left off.

use std::sync::Mutex;

use gatehouse_base::{FileWriter, lock};
use gatehouse_google::{Method, Retry};
use reqwest::StatusCode;
use reqwest::header::{CONTENT_RANGE, HeaderMap, HeaderValue};
use tokio::time::timeout;

use crate::answer::Expected;
use crate::errors::{self, Attempt};
use crate::meter::{self, Meter};
use crate::network::Network;
use crate::sender::Sender;

pub struct Download<'a> {
    sink: &'a dyn FileWriter,
    /// What the sink held before.
    start: u64,
    meter: Meter<'a>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Of the content that has partly arrived.
    version: Version,
    /// The most that any earlier try had brought.
    furthest: u64,
    complete: bool,
}

/// What tells one content from another, so that the halves of two are not joined.
#[derive(Default, PartialEq)]
struct Version {
    size: Option<u64>,
    validators: [Option<HeaderValue>; 2],
}

impl Version {
    fn new(size: Option<u64>, headers: &HeaderMap) -> Self {
        Self { size, validators: ["etag", "last-modified"].map(|name| headers.get(name).cloned()) }
    }
}

impl<'a> Download<'a> {
    pub fn new(sender: &'a Sender, sink: &'a dyn FileWriter) -> Self {
        Self { sink, start: sink.size(), meter: Meter::new(sender, "downloading"), state: Mutex::default() }
    }

    /// Compression would hide the content's size and make offsets meaningless.
    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let range = self.range().map(|range| ("range", range));
        range.into_iter().chain([("accept-encoding", "identity".to_owned())]).collect()
    }

    /// The `Range` that asks for the rest. Content of unknown size, such as an export, starts again.
    pub fn range(&self) -> Option<String> {
        let size = lock(&self.state).version.size?;
        (1..size).contains(&self.held()).then(|| format!("bytes={}-", self.held()))
    }

    /// Whether the last try came further than any before it.
    pub fn advanced(&self) -> bool {
        let mut state = lock(&self.state);
        let before = state.furthest;
        state.furthest = before.max(self.held());
        state.furthest > before
    }

    pub async fn receive(
        &self,
        network: &Network,
        method: &Method,
        expected: Expected<'_>,
        response: &mut reqwest::Response,
    ) -> Result<(), Attempt> {
        let size = self.begin(response)?;
        self.meter.moved(self.held(), size);
        let broken = |error| errors::of_transport(network, method, error).resumable();
        while let Some(bytes) =
            timeout(meter::STALL, response.chunk()).await.map_err(|_| meter::stalled())?.map_err(broken)?
        {
            if self.held() == 0 && !expected.fits_start(response.headers(), &bytes) {
                return Err(errors::of_unreadable(method));
            }
            self.sink.write(bytes.into()).await?;
            self.meter.moved(self.held(), size);
        }
        if size.is_some_and(|size| size != self.held()) {
            return Err(Attempt::again(Retry::Resumable, "the download ended early", "Try again."));
        }
        if self.held() == 0 && !expected.fits_start(response.headers(), b"") {
            return Err(errors::of_unreadable(method));
        }
        lock(&self.state).complete = true;
        Ok(())
    }

    /// Checks that the answer continues what is held, or starts over. Gives the content's whole size.
    fn begin(&self, response: &reqwest::Response) -> Result<Option<u64>, Attempt> {
        let headers = response.headers();
        let mut state = lock(&self.state);
        if response.status() != StatusCode::PARTIAL_CONTENT {
            self.sink.truncate(self.start);
            state.version = Version::new(response.content_length(), headers);
            return Ok(state.version.size);
        }
        let range = headers.get(CONTENT_RANGE).and_then(|range| content_range(range.to_str().ok()?));
        if let Some((from, size)) = range
            && from == self.held()
            && Version::new(Some(size), headers) == state.version
        {
            return Ok(Some(size));
        }
        self.sink.truncate(self.start);
        Err(Attempt::again(Retry::Resumable, "the file changed during the download", "Try again."))
    }

    fn held(&self) -> u64 {
        self.sink.size().saturating_sub(self.start)
    }
}

/// A download that failed leaves nothing for the plugin to commit.
impl Drop for Download<'_> {
    fn drop(&mut self) {
        if !lock(&self.state).complete {
            self.sink.truncate(self.start);
        }
    }
}

/// The first byte and the whole size, from `bytes 10-19/20`.
fn content_range(header: &str) -> Option<(u64, u64)> {
    let (span, size) = header.strip_prefix("bytes ")?.split_once('/')?;
    Some((span.split_once('-')?.0.parse().ok()?, size.parse().ok()?))
}
