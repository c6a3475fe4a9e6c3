//! Putting a request's JSON and media on the wire.

use reqwest::header::HeaderValue;

use super::{Chunk, GoogleRequest, Media};
use crate::failure::Failure;

impl Media {
    pub fn size(&self) -> u64 {
        let size = |chunk: &Chunk| match chunk {
            Chunk::Bytes(bytes) => bytes.len() as u64,
            Chunk::File { source, .. } => match *source {},
        };
        self.chunks.iter().map(size).sum()
    }
}

/// The path and query, under `/upload` if the request carries media.
pub fn target(request: &GoogleRequest) -> String {
    match request.media {
        Some(_) => format!("/upload{}&uploadType=multipart", request.target()),
        None => request.target(),
    }
}

/// The content type and bytes of the body, if there is one.
pub fn body(request: &GoogleRequest) -> Result<Option<(String, Vec<u8>)>, Failure> {
    let json = request.body.as_ref().map(ToString::to_string);
    let Some(media) = &request.media else {
        return Ok(json.map(|json| ("application/json".to_owned(), json.into_bytes())));
    };
    if media.content_type.is_empty() || HeaderValue::from_str(&media.content_type).is_err() {
        return Err(Failure::usage("an upload needs a MIME type on one line, such as text/plain"));
    }
    let boundary = boundary();
    let mut body = format!(
        "--{boundary}\r\nContent-Type: application/json\r\n\r\n{}\r\n--{boundary}\r\nContent-Type: {}\r\n\r\n",
        json.as_deref().unwrap_or("{}"),
        media.content_type
    )
    .into_bytes();
    for chunk in &media.chunks {
        match chunk {
            Chunk::Bytes(bytes) => body.extend_from_slice(bytes),
            Chunk::File { source, .. } => match *source {},
        }
    }
    body.extend_from_slice(format!("\r\n--{boundary}--\r\n").as_bytes());
    Ok(Some((format!("multipart/related; boundary={boundary}"), body)))
}

/// Unguessable, so that a plugin's bytes cannot end their part and start another.
pub fn boundary() -> String {
    let random = || getrandom::u64().expect("the system has a random source");
    format!("gatehouse_{:016x}{:016x}", random(), random())
}
