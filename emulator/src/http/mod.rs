//! The HTTP side: `api` serves one request, `batch` several, and `upload` the upload protocols.

mod api;
mod batch;
mod multipart;
mod response;
mod upload;

use std::io::{self, Write};

use axum::extract::State;
use axum::serve::ListenerExt;
use futures_util::StreamExt;
use percent_encoding::percent_decode_str;
use tokio::sync::oneshot;

pub(crate) use response::Response;
pub(crate) use upload::Upload;

use crate::blob::Spool;
use crate::fault::{Ending, strike};
use crate::state::Shared;
use crate::{Blob, Request, oauth};

/// Serves until the sender of `stop` is dropped.
pub(crate) fn serve(
    listener: std::net::TcpListener,
    shared: Shared,
    stop: oneshot::Receiver<()>,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener =
            tokio::net::TcpListener::from_std(listener)?.tap_io(|socket| drop(socket.set_nodelay(true)));
        let app = axum::Router::new().fallback(round_trip).with_state(shared);
        tokio::select! {
            outcome = axum::serve(listener, app).into_future() => outcome,
            _ = stop => Ok(()),
        }
    })
}

struct InFlight(Shared);

impl InFlight {
    fn enter(shared: &Shared) -> Self {
        let log = &mut shared.lock().log;
        log.round_trips += 1;
        log.in_flight += 1;
        log.peak_in_flight = log.peak_in_flight.max(log.in_flight);
        Self(shared.clone())
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.lock().log.in_flight -= 1;
    }
}

async fn round_trip(
    State(shared): State<Shared>,
    incoming: axum::extract::Request,
) -> axum::response::Response {
    let _in_flight = InFlight::enter(&shared);
    let (head, body) = incoming.into_parts();
    let headers = head.headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
    let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
    let request = describe(head.method.as_str(), target, headers);
    let mut spool = Spool::default();
    let mut frames = body.into_data_stream();
    while let Some(frame) = frames.next().await {
        let Ok(bytes) = frame else { drop_connection() };
        spool.write_all(&bytes).expect("the emulator can write its temporary files");
    }
    let delay = shared.lock().delay;
    pause(delay).await;
    let asks = |header| request.header(header).is_some_and(|value| value.contains("gzip"));
    let gzip = asks("accept-encoding") && asks("user-agent");
    dispatch(&shared, request, spool.finish()).await.into_http(gzip)
}

async fn dispatch(shared: &Shared, request: Request, body: Blob) -> Response {
    if let Some(route) = oauth::Route::of(&request) {
        route.serve(shared, request, body).await
    } else if request.path == "/batch" || request.path.starts_with("/batch/") {
        batch::serve(shared, request, body).await
    } else if request.path.starts_with("/upload/") && request.param("upload_id").is_some() {
        upload::resume(shared, request, body).await
    } else {
        api::serve(shared, request, body).await
    }
}

/// The log entry for a request, before it is routed.
pub(crate) fn describe<'a>(
    verb: &str,
    target: &str,
    headers: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> Request {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Request {
        verb: verb.to_owned(),
        path: percent_decode_str(path).decode_utf8_lossy().into_owned(),
        target: target.to_owned(),
        params: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        headers: headers
            .map(|(name, value)| (name.to_ascii_lowercase(), String::from_utf8_lossy(value).into_owned()))
            .collect(),
        ..Request::default()
    }
}

/// Google's front end refuses a POST or PUT that does not say how long it is.
fn check_length(request: &Request) -> Result<(), Response> {
    let stated = request.header("content-length").or(request.header("transfer-encoding")).is_some();
    if stated || request.in_batch || !matches!(request.verb.as_str(), "POST" | "PUT") {
        return Ok(());
    }
    let page = "<!DOCTYPE html><title>Error 411 (Length Required)</title><p>Content-Length is missing.</p>";
    Err(Response::new(411, "text/html; charset=UTF-8", page))
}

/// Logs a request, and its status once `answer` gives one.
pub(crate) async fn logged(
    shared: &Shared,
    request: &Request,
    answer: impl Future<Output = Response>,
) -> Response {
    let number = shared.lock().log.push(request.clone());
    let response = answer.await;
    shared.lock().log.amend(number, |entry| {
        entry.status = response.status;
        entry.media = entry.media.take().or_else(|| response.uploaded.as_deref().cloned());
    });
    response
}

/// Answers with `apply` unless a fault steps in. `apply` is told how many bytes of a failing chunk to keep.
pub(crate) async fn under_faults(
    shared: &Shared,
    request: &Request,
    apply: impl AsyncFnOnce(Option<u64>) -> Response,
) -> Response {
    let (delay, ending) = {
        let state = &mut *shared.lock();
        strike(&mut state.faults, request, state.accounts.get_mut(&request.account))
    };
    pause(delay).await;
    match ending {
        None => apply(None).await,
        Some(Ending::Hang) => std::future::pending().await,
        Some(Ending::FailChunk(keep)) => apply(Some(keep)).await,
        Some(Ending::CutBody(bytes)) => Response { cut_after: Some(bytes), ..apply(None).await },
        Some(Ending::Answer { response, after_applying }) => {
            if after_applying {
                apply(None).await;
            }
            response
        }
        Some(Ending::Drop { after_applying }) => {
            if after_applying {
                apply(None).await;
            }
            drop_connection()
        }
    }
}

/// Even a sleep of zero would wait for the timer's next tick.
async fn pause(delay: std::time::Duration) {
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }
}

/// Unwinds the connection's task, without a panic message, which closes its socket.
fn drop_connection() -> ! {
    std::panic::resume_unwind(Box::new("connection dropped"))
}
