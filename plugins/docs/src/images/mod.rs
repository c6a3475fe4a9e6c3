//! Images. Google fetches each one itself, without signing in.

pub mod embed;
mod picture;
mod source;
pub mod stored;

use gatehouse_sdk::drive::on_file;
use gatehouse_sdk::{Error, Result, Value, args};

use crate::api::Target;
use crate::kept;
use crate::look::Look;
use crate::model::{BODY, string};
use crate::tools::InsertImageArgs;

pub fn insert(args: InsertImageArgs) -> Result<Value> {
    let size = Look::of_image(args.width, args.height)?;
    let uri = match (args::given(&args.url), args::given(&args.file_id).map(args::drive_id)) {
        (Some(url), None) if url.starts_with("https://") => url.to_owned(),
        (Some(_), None) => {
            return Err(Error::usage("url must start with https://")
                .with_hint("docs_embed_images takes local and private images."));
        }
        (None, Some(id)) if is_oversized(id)? => return Err(picture::too_large()),
        (None, Some(id)) => public_link(id),
        _ => return Err(Error::invalid_arguments("give exactly one of url and file_id")),
    };
    let target =
        Target::new(&args.document_id, &args.tab).at(&args.revision_id).repeatable(args.index.is_none());
    let (mut result, replies) = target.edit_with_replies(|tab, batch| {
        let index = tab.body().span().insertion_point(args.index)?;
        batch.insert_image(index, &uri, &size);
        kept::write(batch, index, kept::ALT, args::given(&args.alt).unwrap_or_default());
        Ok(index.unit().to_json(BODY))
    })?;
    result["object_id"] = replies[0]["insertInlineImage"]["objectId"].clone();
    Ok(result)
}

fn public_link(file_id: &str) -> String {
    format!("https://drive.google.com/uc?export=download&id={file_id}")
}

/// Whether a Drive image is larger than Docs takes. Any other kind of file is an error.
fn is_oversized(id: &str) -> Result<bool> {
    let fields = "mimeType,size,imageMediaMetadata(width,height)";
    let file: Value = on_file("drive.files.get", id).param("fields", fields).send_json()?;
    if !matches!(string(&file["mimeType"]), "image/png" | "image/jpeg" | "image/gif") {
        return Err(picture::wrong_type().about("file", id));
    }
    let pixels = ["width", "height"].map(|side| file["imageMediaMetadata"][side].as_u64().unwrap_or(0));
    Ok(picture::exceeds_limits(string(&file["size"]).parse().unwrap_or(0), pixels))
}
