use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bindings::gatehouse::plugin::http;
use crate::error::Result;
use crate::files::{Sink, Source};
use crate::resource_keys::keys_named_in;
use crate::value;

/// A request for the host to check and send.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request<'a> {
    target: Target,
    params: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    json: Option<String>,
    media: Option<(String, Vec<Part<'a>>)>,
    sink: Option<&'a Sink>,
    temporary: bool,
    if_match: Option<String>,
    resource_keys: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
enum Target {
    Google(&'static str),
    ExportLink { file_id: String, revision_id: String, mime_type: String },
    Web { method: &'static str, url: String },
}

/// One piece of an upload.
#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    /// These bytes.
    Bytes(&'a [u8]),
    /// A local file as it is.
    File(&'a Source),
    /// A local file as MIME's lines of base64, each ending in CRLF.
    Base64(&'a Source),
}

impl<'a> Request<'a> {
    fn to(target: Target) -> Self {
        let (params, headers, resource_keys) = Default::default();
        let (json, media, sink, if_match) = Default::default();
        Self { target, params, headers, json, media, sink, temporary: false, if_match, resource_keys }
    }

    /// A call of a Google method that the tool declares, by Discovery id. Gmail's `userId` is implied.
    pub fn google(method: &'static str) -> Self {
        Self::to(Target::Google(method))
    }

    /// An old revision of a Google file, exported. The tool declares `drive.revisions.get`.
    pub fn export_link(file_id: &str, revision_id: &str, mime_type: &str) -> Self {
        Self::to(Target::ExportLink {
            file_id: file_id.to_owned(),
            revision_id: revision_id.to_owned(),
            mime_type: mime_type.to_owned(),
        })
    }

    /// A request to a web address that the tool declares with `@web`.
    pub fn web(method: &'static str, url: impl Into<String>) -> Self {
        Self::to(Target::Web { method, url: url.into() })
    }

    /// Adds a path or query parameter. The host encodes it.
    pub fn param(self, name: &str, value: impl ToString) -> Self {
        self.params(name, [value])
    }

    /// Adds a parameter once for each value: an `Option` or a list.
    pub fn params(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.params.extend(values.into_iter().map(|value| (name.to_owned(), value.to_string())));
        self
    }

    /// Adds a header to a web request.
    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    /// Sets the JSON body, or the metadata of an upload.
    pub fn json(self, body: &Value) -> Self {
        self.json_text(body.to_string())
    }

    /// The same for JSON that is already written out.
    pub fn json_text(mut self, body: String) -> Self {
        self.json = Some(body);
        self
    }

    /// Uploads `bytes`.
    pub fn media(self, content_type: &str, bytes: &'a [u8]) -> Self {
        self.media_parts(content_type, vec![Part::Bytes(bytes)])
    }

    /// Uploads a local file, which streams past the sandbox.
    pub fn media_file(self, content_type: &str, file: &'a Source) -> Self {
        self.media_parts(content_type, vec![Part::File(file)])
    }

    /// Uploads `parts` one after another.
    pub fn media_parts(mut self, content_type: &str, parts: Vec<Part<'a>>) -> Self {
        self.media = Some((content_type.to_owned(), parts));
        self
    }

    /// Streams the response into `file`, which the tool then commits.
    pub fn save_to(mut self, file: &'a Sink) -> Self {
        self.sink = Some(file);
        self
    }

    /// Has the host withdraw this `drive.permissions.create` when the call ends, however it ends.
    pub fn temporary(mut self) -> Self {
        self.temporary = true;
        self
    }

    /// Has Google apply this write only if the item still has `etag`. See [`crate::Error::is_conflict`].
    pub fn if_match(mut self, etag: &str) -> Self {
        self.if_match = Some(etag.to_owned());
        self
    }

    /// Adds the resource key of a Drive file or folder. For the rest of the call, the host also sends it
    /// with every request whose path names that file.
    pub fn resource_key(mut self, file_id: &str, key: &str) -> Self {
        self.resource_keys.push((file_id.to_owned(), key.to_owned()));
        self
    }

    /// Sends the request. Any status but 2xx is an error.
    pub fn send(self) -> Result<Response> {
        fetch_all([self]).pop().expect("the host answers every request")
    }

    /// Sends the request and parses its JSON answer.
    pub fn send_json<T: DeserializeOwned>(self) -> Result<T> {
        self.send()?.json()
    }

    /// The remembered resource keys of the Drive files that the request names.
    fn remembered_keys(&self) -> BTreeMap<String, String> {
        let file_id = match &self.target {
            Target::ExportLink { file_id, .. } => Some(file_id),
            Target::Google(method)
                if ["drive", "docs", "sheets", "slides"].iter().any(|api| method.starts_with(api)) =>
            {
                None
            }
            _ => return BTreeMap::new(),
        };
        let texts = self.params.iter().map(|(_, value)| value).chain(file_id).chain(&self.json);
        keys_named_in(texts.map(String::as_str))
    }

    fn into_handle(mut self) -> http::Request {
        let remembered = self.remembered_keys();
        self.resource_keys.splice(..0, remembered);
        let handle = match &self.target {
            Target::Google(method) => http::Request::google(method),
            Target::ExportLink { file_id, revision_id, mime_type } => {
                http::Request::export_link(file_id, revision_id, mime_type)
            }
            Target::Web { method, url } => http::Request::web(method, url),
        };
        for (name, value) in &self.params {
            handle.add_param(name, value);
        }
        for (name, value) in &self.headers {
            handle.add_header(name, value);
        }
        for (file_id, key) in &self.resource_keys {
            handle.add_resource_key(file_id, key);
        }
        if let Some(etag) = &self.if_match {
            handle.set_if_match(etag);
        }
        if let Some(json) = &self.json {
            handle.set_json(json);
        }
        if let Some((content_type, parts)) = &self.media {
            handle.set_media_type(content_type);
            for part in parts {
                match part {
                    Part::Bytes(bytes) => handle.append_bytes(bytes),
                    Part::File(file) => handle.append_file(file, false),
                    Part::Base64(file) => handle.append_file(file, true),
                }
            }
        }
        if let Some(sink) = self.sink {
            handle.save_to(sink);
        }
        if self.temporary {
            handle.set_temporary();
        }
        handle
    }
}

/// Sends requests together and answers in their order. Reads run concurrently, and the host batches
/// them where it can. A list that holds a write runs one request after another.
pub fn fetch_all<'a>(requests: impl IntoIterator<Item = Request<'a>>) -> Vec<Result<Response>> {
    let handles = requests.into_iter().map(Request::into_handle).collect();
    http::fetch(handles).into_iter().map(|answer| Ok(Response(answer?))).collect()
}

/// A successful answer. Its body stays in the host until it is read.
#[derive(Debug)]
pub struct Response(http::Response);

impl Response {
    /// The HTTP status.
    pub fn status(&self) -> u16 {
        self.0.status()
    }

    /// A header, by its name in any case.
    pub fn header(&self, name: &str) -> Option<String> {
        self.0.header(name)
    }

    /// The body.
    pub fn bytes(self) -> Vec<u8> {
        self.0.take_body()
    }

    /// The body as JSON. An empty body reads as `{}`, which is what Google means by it.
    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        let body = self.bytes();
        value::parse(if body.is_empty() { b"{}" } else { &body })
    }
}
