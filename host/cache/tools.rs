//! `cache_get_ttl`, `cache_set_ttl` and `cache_refresh`.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use futures_util::FutureExt;
use serde_json::{Map, Value, json};

use super::{Cache, Kind, Selection, digest};
use crate::call::Call;
use crate::catalog::Tool;
use crate::failure::Failure;
use crate::output::Reply;

/// The arguments of `cache_refresh`, and what each is the id of.
const IDS: [(&str, &[Kind]); 4] = [
    ("spreadsheet_id", &[Kind::Structure, Kind::File]),
    ("document_id", &[Kind::File]),
    ("folder_id", &[Kind::Listing]),
    ("calendar_id", &[Kind::Calendars]),
];

pub fn definitions() -> Result<[Tool; 3]> {
    let get_spec = json!({
        "name": "cache_get_ttl",
        "command": "cache.get_ttl",
        "description": "Tell how many seconds the server keeps Google's answers.",
    });
    let set_spec = json!({
        "name": "cache_set_ttl",
        "command": "cache.set_ttl",
        "description": "Change how many seconds the server keeps Google's answers, until it exits. 0 turns caching off.",
        "classes": ["write"],
        "args": {"fields": [{"name": "ttl_seconds", "wit": "", "type": "u32", "max": 31_536_000}]},
    });
    let ids = IDS.map(|(name, _)| json!({"name": name, "wit": "", "type": "string", "optional": true}));
    let refresh_spec = json!({
        "name": "cache_refresh",
        "command": "cache.refresh",
        "description": "Forget cached answers about the items named, or all if none is, so that the next read asks \
                        Google. Only needed after a change made outside this server.",
        "args": {"fields": ids},
    });
    Ok([
        Tool::of_host(get_spec, |call, _| async move { Ok(report(&call.gateway.cache)) }.boxed())?,
        Tool::of_host(set_spec, |call, arguments| async move { Ok(set_ttl(&call, arguments)) }.boxed())?,
        Tool::of_host(refresh_spec, |call, arguments| refresh(call, arguments).boxed())?,
    ])
}

fn report(cache: &Cache) -> Reply {
    json!({
        "ttl_seconds": cache.life(Kind::File),
        "metadata_ttl_seconds": cache.life(Kind::Labels),
        "caches_content": cache.content.is_some(),
    })
    .into()
}

fn set_ttl(call: &Call, arguments: Map<String, Value>) -> Reply {
    if call.settings().dry_run {
        return json!({"dry_run": true, "op": call.tool.spec.command, "request": arguments}).into();
    }
    let seconds = arguments.get("ttl_seconds").and_then(Value::as_f64).unwrap_or_default();
    call.gateway.cache.ttl_seconds.store(seconds as u32, Relaxed);
    report(&call.gateway.cache)
}

/// Only the caller's own entries, so that the count tells nothing of other people's.
async fn refresh(call: Arc<Call>, arguments: Map<String, Value>) -> Result<Reply, Failure> {
    let mut selections = Vec::new();
    for (argument, kinds) in IDS {
        let Some(id) = arguments.get(argument).and_then(Value::as_str) else { continue };
        selections.extend(kinds.iter().map(|kind| Selection::named(*kind, id)));
    }
    if selections.is_empty() {
        selections.extend(Kind::ALL.map(Selection::all));
    }
    let identity = call.account().credentials.identity(&call.gateway.egress).await?;
    let forgotten = call.gateway.cache.forget(Some(&digest(&[identity.secret()])), &selections);
    Ok(json!({"forgotten": forgotten}).into())
}
