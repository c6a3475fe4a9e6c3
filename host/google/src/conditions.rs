//! The two headers whose values a plugin may give to a Google request: an etag, and Drive's resource keys.

use std::collections::BTreeMap;
use std::sync::Mutex;

use gatehouse_base::{Failure, lock};
use gatehouse_packer::Class;

use crate::fence::links::is_drive_id;
use crate::request::GoogleRequest;

const MAX_ETAG_BYTES: usize = 256;

/// A request names a file, a shortcut's target and a few folders at most.
const MAX_KEYS: usize = 16;

/// The values go into headers, also inside a batch's body, so none may hold a separator.
pub fn check(GoogleRequest { method, conditions, .. }: &GoogleRequest) -> Result<(), Failure> {
    let misfit = |problem: &str| Failure::usage(format!("{} {problem}", method.id));
    if let Some(etag) = &conditions.if_match {
        if method.class == Class::Read {
            return Err(misfit("is a read, which takes no etag"));
        }
        if !(1..=MAX_ETAG_BYTES).contains(&etag.len())
            || !etag.bytes().all(|byte| byte.is_ascii_graphic() && byte != b',')
        {
            return Err(misfit("cannot take this as an etag")
                .quoting(etag)
                .with_hint("Pass the etag as Google gave it."));
        }
    }
    if !conditions.resource_keys.is_empty() && method.api().ids.drive_file.is_none() {
        return Err(misfit("takes no resource key"));
    }
    if conditions.resource_keys.len() > MAX_KEYS {
        return Err(misfit(&format!("takes at most {MAX_KEYS} resource keys")));
    }
    match conditions.resource_keys.iter().find(|(file_id, key)| !is_drive_id(file_id) || !is_drive_id(key)) {
        Some((file_id, _)) => Err(misfit("cannot take the resource key that was given for this file")
            .quoting(file_id)
            .with_hint("A file id and its key hold only letters, digits, - and _. Copy the link again.")),
        None => Ok(()),
    }
}

/// The resource keys that a call has given so far. The host's own reads of those files need them too.
#[derive(Default)]
pub struct KnownKeys(Mutex<BTreeMap<String, String>>);

impl KnownKeys {
    pub fn learn(&self, request: &GoogleRequest) {
        lock(&self.0).extend(request.conditions.resource_keys.clone());
    }

    pub fn all(&self) -> BTreeMap<String, String> {
        lock(&self.0).clone()
    }

    pub fn add(&self, keys: BTreeMap<String, String>) {
        lock(&self.0).extend(keys);
    }

    /// The headers of `request`: what it was given, and the known key of the file that its path names.
    pub fn headers(&self, request: &GoogleRequest) -> Vec<(&'static str, String)> {
        let mut keys = request.conditions.resource_keys.clone();
        let named = request.method.api().ids.drive_file.and_then(|name| request.param(name));
        if let Some(file_id) = named
            && let Some(key) = lock(&self.0).get(file_id)
        {
            keys.entry(file_id.to_owned()).or_insert_with(|| key.clone());
        }
        let mut headers = Vec::new();
        if let Some(etag) = &request.conditions.if_match
            && (request.method.api().version_check)(request).is_none()
        {
            headers.push(("If-Match", etag.clone()));
        }
        if !keys.is_empty() {
            let pairs: Vec<_> = keys.iter().map(|(file_id, key)| format!("{file_id}/{key}")).collect();
            headers.push(("X-Goog-Drive-Resource-Keys", pairs.join(",")));
        }
        headers
    }
}
