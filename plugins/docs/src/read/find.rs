//! `docs_find_text`.

use gatehouse_sdk::{Result, Value, json, output};

use crate::api::Target;
use crate::search::{self, Haystack};
use crate::tools::FindTextArgs;

/// Bytes of context for one match, which a regular expression can make as long as the document.
const MAX_CONTEXT: usize = 1000;

pub fn run(args: FindTextArgs) -> Result<Value> {
    let pattern = search::pattern(&args.query, args.regex, args.match_case)?;
    let target = Target::new(&args.document_id, &args.tab);
    let document = target.read()?;
    let tab = document.tab(target.tab)?;
    let offset = args.offset.unwrap_or(0) as usize;
    let (mut matches, mut total) = (Vec::new(), 0);
    for (_, id, segment) in tab.segments() {
        let haystack = Haystack::of(segment);
        for hit in haystack.find(&pattern)?.iter().filter(|hit| hit.span.start >= segment.span().start) {
            total += 1;
            if total > offset && matches.len() < args.max as usize {
                let mut entry = hit.span.to_json(id);
                entry["context"] = output::prefix(haystack.context(hit), MAX_CONTEXT).into();
                matches.push(entry);
            }
        }
    }
    Ok(output::largest(matches.len(), |count| {
        let mut result = json!({"tab_id": tab.id(), "total": total, "matches": matches[..count]});
        if !document.revision_id.is_empty() {
            result["revision_id"] = json!(document.revision_id);
        }
        if offset + count < total {
            result["next_offset"] = json!(offset + count);
        }
        result
    }))
}
