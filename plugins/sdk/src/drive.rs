//! Google's own file types, what Drive converts them to and from, and the parts of a Drive request.

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::http::Request;
pub use crate::resource_keys::remember_key;

/// A folder.
pub const FOLDER: &str = "application/vnd.google-apps.folder";
/// A pointer to another file.
pub const SHORTCUT: &str = "application/vnd.google-apps.shortcut";
/// A Google Doc.
pub const DOC: &str = "application/vnd.google-apps.document";
/// A Google Sheet.
pub const SHEET: &str = "application/vnd.google-apps.spreadsheet";
/// A Google Slides deck.
pub const SLIDES: &str = "application/vnd.google-apps.presentation";

/// Extension, MIME type, and the Google type that Drive imports it as.
const FORMATS: [(&str, &str, Option<&str>); 17] = [
    ("pdf", "application/pdf", None),
    ("docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", Some(DOC)),
    ("odt", "application/vnd.oasis.opendocument.text", Some(DOC)),
    ("rtf", "application/rtf", Some(DOC)),
    ("epub", "application/epub+zip", None),
    ("html", "text/html", Some(DOC)),
    ("md", "text/markdown", Some(DOC)),
    ("txt", "text/plain", Some(DOC)),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", Some(SHEET)),
    ("ods", "application/vnd.oasis.opendocument.spreadsheet", Some(SHEET)),
    ("csv", "text/csv", Some(SHEET)),
    ("tsv", "text/tab-separated-values", Some(SHEET)),
    ("pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation", Some(SLIDES)),
    ("odp", "application/vnd.oasis.opendocument.presentation", Some(SLIDES)),
    ("png", "image/png", None),
    ("svg", "image/svg+xml", None),
    ("zip", "application/zip", None),
];

/// A Drive method on one file. Without `supportsAllDrives`, a file in a shared drive would not be found.
pub fn on_file(method: &'static str, id: &str) -> Request<'static> {
    Request::google(method).param("fileId", id).param("supportsAllDrives", true)
}

/// Makes an empty file of one of Google's types in a folder, which only Drive can do. Send it with [`make`].
pub fn create_in(folder: &str, name: &str, mime_type: &str) -> Request<'static> {
    Request::google("drive.files.create")
        .param("supportsAllDrives", true)
        .param("fields", "id,trashed")
        .json(&json!({"name": name, "mimeType": mime_type, "parents": [folder]}))
}

/// Sends a request that makes a file, and gives that. Its `fields` must have `trashed`: Drive makes a file in a
/// trashed folder without complaint, and deletes it after 30 days.
pub fn make(request: Request) -> Result<Value> {
    let mut file: Value = request.send_json()?;
    if file.as_object_mut().and_then(|file| file.shift_remove("trashed")) == Some(true.into()) {
        return Err(Error::failed("the item was created in the trash, because its folder is there")
            .with_hint("Restore the folder, or move the item out of it with drive_move_file.")
            .with_details(json!({"file": file})));
    }
    Ok(file)
}

/// `text` as a string in Drive's query language.
pub fn query_literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

/// Whether this is one of Google's own types, which have no bytes to download.
pub fn is_google_type(mime_type: &str) -> bool {
    mime_type.starts_with("application/vnd.google-apps.")
}

/// The Google type that Drive can import `mime_type` as.
pub fn converted_type(mime_type: &str) -> Result<&'static str> {
    let essence = mime_type.split(';').next().unwrap_or_default().trim();
    let known = FORMATS.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(essence));
    known.and_then(|(.., target)| *target).ok_or_else(|| {
        Error::usage("Drive cannot convert this type of file")
            .quoting(mime_type)
            .with_hint("convert takes docx, odt, rtf, html, md, txt, xlsx, ods, csv, tsv, pptx and odp.")
    })
}

/// A format to export a Google file in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// For the `mimeType` of `drive.files.export`.
    pub mime_type: String,
    extension: Option<&'static str>,
}

impl Export {
    /// Reads an extension such as `pdf`, or a MIME type.
    pub fn parse(format: &str) -> Result<Self> {
        let format = format.trim().trim_start_matches('.').to_ascii_lowercase();
        match FORMATS.iter().find(|(extension, mime_type, _)| [*extension, *mime_type].contains(&&*format)) {
            Some((extension, mime_type, _)) => {
                Ok(Self { mime_type: (*mime_type).to_owned(), extension: Some(extension) })
            }
            None if format.contains('/') => Ok(Self { mime_type: format, extension: None }),
            None => Err(Error::usage(format!("unknown format {format:?}"))
                .with_hint(format!("Use a MIME type or one of {}.", FORMATS.map(|row| row.0).join(", ")))),
        }
    }

    /// What to call the export of a file: its name and this format's extension, once.
    pub fn file_name(&self, name: &str) -> String {
        match self.extension.map(|extension| format!(".{extension}")) {
            Some(suffix) if !name.to_ascii_lowercase().ends_with(&suffix) => format!("{name}{suffix}"),
            _ => name.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_is_an_extension_or_a_mime_type() {
        for format in ["md", " .MD ", "text/markdown"] {
            let export = Export::parse(format).unwrap();
            assert_eq!(export.mime_type, "text/markdown");
            assert_eq!(["Plan", "Plan.MD"].map(|name| export.file_name(name)), ["Plan.md", "Plan.MD"]);
        }
        assert_eq!(Export::parse("image/jpeg").unwrap().file_name("Plan"), "Plan");
        assert!(Export::parse("word").unwrap_err().hint().unwrap().contains("docx"));
    }

    #[test]
    fn only_importable_types_convert() {
        assert_eq!(converted_type("Text/CSV; charset=utf-8").unwrap(), SHEET);
        assert!(converted_type("application/zip").is_err());
    }
}
