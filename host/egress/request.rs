//! A request as a plugin builds it, before any check, and the answer it gets.

use reqwest::header::HeaderMap;

use crate::files::{Sink, Source};

pub struct Request {
    pub target: Target,
    pub params: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub json: Option<String>,
    pub media: Option<Media>,
    pub sink: Option<Sink>,
    pub temporary: bool,
}

pub enum Target {
    /// A Discovery method id.
    Google(String),
    ExportLink {
        file_id: String,
        revision_id: String,
        mime_type: String,
    },
    Web {
        method: String,
        url: String,
    },
}

/// The content of an upload.
#[derive(Default)]
pub struct Media {
    pub content_type: String,
    pub chunks: Vec<Chunk>,
}

pub enum Chunk {
    Bytes(Vec<u8>),
    File { source: Source, base64: bool },
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Request {
    pub fn to(target: Target) -> Self {
        let (params, headers) = (Vec::new(), Vec::new());
        Self { target, params, headers, json: None, media: None, sink: None, temporary: false }
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}
