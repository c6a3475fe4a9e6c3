//! Drive's files, which also hold the content of Docs and Sheets.

use jiff::Timestamp;

use crate::docs::Document;
use crate::sheets::Spreadsheet;
use crate::{Blob, Error, new_id, now};

/// One account's files.
pub struct Drive {
    /// The account's address.
    pub owner: String,
    /// In order of creation.
    pub files: Vec<File>,
}

/// A file or folder.
#[derive(Clone, Debug)]
pub struct File {
    /// Also the id of the document or spreadsheet in it.
    pub id: String,
    /// Also the title of the document or spreadsheet in it.
    pub name: String,
    /// Its type in Drive.
    pub mime_type: String,
    /// What it holds.
    pub content: Content,
    /// When the content last changed.
    pub modified: Timestamp,
}

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// Uploaded bytes.
    Blob(Blob),
    /// Other files.
    Folder,
    /// The id of another file.
    Shortcut(String),
    /// A Google Doc.
    Doc(Document),
    /// A Google Sheet.
    Sheet(Spreadsheet),
}

impl Drive {
    /// An empty Drive.
    pub fn new(owner: &str) -> Self {
        Self { owner: owner.to_owned(), files: Vec::new() }
    }

    /// Puts a new file in My Drive, and returns it for its id or for further changes.
    pub fn add(&mut self, name: &str, content: Content) -> &mut File {
        let mime_type = match content {
            Content::Blob(_) => "application/octet-stream",
            Content::Folder => "application/vnd.google-apps.folder",
            Content::Shortcut(_) => "application/vnd.google-apps.shortcut",
            Content::Doc(_) => "application/vnd.google-apps.document",
            Content::Sheet(_) => "application/vnd.google-apps.spreadsheet",
        };
        let (id, name, mime_type) = (new_id(44), name.to_owned(), mime_type.to_owned());
        self.files.push_mut(File { id, name, mime_type, content, modified: now() })
    }

    /// The file with this id.
    pub fn file(&self, id: &str) -> Result<&File, Error> {
        self.files.iter().find(|file| file.id == id).ok_or_else(|| missing(id))
    }

    /// The file with this id, to change.
    pub fn file_mut(&mut self, id: &str) -> Result<&mut File, Error> {
        self.files.iter_mut().find(|file| file.id == id).ok_or_else(|| missing(id))
    }

    /// Docs and Sheets call this after each edit.
    pub fn content_changed(&mut self, id: &str) {
        if let Ok(file) = self.file_mut(id) {
            file.modified = now();
        }
    }
}

fn missing(id: &str) -> Error {
    Error::not_found(format!("File not found: {id}.")).at("fileId")
}
