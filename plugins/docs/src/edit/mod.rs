//! The tools that change part of a document.

pub mod format;
pub mod list;
pub mod parts;
pub mod table;
pub mod text;
pub mod theme;

use gatehouse_sdk::{Result, Value, args};

use crate::api::Target;
use crate::batch;
use crate::model::BODY;
use crate::tools::BatchUpdateArgs;

pub fn batch_update(args: BatchUpdateArgs) -> Result<Value> {
    Target::new(&args.document_id, &None)
        .send(batch::body(&args.requests.join(","), args.write_control.as_deref()))
}

/// The segment that a `segment_id` argument names.
fn segment_id(given: &Option<String>) -> &str {
    args::given(given).unwrap_or(BODY)
}
