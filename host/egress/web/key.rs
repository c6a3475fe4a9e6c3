//! An API key that the host adds to requests for one origin.

use reqwest::Request;
use reqwest::header::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};

use crate::egress::Response;
use crate::failure::Failure;

/// Where in a request the key goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Placement {
    Header { name: String, prefix: String },
    Query { name: String },
}

#[derive(Clone)]
pub struct ApiKey {
    pub placement: Placement,
    pub value: String,
}

impl ApiKey {
    /// Replaces whatever the plugin put in the key's place.
    pub fn add_to(&self, request: &mut Request) -> Result<(), Failure> {
        match &self.placement {
            Placement::Header { name, prefix } => {
                let header = HeaderName::try_from(name)
                    .ok()
                    .zip(HeaderValue::try_from(format!("{prefix}{}", self.value)).ok());
                let (name, mut value) =
                    header.ok_or_else(|| Failure::usage("no HTTP header can hold this name and key"))?;
                value.set_sensitive(true);
                request.headers_mut().insert(name, value);
            }
            Placement::Query { name } => {
                let url = request.url_mut();
                let others: Vec<_> =
                    url.query_pairs().into_owned().filter(|(other, _)| other != name).collect();
                url.query_pairs_mut().clear().extend_pairs(others).append_pair(name, &self.value);
            }
        }
        Ok(())
    }

    /// Services quote a key back in errors and paging links, which the plugin must not see.
    pub fn remove_from(&self, response: &mut Response) {
        let in_query: String = url::form_urlencoded::byte_serialize(self.value.as_bytes()).collect();
        for spelling in [&self.value, &in_query, &self.value.replace('/', "\\/")] {
            response.body = redacted(&response.body, spelling);
            for value in response.headers.values_mut() {
                *value =
                    HeaderValue::from_bytes(&redacted(value.as_bytes(), spelling)).expect("still a header");
            }
        }
    }
}

fn redacted(bytes: &[u8], secret: &str) -> Vec<u8> {
    let (mut kept, mut from) = (Vec::with_capacity(bytes.len()), 0);
    for at in memchr::memmem::find_iter(bytes, secret) {
        kept.extend_from_slice(&bytes[from..at]);
        kept.extend_from_slice(b"REDACTED");
        from = at + secret.len();
    }
    kept.extend_from_slice(&bytes[from..]);
    kept
}
