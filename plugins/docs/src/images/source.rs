//! Bringing a private image into Drive.

use gatehouse_sdk::drive::on_file;
use gatehouse_sdk::paging;
use gatehouse_sdk::value::items;

use gatehouse_sdk::{Error, Request, Result, Value, args, files};

use super::is_oversized;
use super::picture::{self, Picture};
use crate::fields::Fields;
use crate::model::string;
use crate::tools::{EmbedImagesArgs, PrivateImage};

/// The id of the image in Drive, and whether it was put there just now.
pub fn in_drive(args: &EmbedImagesArgs, image: &PrivateImage) -> Result<(String, bool)> {
    let file_id = args::given(&image.file_id).map(args::drive_id);
    let (bytes, name) = match (&image.path, args::given(&image.data_base64), file_id) {
        (Some(file), None, None) => (files::read(file, picture::MAX_SOURCE_BYTES)?, Some(file.name())),
        (None, Some(data), None) => (args::base64("data_base64", data)?, None),
        (None, None, Some(id)) if !is_oversized(id)? => return Ok((id.to_owned(), false)),
        (None, None, Some(_)) if !args.downscale => return Err(picture::too_large()),
        (None, None, Some(id)) => {
            (on_file("drive.files.get", id).param("alt", "media").send()?.bytes(), None)
        }
        _ => return Err(Error::usage("give exactly one of path, data_base64 and file_id")),
    };
    let Picture { bytes, format } = Picture::fitting(bytes, args.downscale)?;
    let name = name.unwrap_or_else(|| format!("image.{}", format.extensions_str()[0]));
    let folder = args::parent_folder(&args.parent).map(|folder| vec![folder]);
    let metadata = Fields::default().with("name", Some(name)).with("parents", folder).values();
    let upload = Request::google("drive.files.create").param("supportsAllDrives", true).param("fields", "id");
    let created: Value = upload.json(&metadata).media(format.to_mime_type(), &bytes).send_json()?;
    Ok((string(&created["id"]).to_owned(), true))
}

pub fn is_public(id: &str) -> Result<bool> {
    let request = on_file("drive.permissions.list", id).param("fields", "nextPageToken,permissions(type)");
    for page in paging::answers(request) {
        if items(&page?["permissions"]).iter().any(|one| one["type"] == "anyone") {
            return Ok(true);
        }
    }
    Ok(false)
}
