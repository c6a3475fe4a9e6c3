//! Google's resumable upload. Nothing takes effect until the last byte, and the session says how many it has,
//! so every step is safe to repeat, even for mail.

use gatehouse_base::{Answer, Failure, Media, Response};
use gatehouse_google::{GoogleRequest, Retry};
use url::Url;

use crate::answer::Expected;
use crate::errors::{self, Attempt};
use crate::exchange::{self, Outgoing};
use crate::meter::{Meter, Part};
use crate::retry::Backoff;
use crate::sender::Sender;
use crate::upload;

/// A multiple of 256 KiB, as Google requires. It is also the memory that an upload takes.
const CHUNK: u64 = 8 << 20;

const INCOMPLETE: u16 = 308;

pub async fn send(sender: &Sender, request: &GoogleRequest, media: &Media) -> Answer {
    let (session, total) = (open_session(sender, request, media).await?, media.size());
    let meter = Meter::new(sender, "uploading");
    let mut backoff = Backoff::default();
    // What Google has confirmed, and whether a fault has left that in doubt.
    let (mut held, mut in_doubt) = (0, false);
    let mut may_be_complete = false;
    loop {
        let mut put = Outgoing::new(request.method, "PUT", session.clone());
        if in_doubt {
            put.headers.push(("content-range", format!("bytes */{total}")));
        } else {
            let end = total.min(held + CHUNK);
            put.headers.push(("content-range", format!("bytes {held}-{}/{total}", end - 1)));
            put.body = Some((media.content_type.clone(), media.read(held..end).await?.into()));
            put.metered = Some((&meter, Part { offset: held, total, resumable: true }));
            may_be_complete = end == total;
        }
        let attempt = match exchange::once(sender, &put, None).await {
            Ok(response) if response.is_success() && Expected::of(request).fits(&response) => {
                return Ok(response);
            }
            // The session still knows the real answer, and is asked for it next.
            Ok(response) if response.is_success() => {
                may_be_complete = true;
                errors::of_unreadable(request.method).harmless()
            }
            Ok(response) if response.status == INCOMPLETE => {
                let confirmed = confirmed(&response).filter(|confirmed| *confirmed < total);
                if let Some(confirmed) = confirmed.filter(|confirmed| *confirmed > held || in_doubt) {
                    if confirmed > held {
                        backoff = Backoff::default();
                    }
                    (held, in_doubt, may_be_complete) = (confirmed, false, false);
                    continue;
                }
                Attempt::again(Retry::Resumable, "the upload makes no progress", "Try again.")
            }
            Ok(response) => errors::of_response(request.method, &response).harmless().resumable(),
            Err(attempt) => attempt.harmless().resumable(),
        };
        // Only a fault can hide that the last chunk arrived. A refusal of that chunk is an answer.
        let unknown =
            may_be_complete && (in_doubt || matches!(attempt.retry, Retry::Resumable | Retry::Transient));
        let wait = backoff.next(attempt, sender.deadline.remaining());
        tokio::time::sleep(wait.map_err(|failure| if unknown { errors::unknown(failure) } else { failure })?)
            .await;
        in_doubt = true;
    }
}

/// The session's address, which is its own credential.
async fn open_session(sender: &Sender, request: &GoogleRequest, media: &Media) -> Result<String, Failure> {
    let mut start = upload::outgoing(sender, request)?;
    (start.harmless, start.expected) = (true, Expected::Anything);
    start.headers.push(("x-upload-content-type", media.content_type.clone()));
    start.headers.push(("x-upload-content-length", media.size().to_string()));
    let response = exchange::with_retries(sender, &start).await?;
    let session = response.header("location").and_then(|location| Url::parse(location).ok());
    session.and_then(|session| sender.egress.link(&session, is_api_host)).ok_or_else(|| {
        Failure::upstream("Google named no upload address of its own, so nothing was uploaded")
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
