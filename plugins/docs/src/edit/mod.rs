//! The tools that change part of a document.

pub mod format;
pub mod list;
pub mod margin;
pub mod parts;
pub mod replace;
pub mod table;
pub mod text;
pub mod theme;

use gatehouse_sdk::{Error, Result, Value, args, value};
use gatehouse_text::characters;

use crate::api::Target;
use crate::batch;
use crate::model::BODY;
use crate::tools::BatchUpdateArgs;

pub fn batch_update(args: BatchUpdateArgs) -> Result<Value> {
    for request in args.requests.iter().flat_map(|request| serde_json::from_str::<Value>(request)) {
        for new in [&request["insertText"]["text"], &request["replaceAllText"]["replaceText"]] {
            characters::check(&value::text(new).replace("\r\n", "\n"))?;
        }
    }
    let body = batch::body(&args.requests.join(","), args.write_control.as_deref());
    let answer = Target::new(&args.document_id, &None).send(body)?;
    if answer["commentUpdateState"] == "ALL_FAILED_UNKNOWN_REASON" {
        return Err(Error::upstream(
            "Google applied the other requests, but saved none of the comment changes",
        )
        .with_hint("Send only the comment requests again.")
        .with_details(answer));
    }
    Ok(answer)
}

/// The segment that a `segment_id` argument names.
fn segment_id(given: &Option<String>) -> &str {
    args::given(given).unwrap_or(BODY)
}
