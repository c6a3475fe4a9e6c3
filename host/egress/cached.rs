//! A read whose answer may be in the cache.

use jiff::Timestamp;

use super::{Answer, GoogleRequest, Response, send};
use crate::cache::{Address, Kind, Shelf, Subject, digest};
use crate::call::Call;
use crate::failure::Failure;

pub async fn read(call: &Call, request: &GoogleRequest, subject: Subject, shelf: &Shelf) -> Answer {
    let (cache, credentials, kind) = (&call.gateway.cache, &call.account().credentials, subject.kind);
    // A sign-out or a missing scope applies to cached answers too.
    let unreachable = match credentials.token(call, request.method).await {
        Err(failure) if !is_outage(&failure) => return Err(failure),
        token => token.err(),
    };
    let identity = credentials.identity(&call.gateway.egress).await?;
    let scopes = credentials.granted_scopes().unwrap_or_default().join(" ");
    let url = call.gateway.egress.url(request.method.origin, &request.target());
    let key = digest(&[identity.secret(), &scopes, &url]);
    let address = Address { key, owner: digest(&[identity.secret()]), subject };

    let (entry, generation) = shelf.get(&address, cache.retention(kind));
    let mut entry = entry.filter(|_| call.recall.is_allowed());
    // The stamp is read first, so that a change between the two reads makes the entry look old, not new.
    let stamp = match kind.is_metadata() || !cache.validates {
        true => Some(Vec::new()),
        false => stamp(call, request, &address.subject).await,
    };
    let age = |stored| Timestamp::now().duration_since(stored).as_secs();
    let is_current = |known: &[u8]| !cache.validates || stamp.as_deref() == Some(known);
    if let Some(hit) = entry.take_if(|it| age(it.stored) < cache.life(kind).into() && is_current(&it.stamp)) {
        call.recall.record_use();
        return served(call, hit.body);
    }
    let answer = match unreachable {
        Some(failure) => Err(failure),
        None => send::one(call, request).await,
    };
    match (&answer, entry, stamp) {
        (Ok(response), _, Some(stamp)) => shelf.put(&address, &stamp, &response.body, generation),
        (Err(failure), Some(stale), _) if kind.is_metadata() && is_outage(failure) => {
            call.note(&format!(
                "Warning: stale metadata. Google could not answer {}, so its answer of {:.0} was used.",
                request.method.id, stale.stored
            ));
            return served(call, stale.body);
        }
        (Err(failure), ..) if !is_outage(failure) => shelf.remove(&address),
        _ => {}
    }
    answer
}

/// Whether Google gave no answer, as opposed to a refusal. Some of its rate limits come as 403 too.
fn is_outage(failure: &Failure) -> bool {
    failure.retryable() && failure.http_status != Some(403)
}

fn served(call: &Call, body: Vec<u8>) -> Answer {
    call.usage.count_bytes(body.len())?;
    Ok(Response { status: 200, headers: Default::default(), body })
}

/// Something that changes when the subject does. Without one, as when Drive is not granted, nothing is cached.
async fn stamp(call: &Call, request: &GoogleRequest, Subject { kind, item }: &Subject) -> Option<Vec<u8>> {
    let check = if *kind == Kind::Listing {
        // A folder's own time does not follow its children.
        let children = format!("'{item}' in parents");
        let mut params = vec![
            ("q", children.as_str()),
            ("orderBy", "modifiedTime desc"),
            ("pageSize", "1"),
            ("fields", "files(id,modifiedTime,version)"),
        ];
        let drives = ["corpora", "driveId", "includeItemsFromAllDrives", "spaces"];
        params.extend(drives.into_iter().filter_map(|name| Some((name, request.param(name)?))));
        GoogleRequest::of_host("drive.files.list", &params)
    } else {
        GoogleRequest::of_host("drive.files.get", &[("fileId", item), ("fields", "modifiedTime,version")])
    };
    Some(send::one(call, &check.ok()?).await.ok()?.body)
}
