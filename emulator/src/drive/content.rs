//! Converting uploads to Google's types, and exporting those.

use super::grant::Role;
use super::mime_types::{DOC, FOLDER, FORM, SHEET, SLIDES};
use super::store::{Content, Drive, File};
use crate::blob::Blob;
use crate::call::{Call, Media, Reply};
use crate::document::model::Document;
use crate::error::Error;
use crate::form::Form;
use crate::presentation::deck::Deck;
use crate::spreadsheet::book::Spreadsheet;
use crate::text_files::pdf;

const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const PPTX: &str = "application/vnd.openxmlformats-officedocument.presentationml.presentation";
const EXPORT_LIMIT: u64 = 10 << 20;

/// The types that a Google type exports to, each with its name in an export link.
pub(super) fn export_formats(mime_type: &str) -> &'static [(&'static str, &'static str)] {
    match mime_type {
        DOC => &[
            (DOCX, "docx"),
            ("application/vnd.oasis.opendocument.text", "odt"),
            ("application/rtf", "rtf"),
            ("application/pdf", "pdf"),
            ("application/epub+zip", "epub"),
            ("application/zip", "zip"),
            ("text/html", "html"),
            ("text/markdown", "md"),
            ("text/plain", "txt"),
        ],
        SHEET => &[
            (XLSX, "xlsx"),
            ("application/vnd.oasis.opendocument.spreadsheet", "ods"),
            ("application/pdf", "pdf"),
            ("application/zip", "zip"),
            ("text/csv", "csv"),
            ("text/tab-separated-values", "tsv"),
        ],
        SLIDES => &[(PPTX, "pptx"), ("application/pdf", "pdf"), ("text/plain", "txt")],
        _ => &[],
    }
}

pub(super) fn essence(content_type: &str) -> &str {
    content_type.split(';').next().unwrap_or_default().trim()
}

/// What a file of `mime_type` holds after an upload, or with none.
pub(super) fn import(mime_type: &str, media: Option<&Media>) -> Result<Content, Error> {
    let Some(Media { mime_type: source, data }) = media else {
        return Ok(match mime_type {
            FOLDER => Content::Folder,
            FORM => Content::Form(Form::blank()),
            DOC => Content::Doc(Document::new()),
            SHEET => Content::Sheet(Spreadsheet::new()),
            SLIDES => Content::Deck(Deck::default()),
            _ => Content::Blob(Blob::default()),
        });
    };
    match (mime_type, essence(source)) {
        (DOC, source @ (DOCX | "application/rtf" | "text/html" | "text/markdown" | "text/plain")) => {
            Document::import(source, &data.bytes()).map(Content::Doc)
        }
        (SHEET, source @ (XLSX | "text/csv" | "text/tab-separated-values")) => {
            Spreadsheet::import(source, &data.bytes()).map(Content::Sheet)
        }
        // An imported deck is kept as the PPTX that it came from.
        (SLIDES, PPTX) => Ok(Content::Blob(data.clone())),
        _ if mime_type.starts_with("application/vnd.google-apps.") => Err(unsupported("mimeType")),
        _ => Ok(Content::Blob(data.clone())),
    }
}

/// The present or an earlier `content` of `file`, as `mime_type`.
pub(super) fn export(file: &File, content: &Content, mime_type: &str) -> Result<Blob, Error> {
    let formats = export_formats(&file.mime_type);
    if formats.is_empty() {
        return Err(Error::new(403, "fileNotExportable", "Export only supports Docs Editors files."));
    }
    match content {
        _ if formats.iter().all(|(known, _)| *known != mime_type) => Err(unsupported("convertTo")),
        Content::Doc(document) => document.export(mime_type).map(Blob::from),
        Content::Sheet(spreadsheet) => spreadsheet.export(mime_type).map(Blob::from),
        Content::Deck(deck) if mime_type == "text/plain" => Ok(deck.plain_text().into()),
        Content::Deck(deck) if mime_type == "application/pdf" => Ok(pdf(&deck.plain_text()).into()),
        Content::Blob(deck) if mime_type == PPTX => Ok(deck.clone()),
        _ => Err(Error::not_emulated(&format!("exporting a presentation as {mime_type}"))),
    }
}

pub(super) fn export_file(drive: &Drive, call: &Call) -> Result<Reply, Error> {
    let (file, mime_type) = (drive.subject(call, Role::Reader)?, call.required("mimeType"));
    let data = export(file, &file.content, mime_type)?;
    if data.len() > EXPORT_LIMIT {
        return Err(Error::new(403, "exportSizeLimitExceeded", "This file is too large to be exported."));
    }
    Ok(Reply::media(mime_type, data))
}

/// The present or an earlier `content` of `file`, for `alt=media`.
pub(super) fn download(file: &File, content: &Content) -> Result<Reply, Error> {
    match content {
        Content::Blob(blob) if file.blob().is_some() => Ok(Reply::media(&file.mime_type, blob.clone())),
        _ => {
            let message =
                "Only files with binary content can be downloaded. Use Export with Docs Editors files.";
            Err(Error::new(403, "fileNotDownloadable", message).at("alt"))
        }
    }
}

/// The content that `fullText` searches.
pub(super) fn indexed_text(file: &File) -> String {
    let bytes = match &file.content {
        Content::Doc(document) => document.export("text/plain").unwrap_or_default(),
        Content::Sheet(spreadsheet) => spreadsheet.export("text/csv").unwrap_or_default(),
        Content::Deck(deck) => deck.plain_text().into(),
        Content::Blob(blob) if file.mime_type.starts_with("text/") => blob.slice(0..1 << 20).bytes().into(),
        _ => Vec::new(),
    };
    String::from_utf8_lossy(&bytes).into_owned()
}

fn unsupported(location: &str) -> Error {
    Error::bad_request("The requested conversion is not supported.").at(location)
}
