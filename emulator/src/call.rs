//! What a service is asked, and what it answers.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::blob::Blob;
use crate::discovery::Endpoint;
use crate::error::Error;
use crate::mask::Mask;
use crate::validate;

/// Uploaded or downloaded content.
#[derive(Clone, Debug)]
pub struct Media {
    /// Its `Content-Type`.
    pub mime_type: String,
    /// Its bytes.
    pub data: Blob,
}

/// A request that Discovery accepts.
#[derive(Clone)]
pub struct Call {
    /// The Discovery method id, such as `gmail.users.messages.get`.
    pub method: &'static str,
    /// The JSON body or an upload's metadata. `{}` if there was none.
    pub body: Value,
    /// The uploaded content.
    pub media: Option<Media>,
    /// HTTP headers by lower-case name, such as `if-match`.
    pub headers: BTreeMap<String, String>,
    /// The token's scopes, as full URLs.
    pub scopes: Vec<String>,
    pub(crate) endpoint: Endpoint,
    pub(crate) mask: Option<Mask>,
    pub(crate) page_limit: Option<usize>,
    params: Vec<(String, String)>,
}

/// One page of a list.
pub struct Page<T> {
    /// The items on it.
    pub items: Vec<T>,
    /// Set if more follow.
    pub next_token: Option<String>,
}

impl Call {
    pub(crate) fn new(endpoint: Endpoint, params: Vec<(String, String)>, body: Value) -> Result<Self, Error> {
        let body = if body.is_null() { json!({}) } else { body };
        validate::parameters(endpoint, &params)?;
        validate::body(endpoint, &body)?;
        let fields = params.iter().find(|(name, value)| name == "fields" && !value.is_empty());
        let mask = fields.map(|(_, text)| Mask::parse(text)).transpose()?;
        if let (Some(mask), Some(response)) = (&mask, &endpoint.method.response) {
            mask.check(endpoint.api, response)?;
        }
        let (method, headers, scopes) = (endpoint.method.id.as_str(), BTreeMap::new(), Vec::new());
        Ok(Self { method, body, media: None, headers, scopes, endpoint, mask, page_limit: None, params })
    }

    /// Checks an upload's type and size against Discovery.
    pub(crate) fn check_media(&self, mime_type: &str, size: u64) -> Result<(), Error> {
        let Some(rules) = &self.endpoint.method.media_upload else {
            return Err(Error::bad_request(format!("{} takes no upload.", self.method)));
        };
        if !rules.accept.iter().any(|range| mime_type.starts_with(range.split('*').next().unwrap_or(range))) {
            let valid = rules.accept.join(", ");
            let message = format!("Media type '{mime_type}' is not supported. Valid media types: [{valid}]");
            return Err(Error::new(400, "badContent", message));
        }
        if rules.max_size.parse().is_ok_and(|limit: u64| size > limit) {
            let message = format!("Media is too large. Limit: {} bytes.", rules.max_size);
            return Err(Error::new(413, "uploadTooLarge", message));
        }
        Ok(())
    }

    pub(crate) fn attach(&mut self, media: Media) -> Result<(), Error> {
        self.check_media(&media.mime_type, media.data.len())?;
        self.media = Some(media);
        Ok(())
    }

    /// A path or query parameter, only if the client sent it.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    /// A path or query parameter, or Discovery's default for it.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.given(name).or_else(|| self.endpoint.method.parameters.get(name)?.default.as_deref())
    }

    /// A parameter that Discovery requires or has a default for. Panics on any other name.
    pub fn required(&self, name: &str) -> &str {
        self.param(name).unwrap_or_else(|| panic!("{} does not require {name}", self.method))
    }

    /// Every value of a repeated parameter.
    pub fn repeated(&self, name: &str) -> Vec<&str> {
        self.params.iter().filter(|(other, _)| other == name).map(|(_, value)| value.as_str()).collect()
    }

    /// A boolean parameter, or its default, or false.
    pub fn flag(&self, name: &str) -> bool {
        self.param(name) == Some("true")
    }

    /// An integer parameter, or its default.
    pub fn number(&self, name: &str) -> Option<i64> {
        self.param(name)?.parse().ok()
    }

    /// Whether the client asked for content with `alt=media`.
    pub fn wants_media(&self) -> bool {
        self.given("alt") == Some("media")
    }

    /// The page that `pageToken` and `pageSize` or `maxResults` ask for, in the query or in the body.
    pub fn page<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        default_size: usize,
        max_size: usize,
    ) -> Result<Page<T>, Error> {
        let asked = self.given("pageSize").or(self.given("maxResults")).and_then(|text| text.parse().ok());
        let asked = asked.or(self.body["pageSize"].as_u64()).filter(|size| *size > 0);
        let size = asked.map_or(default_size, |size| size as usize).min(max_size);
        let size = size.min(self.page_limit.unwrap_or(size));
        let start = match self.given("pageToken").or(self.body["pageToken"].as_str()) {
            None | Some("") => 0,
            Some(token) => self
                .read_page_token(token)
                .ok_or_else(|| Error::invalid("Invalid page token.").at("pageToken"))?,
        };
        let mut rest = items.into_iter().skip(start);
        let items = rest.by_ref().take(size).collect();
        let next_token =
            rest.next().map(|_| URL_SAFE_NO_PAD.encode(format!("{}@{}", self.method, start + size)));
        Ok(Page { items, next_token })
    }

    fn read_page_token(&self, token: &str) -> Option<usize> {
        let text = String::from_utf8(URL_SAFE_NO_PAD.decode(token).ok()?).ok()?;
        text.strip_prefix(self.method)?.strip_prefix('@')?.parse().ok()
    }
}

impl<T> Page<T> {
    /// `{key: [items], nextPageToken}`. The token is left out on the last page.
    pub fn into_json(self, key: &str, render: impl FnMut(T) -> Value) -> Value {
        let mut list = json!({key: self.items.into_iter().map(render).collect::<Value>()});
        if let Some(token) = self.next_token {
            list["nextPageToken"] = token.into();
        }
        list
    }
}

/// A service's answer.
#[derive(Clone, Debug)]
pub enum Reply {
    /// A resource, cut to the `fields` parameter if there is one.
    Json(Value),
    /// A resource and the mask that applies when the client sends none, as in Drive.
    Masked(Value, &'static str),
    /// Content to download.
    Media(Media),
    /// 204.
    Empty,
}

impl Reply {
    /// Content to download.
    pub fn media(mime_type: impl Into<String>, data: impl Into<Blob>) -> Self {
        Self::Media(Media { mime_type: mime_type.into(), data: data.into() })
    }
}

impl From<Value> for Reply {
    fn from(value: Value) -> Self {
        Self::Json(value)
    }
}
