//! Inline images, which Google fetches without credentials.
//!
//! The emulator fetches nothing. A Drive link is looked up in the account, and any other public-looking
//! address counts as a 400 by 300 pixel image.

use serde_json::{Value, json};
use url::{Host, Url};

use super::document::{Document, Shared};
use super::segment::Role;
use super::{object_id, require, string};
use crate::drive::Content;
use crate::{Account, Error};

const POINTS_PER_PIXEL: f64 = 0.75;
pub const WEB_IMAGE: [f64; 2] = [400.0, 300.0];

pub fn insert(account: &mut Account, document: &mut Document, request: &Value) -> Result<Value, Error> {
    let (mut place, at) = document.insertion_point(request)?;
    require(place.segment.role != Role::Footnote, "Inline images cannot be inserted inside a footnote.")?;
    let uri = string(&request["uri"]);
    require(uri.len() <= 2048, "The URL must be 2 kB or less.")?;
    let pixels = fetch(account, uri).ok_or_else(|| {
        Error::bad_request(
            "There was a problem retrieving the image. The provided image should be publicly accessible, \
             within size limit, and in supported formats.",
        )
    })?;
    let asked = ["width", "height"].map(|side| request["objectSize"][side]["magnitude"].as_f64());
    let scales = asked.iter().zip(pixels).filter_map(|(asked, natural)| Some((*asked)? / natural));
    let scale = scales.reduce(f64::min).unwrap_or(POINTS_PER_PIXEL);
    require(scale > 0.0, "The size of the image must be positive.")?;
    let element = place.shared.add_image(uri, pixels.map(|side| side * scale));
    let reply = json!({"objectId": element["inlineObjectElement"]["inlineObjectId"]});
    place.insert_object(at, element);
    Ok(reply)
}

impl Shared {
    /// Stores an image and gives the paragraph element that shows it.
    pub fn add_image(&mut self, uri: &str, [width, height]: [f64; 2]) -> Value {
        let id = object_id("kix");
        let embedded = json!({
            "imageProperties": {"contentUri": format!("https://images.example/docs/{id}"), "sourceUri": uri},
            "size": {"width": {"magnitude": width, "unit": "PT"}, "height": {"magnitude": height, "unit": "PT"}},
        });
        let object = json!({"objectId": id, "inlineObjectProperties": {"embeddedObject": embedded}});
        self.inline_objects.insert(id.clone(), object);
        json!({"inlineObjectElement": {"inlineObjectId": id}})
    }
}

/// The size in pixels of the image that a stranger would get from `uri`.
fn fetch(account: &mut Account, uri: &str) -> Option<[f64; 2]> {
    let url = Url::parse(uri).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    match url.host()? {
        Host::Domain("drive.google.com" | "drive.usercontent.google.com") => {}
        Host::Domain(name) if name.contains('.') && !name.ends_with(".invalid") => return Some(WEB_IMAGE),
        _ => return None,
    }
    let id = url.query_pairs().find(|(name, _)| name == "id")?.1;
    let params = json!({"fileId": id, "supportsAllDrives": true});
    let listed = account.call("drive.permissions.list", params, Value::Null).ok()?;
    listed["permissions"].as_array()?.iter().find(|permission| permission["type"] == "anyone")?;
    let Content::Blob(blob) = &account.drive.file(&id).ok()?.content else { return None };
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
