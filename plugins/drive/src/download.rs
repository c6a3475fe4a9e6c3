//! `drive_download_file`.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use gatehouse_extract::Text;
use gatehouse_sdk::args::{MAX_INLINE_BYTES, given};
use gatehouse_sdk::drive::{DOC, Export, SHEET, SLIDES};
use gatehouse_sdk::{Class, Error, Reply, Request, Result, Value, context, files, json, output, paging};
use serde::{Deserialize, Serialize};

use crate::api::{self, File};
use crate::tools::DownloadFileArgs;

/// The largest file whose text is extracted.
const MAX_PARSED_BYTES: usize = 64 << 20;

/// One version of a file in one format, not yet fetched.
struct Content {
    request: Request<'static>,
    name: String,
    mime_type: String,
    /// What the bytes must have. Drive tells neither of an export.
    size: Option<u64>,
    md5: Option<String>,
    /// Changes with the content: its MD5, or for an export the file, revision and modification time.
    version: Option<String>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Export,
    Stored,
    StoredRevision,
}

/// Content as it is shown inline, which is what an offset counts. It is kept from one part to the next.
#[derive(Deserialize, Serialize)]
struct Shown {
    version: Option<String>,
    is_text: bool,
    warnings: Vec<String>,
    #[serde(skip)]
    bytes: Vec<u8>,
}

pub fn run(args: DownloadFileArgs) -> Result<Reply> {
    let format = given(&args.format).map(Export::parse).transpose()?;
    if args.dest_path.is_some() && args.offset.is_some_and(|offset| offset > 0) {
        return Err(Error::usage("offset cannot be combined with dest_path, which saves the whole file"));
    }
    let file = File::resolve(&args.file_id)?;
    // CSV would hold only the first sheet.
    let wants_every_sheet = args.as_text && format.is_none() && file.mime_type == SHEET;
    let format = if wants_every_sheet { Some(Export::parse("xlsx")?) } else { format };
    let content = Content::choose(&file, format, given(&args.revision_id))?;
    let first_sheet_only = file.loses_sheets_as(&content.mime_type);
    let mut result = json!({"fileId": file.id, "name": file.name, "mimeType": content.mime_type});
    if file.trashed {
        result["trashed"] = true.into();
    }
    let reply = match &args.dest_path {
        Some(destination) if args.as_text => {
            let Text { text, warnings } = content.text()?;
            files::save(destination, &Export::parse("txt")?.file_name(&content.name), text.as_bytes())?;
            result["size"] = text.len().into();
            Reply::new(result).warn(warnings)
        }
        Some(destination) => {
            let sink = destination.create(&content.name)?;
            sink.expect(content.size, content.md5.as_deref());
            content.request.clone().save_to(&sink).send().map_err(|error| content.explain(error))?;
            result["size"] = sink.size().into();
            sink.commit()?;
            Reply::new(result)
        }
        None => inline(&content, result, &file.id, &args)?,
    };
    Ok(reply.warn(first_sheet_only.then_some(
        "This format holds the first sheet only; xlsx holds them all, and so does as_text without a format.",
    )))
}

impl Content {
    fn choose(file: &File, format: Option<Export>, revision: Option<&str>) -> Result<Self> {
        if file.is_folder() {
            return Err(Error::usage("this is a folder, which has no content")
                .with_hint("Use drive_list_files or drive_download_folder."));
        }
        if file.is_google_type() {
            let export = format.map_or_else(|| Export::parse(default_format(&file.mime_type)), Ok)?;
            let request = match revision {
                Some(revision) => Request::export_link(&file.id, revision, &export.mime_type),
                None => file.content(Some(&export)),
            };
            return Ok(Self {
                request,
                name: export.file_name(&file.name),
                mime_type: export.mime_type,
                size: None,
                md5: None,
                version: Some(format!("{} {}", file.id, revision.unwrap_or(&file.modified_time))),
                kind: Kind::Export,
            });
        }
        if format.is_some() {
            return Err(Error::usage("format applies only to Google Docs, Sheets, Slides and Drawings")
                .with_hint("Leave it out to get this file as it is, or set as_text for its text."));
        }
        let stored = |request, version: &File, kind| {
            let (size, md5) = version.expected();
            let (name, mime_type) = (file.name.clone(), version.mime_type.clone());
            let md5 = md5.map(str::to_owned);
            Self { request, name, mime_type, size, version: md5.clone(), md5, kind }
        };
        let Some(revision) = revision else { return Ok(stored(file.content(None), file, Kind::Stored)) };
        let request = api::on_id("drive.revisions.get", &file.id).param("revisionId", revision);
        let old: File = request.clone().param("fields", "mimeType,size,md5Checksum").send_json()?;
        Ok(stored(request.param("alt", "media"), &old, Kind::StoredRevision))
    }

    fn explain(&self, error: Error) -> Error {
        let is_refusal =
            matches!(error.status(), Some(400 | 403 | 404)) && error.class() != Class::RateLimited;
        if self.kind == Kind::StoredRevision && is_refusal && error.class() != Class::AuthRequired {
            return error.with_hint(
                "Drive may give out an old version only if it is marked Keep forever. Have the user mark or \
                 download it under Manage versions in Drive.",
            );
        }
        api::explain(error)
    }

    fn bytes(&self, limit: usize, next_step: &str) -> Result<Vec<u8>> {
        if let Some(size) = self.size.filter(|size| *size > limit as u64) {
            let message = format!("the file has {size} bytes, and the limit here is {} MB", limit >> 20);
            return Err(Error::usage(message).with_hint(next_step));
        }
        let bytes = self.request.clone().send().map_err(|error| self.explain(error))?.bytes();
        if self.size.is_some_and(|size| size != bytes.len() as u64)
            || self.md5.as_ref().is_some_and(|md5| *md5 != api::md5(&bytes))
        {
            return Err(Error::new(
                Class::Retryable,
                "the content that arrived has another size or MD5 than expected",
            )
            .with_hint("The file may have just changed, or a proxy answered in its place. Try again."));
        }
        Ok(bytes)
    }

    fn text(&self) -> Result<Text> {
        let bytes = self.bytes(MAX_PARSED_BYTES, "Save it with dest_path, without as_text.")?;
        gatehouse_extract::text(&bytes, &self.mime_type, &self.name)
            .map_err(|error| Error::failed(error.to_string()).with_category("invalid_input"))
    }

    fn shown(&self, as_text: bool) -> Result<Shown> {
        let version = self.version.clone();
        let Text { mut text, mut warnings } = if as_text {
            self.text()?
        } else {
            let bytes =
                self.bytes(MAX_INLINE_BYTES, "Save it with dest_path, or read its text with as_text.")?;
            // A PDF can be all ASCII and still not be its text.
            match (self.mime_type != "application/pdf").then(|| gatehouse_extract::plain(&bytes)).flatten() {
                Some(text) => Text { text, warnings: Vec::new() },
                None => return Ok(Shown { version, is_text: false, warnings: Vec::new(), bytes }),
            }
        };
        if self.kind == Kind::Export && matches!(&*self.mime_type, "text/markdown" | "text/html") {
            let count;
            (text, count) = without_image_data(&text);
            warnings.extend((count > 0).then(|| {
                format!(
                    "The data of {count} embedded images was left out. dest_path saves the file with them."
                )
            }));
        }
        Ok(Shown { version, is_text: true, warnings, bytes: text.into_bytes() })
    }
}

impl Shown {
    fn keep(&self, key: &str) {
        context::set_aside(key, &[json!(self).to_string().as_bytes(), b"\n", &self.bytes].concat());
    }

    fn kept(key: &str) -> Option<Self> {
        let mut head = paging::kept(key)?;
        let bytes = head.split_off(head.iter().position(|byte| *byte == b'\n')? + 1);
        Some(Self { bytes, ..serde_json::from_slice(&head).ok()? })
    }
}

fn default_format(google_type: &str) -> &'static str {
    match google_type {
        DOC => "md",
        SHEET => "csv",
        SLIDES => "txt",
        _ => "pdf",
    }
}

fn inline(content: &Content, about: Value, id: &str, args: &DownloadFileArgs) -> Result<Reply> {
    const UNCHECKED: &str = "No earlier part is remembered, so offset counts in the present content. If the \
        file has changed since that part, start again without offset.";
    const UNPROVED: &str =
        "This part continues the export that the earlier parts came from, and may lack later edits.";
    let (offset, revision) = (args.offset.unwrap_or(0) as usize, given(&args.revision_id));
    let export = (content.kind == Kind::Export).then_some(&content.mime_type);
    let key = json!([id, revision, export, args.as_text]).to_string();
    let (shown, doubt) = match (offset > 0).then(|| Shown::kept(&key)).flatten() {
        // The modification time trails the edits to an open Google file.
        Some(earlier) if earlier.version.is_some() && earlier.version == content.version => {
            (earlier, (export.is_some() && revision.is_none()).then_some(UNPROVED))
        }
        Some(earlier) => {
            let present = content.shown(args.as_text)?;
            if earlier.bytes.get(..offset) != present.bytes.get(..offset) {
                return Err(Error::failed("the content before offset has changed since it was read")
                    .with_hint("Start again without offset, or save the whole file with dest_path."));
            }
            (present, None)
        }
        None => (content.shown(args.as_text)?, (offset > 0 && revision.is_none()).then_some(UNCHECKED)),
    };
    let result = match shown.is_text.then(|| str::from_utf8(&shown.bytes).ok()).flatten() {
        Some(text) => text_part(&about, text, offset)?,
        None => binary_part(&about, &shown.bytes, offset)?,
    };
    if result.get("nextOffset").is_some() {
        shown.keep(&key);
    } else {
        context::take_back(&key);
    }
    let cut = result.get("nextOffset").map(|next| {
        format!(
            "The content was cut to fit. Call again with offset {next}, or save all of it with dest_path."
        )
    });
    Ok(Reply::new(result).warn(shown.warnings).warn(doubt).warn(cut))
}

/// An export less the base64 of its images, which can be a thousand times its text, and their number.
fn without_image_data(text: &str) -> (String, usize) {
    const START: &str = "data:image/";
    let mut pieces = text.split(START);
    let (mut kept, mut count) = (pieces.next().unwrap_or_default().to_owned(), 0);
    for piece in pieces {
        // An image's address stands in brackets or quotes, and one in the text does not.
        let is_address = kept.ends_with("]: <") || kept.ends_with("](") || kept.ends_with("src=\"");
        kept.push_str(START);
        match piece.split_once(";base64,").filter(|_| is_address) {
            Some((kind, data)) => {
                let rest = data.trim_start_matches(|letter: char| {
                    letter.is_ascii_alphanumeric() || "+/=".contains(letter)
                });
                kept.extend([kind, ";omitted", rest]);
                count += 1;
            }
            None => kept.push_str(piece),
        }
    }
    (kept, count)
}

fn text_part(about: &Value, text: &str, offset: usize) -> Result<Value> {
    let rest = text.get(offset..).ok_or_else(|| bad_offset(text.len()))?;
    Ok(output::largest(rest.len(), |count| {
        let shown = &rest[..rest.ceil_char_boundary(count.max(1).min(rest.len()))];
        part(about, "text", shown.into(), offset + shown.len(), text.len())
    }))
}

/// Cut at a multiple of three bytes, so that the parts can be joined before they are decoded.
fn binary_part(about: &Value, bytes: &[u8], offset: usize) -> Result<Value> {
    let rest = bytes.get(offset..).ok_or_else(|| bad_offset(bytes.len()))?;
    Ok(output::largest(rest.len().div_ceil(3), |groups| {
        let shown = &rest[..rest.len().min(groups.max(1) * 3)];
        part(about, "dataBase64", STANDARD.encode(shown).into(), offset + shown.len(), bytes.len())
    }))
}

fn part(about: &Value, key: &str, shown: Value, end: usize, size: usize) -> Value {
    let mut result = about.clone();
    result["size"] = size.into();
    if end < size {
        result["nextOffset"] = end.into();
    }
    result[key] = shown;
    result
}

fn bad_offset(size: usize) -> Error {
    Error::usage(format!("offset is inside a character or past the end of the {size} bytes"))
        .with_hint("Pass the nextOffset of the previous result, or leave it out to start again.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_data_of_images_is_left_out() {
        let text = "Write data:image/png;base64,AA==.\n[a]: <data:image/png;base64,QU+/=>\n<img src=\"data:image/gif;base64,R0\">";
        let expected = "Write data:image/png;base64,AA==.\n[a]: <data:image/png;omitted>\n<img src=\"data:image/gif;omitted\">";
        assert_eq!(without_image_data(text), (expected.to_owned(), 2));
    }
}
