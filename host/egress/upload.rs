//! Putting a request's JSON and media on the wire.

use reqwest::header::HeaderValue;

use super::send::Outgoing;
use super::{GoogleRequest, Media};
use crate::call::Call;
use crate::failure::Failure;

/// Google takes up to 5 MB in one request.
const MAX_MULTIPART: u64 = 5_000_000;

impl Media {
    pub(super) fn is_resumable(&self) -> bool {
        self.size() > MAX_MULTIPART
    }
}

/// The path and query, under `/upload` if the request carries media.
pub fn target(request: &GoogleRequest) -> String {
    match &request.media {
        Some(media) if media.is_resumable() => format!("/upload{}&uploadType=resumable", request.target()),
        Some(_) => format!("/upload{}&uploadType=multipart", request.target()),
        None => request.target(),
    }
}

/// The request that carries it all, or that opens a resumable upload.
pub fn outgoing<'a>(call: &Call, request: &GoogleRequest) -> Result<Outgoing<'a>, Failure> {
    let url = call.gateway.egress.url(request.method.origin, &target(request));
    let body = body(request)?.map(|(content_type, bytes)| (content_type, bytes.into()));
    Ok(Outgoing { body, ..Outgoing::new(request.method, request.method.verb, url) })
}

/// The content type and bytes of the body, if there is one.
fn body(request: &GoogleRequest) -> Result<Option<(String, Vec<u8>)>, Failure> {
    let json = request.body.as_ref().map(ToString::to_string);
    let malformed =
        |media: &Media| media.content_type.is_empty() || HeaderValue::from_str(&media.content_type).is_err();
    if request.media.as_ref().is_some_and(malformed) {
        return Err(Failure::usage("an upload needs a MIME type on one line, such as text/plain"));
    }
    let Some(media) = request.media.as_ref().filter(|media| !media.is_resumable()) else {
        return Ok(json.map(|json| ("application/json".to_owned(), json.into_bytes())));
    };
    let boundary = boundary();
    let head = format!(
        "--{boundary}\r\nContent-Type: application/json\r\n\r\n{}\r\n--{boundary}\r\nContent-Type: {}\r\n\r\n",
        json.as_deref().unwrap_or("{}"),
        media.content_type
    );
    let tail = format!("\r\n--{boundary}--\r\n");
    let body = [head.as_bytes(), &media.read(0..media.size())?, tail.as_bytes()].concat();
    Ok(Some((format!("multipart/related; boundary={boundary}"), body)))
}

/// Unguessable, so that a plugin's bytes cannot end their part and start another.
pub fn boundary() -> String {
    let random = || getrandom::u64().expect("the system has a random source");
    format!("gatehouse_{:016x}{:016x}", random(), random())
}
