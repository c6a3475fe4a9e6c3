//! An API key that the host adds to requests for one origin.

use std::collections::HashMap;

use gatehouse_auth::Store;
use gatehouse_base::{Failure, Response, Secret};
use gatehouse_catalog::{Placement, Tool, api_key_name};
use reqwest::Request;
use reqwest::header::{HeaderName, HeaderValue};

/// The plugins' keys, each read from the store when it is first needed.
pub struct ApiKeys {
    store: Option<Store>,
    known: tokio::sync::Mutex<HashMap<String, Secret>>,
}

impl ApiKeys {
    pub fn new(store: Option<Store>) -> Self {
        Self { store, known: Default::default() }
    }

    /// The key that the plugin of `tool` has for `origin`.
    pub async fn get(&self, tool: &Tool, origin: &url::Origin) -> Result<Option<ApiKey>, Failure> {
        let (plugin, origin) = (&tool.service, origin.ascii_serialization());
        let placement = tool.plugin().and_then(|plugin| plugin.api_keys.get(&origin));
        let (Some(store), Some(placement)) = (&self.store, placement) else { return Ok(None) };
        let (name, mut known) = (api_key_name(plugin, &origin), self.known.lock().await);
        if !known.contains_key(&name) {
            let stored = store.secret(&name).await?.ok_or_else(|| {
                Failure::usage(format!("the API key for {origin} is missing"))
                    .with_hint(format!("Run `gatehouse plugin secret {plugin} {origin}`."))
            })?;
            known.insert(name.clone(), stored);
        }
        Ok(Some(ApiKey { placement: placement.clone(), value: known[&name].secret().to_owned() }))
    }
}

pub struct ApiKey {
    placement: Placement,
    value: String,
}

impl ApiKey {
    /// Replaces whatever the plugin put in the key's place.
    pub fn add_to(&self, request: &mut Request) -> Result<(), Failure> {
        match &self.placement {
            Placement::Header { name, prefix } => {
                let value = HeaderValue::try_from(format!("{prefix}{}", self.value));
                let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), value) else {
                    return Err(Failure::usage("no HTTP header can hold this name and key"));
                };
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
