//! Inline images, which Google fetches without credentials.
//!
//! The emulator fetches nothing. A Drive link is looked up in the account, and any other public-looking
//! address counts as a 400 by 300 pixel image.

use serde_json::{Value, json};
use url::{Host, Url};

use crate::document::model::{Document, WEB_IMAGE};
use crate::document::segment::Role;
use crate::drive::{Content, Drive, permissions};
use crate::error::{Error, require};
use crate::json::string;
use crate::local::{into_value, local_call};

const POINTS_PER_PIXEL: f64 = 0.75;

pub fn insert(drive: &Drive, document: &mut Document, request: &Value) -> Result<Value, Error> {
    let (mut place, at) = document.insertion_point(request)?;
    require(place.segment.role != Role::Footnote, "Inline images cannot be inserted inside a footnote.")?;
    let uri = string(&request["uri"]);
    require(uri.len() <= 2048, "The URL must be 2 kB or less.")?;
    let pixels = fetch(drive, uri).ok_or_else(unfetchable)?;
    let asked = ["width", "height"].map(|side| request["objectSize"][side]["magnitude"].as_f64());
    let scales = asked.iter().zip(pixels).filter_map(|(asked, natural)| Some((*asked)? / natural));
    let scale = scales.reduce(f64::min).unwrap_or(POINTS_PER_PIXEL);
    require(scale > 0.0, "The size of the image must be positive.")?;
    let element = place.shared.add_image(uri, pixels.map(|side| side * scale));
    let reply = json!({"objectId": element["inlineObjectElement"]["inlineObjectId"]});
    place.insert_object(at, element);
    Ok(reply)
}

pub(crate) fn unfetchable() -> Error {
    Error::bad_request(
        "There was a problem retrieving the image. The provided image should be publicly accessible, \
             within size limit, and in supported formats.",
    )
}

/// The size in pixels of the image that a stranger would get from `uri`.
pub(crate) fn fetch(drive: &Drive, uri: &str) -> Option<[f64; 2]> {
    let url = Url::parse(uri).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    match url.host()? {
        Host::Domain("drive.google.com" | "drive.usercontent.google.com") => {}
        Host::Domain(name) if name.contains('.') && !name.ends_with(".invalid") => return Some(WEB_IMAGE),
        _ => return None,
    }
    let id = url.query_pairs().find(|(name, _)| name == "id")?.1;
    let params = json!({"fileId": id, "supportsAllDrives": true});
    let call = local_call("drive.permissions.list", params, Value::Null).ok()?;
    let listed = into_value(permissions::list(drive, &call).ok()?);
    listed["permissions"].as_array()?.iter().find(|permission| permission["type"] == "anyone")?;
    let Content::Blob(blob) = &drive.file(&id).ok()?.content else { return None };
    let size = dimensions(&blob.bytes()).filter(|_| blob.len() < 50 << 20)?.map(f64::from);
    (1.0..=25e6).contains(&(size[0] * size[1])).then_some(size)
}

/// The width and height in the header of a PNG, GIF or JPEG file.
fn dimensions(bytes: &[u8]) -> Option<[u32; 2]> {
    let pair = |at: usize| bytes.get(at..)?.first_chunk::<2>().copied();
    let big_endian = |at: usize| pair(at).map(|pair| u32::from(u16::from_be_bytes(pair)));
    if bytes.starts_with(b"\x89PNG\r\n\x1a\n") {
        let wide = |at: usize| Some(big_endian(at)? << 16 | big_endian(at + 2)?);
        return Some([wide(16)?, wide(20)?]);
    }
    if bytes.starts_with(b"GIF8") {
        return Some([pair(6)?, pair(8)?].map(|pair| u16::from_le_bytes(pair).into()));
    }
    let mut at = bytes.starts_with(b"\xFF\xD8").then_some(2)?;
    while !matches!(pair(at)?, [0xFF, 0xC0..=0xC2]) {
        at += 2 + big_endian(at + 2)? as usize;
    }
    Some([big_endian(at + 7)?, big_endian(at + 5)?])
}
