//! Google's resumable upload. Nothing takes effect until the last byte, and the session says how many it has,
//! so every step is safe to repeat, even for mail.

use url::Url;

use super::errors::{self, Attempt, Retry};
use super::meter::{Meter, Part};
use super::retry::Backoff;
use super::send::{self, Outgoing};
use super::{Answer, GoogleRequest, Media, Response, upload};
use crate::call::Call;
use crate::failure::{Category, Exit, Failure};

/// A multiple of 256 KiB, as Google requires. It is also the memory that an upload takes.
const CHUNK: u64 = 8 << 20;

const INCOMPLETE: u16 = 308;

pub async fn send(call: &Call, request: &GoogleRequest, media: &Media) -> Answer {
    let (session, total) = (open_session(call, request, media).await?, media.size());
    let meter = Meter::new(call, "uploading");
    let mut backoff = Backoff::default();
    // What Google has confirmed, and whether a fault has left that in doubt.
    let (mut held, mut in_doubt) = (0, false);
    let mut sent_all = false;
    loop {
        let mut put = Outgoing::new(request.method, "PUT", session.clone());
        if in_doubt {
            put.headers.push(("content-range", format!("bytes */{total}")));
        } else {
            let end = total.min(held + CHUNK);
            put.headers.push(("content-range", format!("bytes {held}-{}/{total}", end - 1)));
            put.body = Some((media.content_type.clone(), media.read(held..end)?.into()));
            put.metered = Some((&meter, Part { offset: held, total, resumable: true }));
            sent_all = end == total;
        }
        let attempt = match send::exchange(call, &put, None).await {
            Ok(response) if response.is_success() => return Ok(response),
            Ok(response) if response.status == INCOMPLETE => {
                let confirmed = confirmed(&response).filter(|confirmed| *confirmed < total);
                match confirmed {
                    Some(confirmed) if confirmed > held || in_doubt => {
                        if confirmed > held {
                            backoff = Backoff::default();
                        }
                        (held, in_doubt, sent_all) = (confirmed, false, false);
                        continue;
                    }
                    _ => {
                        let failure = Failure::new(Exit::Retryable, "the upload makes no progress");
                        Attempt {
                            failure: failure.with_hint("Try again."),
                            retry: Retry::Resumable,
                            wait: None,
                        }
                    }
                }
            }
            Ok(response) => errors::of_response(request.method, &response).harmless().resumable(),
            Err(attempt) => attempt.harmless().resumable(),
        };
        // Only a fault can hide that the last chunk arrived. A refusal of that chunk is an answer.
        let unknown = sent_all && (in_doubt || attempt.retry == Retry::Resumable);
        let wait = backoff.next(attempt, call.deadline.remaining());
        tokio::time::sleep(wait.map_err(|failure| if unknown { errors::unknown(failure) } else { failure })?)
            .await;
        in_doubt = true;
    }
}

/// The session's address, which is its own credential.
async fn open_session(call: &Call, request: &GoogleRequest, media: &Media) -> Result<String, Failure> {
    let mut start = upload::outgoing(call, request)?;
    start.harmless = true;
    start.headers.push(("x-upload-content-type", media.content_type.clone()));
    start.headers.push(("x-upload-content-length", media.size().to_string()));
    let response = send::with_retries(call, &start).await?;
    let session = response.header("location").and_then(|location| Url::parse(location).ok());
    session.and_then(|session| call.gateway.egress.link(&session, is_api_host)).ok_or_else(|| {
        Failure::new(Exit::Error, "Google named no upload address of its own, so nothing was uploaded")
            .with_category(Category::Upstream)
            .with_hint("Check for a proxy that rewrites Google's answers.")
    })
}

fn is_api_host(host: &str) -> bool {
    matches!(host, "www.googleapis.com" | "gmail.googleapis.com")
}

/// The bytes that a 308 confirms: `Range: bytes=0-9` is ten, and no `Range` is none.
fn confirmed(response: &Response) -> Option<u64> {
    response
        .header("range")
        .map_or(Some(0), |range| range.strip_prefix("bytes=0-")?.parse::<u64>().ok()?.checked_add(1))
}
