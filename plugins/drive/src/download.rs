//! `drive_download_file`.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use gatehouse_sdk::args::{MAX_INLINE_BYTES, given};
use gatehouse_sdk::drive::{DOC, Export, SHEET, SLIDES};
use gatehouse_sdk::{Error, Reply, Request, Result, Value, files, json, output};

use crate::api::{self, File};
use crate::tools::DownloadFileArgs;

/// The largest file whose text is extracted.
const MAX_PARSED_BYTES: usize = 64 << 20;

/// One version of a file in one format, not yet fetched.
struct Content {
    request: Request<'static>,
    name: String,
    mime_type: String,
    /// Zero for an export, whose size Drive does not tell.
    size: u64,
}

pub fn run(args: DownloadFileArgs) -> Result<Reply> {
    let format = given(&args.format).map(Export::parse).transpose()?;
    if args.dest_path.is_some() && args.offset.is_some_and(|offset| offset > 0) {
        return Err(Error::usage("offset cannot be combined with dest_path, which saves the whole file"));
    }
    let file = File::resolve(&args.file_id)?;
    let content = Content::choose(&file, format, given(&args.revision_id))?;
    let first_sheet_only = file.mime_type == SHEET && content.mime_type.starts_with("text/");
    let mut result = json!({"fileId": file.id, "name": file.name, "mimeType": content.mime_type});
    let reply = match &args.dest_path {
        Some(destination) if args.as_text => {
            let text = content.text()?;
            files::save(destination, &Export::parse("txt")?.file_name(&content.name), text.as_bytes())?;
            result["size"] = text.len().into();
            Reply::new(result)
        }
        Some(destination) => {
            let sink = destination.create(&content.name)?;
            content.request.save_to(&sink).send().map_err(api::explain)?;
            result["size"] = sink.size().into();
            sink.commit()?;
            Reply::new(result)
        }
        None => inline(&content, result, args.as_text, args.offset.unwrap_or(0) as usize)?,
    };
    Ok(reply.warn(first_sheet_only.then_some("This format holds the first sheet only; xlsx holds them all.")))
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
                size: 0,
            });
        }
        if format.is_some() {
            return Err(Error::usage("format applies only to Google Docs, Sheets, Slides and Drawings")
                .with_hint("Leave it out to get this file as it is, or set as_text for its text."));
        }
        let name = file.name.clone();
        let Some(revision) = revision else {
            let mime_type = file.mime_type.clone();
            return Ok(Self { request: file.content(None), name, mime_type, size: file.bytes() });
        };
        let request = api::on_id("drive.revisions.get", &file.id).param("revisionId", revision);
        let old: File = request.clone().param("fields", "mimeType,size").send_json()?;
        Ok(Self { request: request.param("alt", "media"), name, size: old.bytes(), mime_type: old.mime_type })
    }

    fn bytes(&self, limit: usize, next_step: &str) -> Result<Vec<u8>> {
        if self.size > limit as u64 {
            let message =
                format!("the file has {} bytes, and the limit here is {} MB", self.size, limit >> 20);
            return Err(Error::usage(message).with_hint(next_step));
        }
        Ok(self.request.clone().send().map_err(api::explain)?.bytes())
    }

    fn text(&self) -> Result<String> {
        let bytes = self.bytes(MAX_PARSED_BYTES, "Save it with dest_path, without as_text.")?;
        gatehouse_extract::text(&bytes, &self.mime_type, &self.name)
            .map_err(|error| Error::failed(error.to_string()).with_category("invalid_input"))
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

fn inline(content: &Content, about: Value, as_text: bool, offset: usize) -> Result<Reply> {
    let result = if as_text {
        text_part(&about, &content.text()?, offset)?
    } else {
        let bytes =
            content.bytes(MAX_INLINE_BYTES, "Save it with dest_path, or read its text with as_text.")?;
        // A PDF can be all ASCII and still not be its text.
        match (content.mime_type != "application/pdf").then(|| gatehouse_extract::plain(&bytes)).flatten() {
            Some(text) => text_part(&about, &text, offset)?,
            None => binary_part(&about, &bytes, offset)?,
        }
    };
    let cut = result.get("nextOffset").map(|next| {
        format!(
            "The content was cut to fit. Call again with offset {next}, or save all of it with dest_path."
        )
    });
    Ok(Reply::new(result).warn(cut))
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
