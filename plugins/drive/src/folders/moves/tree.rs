//! The Drive folders that moves lead from and to, found by their local paths.

use std::collections::HashMap;
use std::rc::Rc;

use gatehouse_sdk::Result;

use super::survey::split;
use crate::api::File;
use crate::folders::record::{Pairs, Record};
use crate::folders::{Local, Options, names, pairing, transfer};

pub struct Tree<'a> {
    top_id: &'a str,
    options: &'a Options,
    listed: HashMap<String, Option<Rc<Listing>>>,
}

#[derive(Default)]
pub struct Listing {
    pub id: String,
    /// Oldest first.
    files: Vec<File>,
    /// Each file's place in `files`.
    by_id: HashMap<String, usize>,
    /// The same, by its local name, folded.
    by_name: HashMap<String, usize>,
}

impl Listing {
    pub fn file(&self, id: &str) -> Option<&File> {
        self.by_id.get(id).map(|place| &self.files[*place])
    }

    /// Whether something other than `file` asks for this local name.
    pub fn is_taken(&self, name: &str, file: &File) -> bool {
        self.by_name
            .get(&names::folded(&names::safe(name)))
            .is_some_and(|place| self.files[*place].id != file.id)
    }

    /// The one that the walk would pair with a local folder of this name, last synced with `id`.
    pub fn subfolder(&self, name: &str, id: Option<&str>) -> Option<&File> {
        let (local, recorded) =
            ([Local { name: name.to_owned(), is_folder: true, ..Local::default() }], Pairs::new());
        let folders = self.files.iter().filter(|file| file.is_folder()).map(|file| (file, file.name.clone()));
        let pairs = pairing::pair(&local, folders.collect(), &recorded, |_| id);
        self.file(&pairs.iter().find(|pair| pair.local.is_some())?.remote?.id)
    }
}

impl<'a> Tree<'a> {
    pub fn new(top_id: &'a str, options: &'a Options) -> Self {
        Self { top_id, options, listed: HashMap::new() }
    }

    /// The folder at `path`, if Drive has it.
    pub fn folder(&mut self, path: &str, record: &Record) -> Result<Option<Rc<Listing>>> {
        if let Some(known) = self.listed.get(path) {
            return Ok(known.clone());
        }
        let id = match split(path) {
            ("", "") => Some(self.top_id.to_owned()),
            (above, name) => self
                .folder(above, record)?
                .and_then(|above| Some(above.subfolder(name, record.folder_id(path))?.id.clone())),
        };
        let listing = id.map(|id| self.list(id)).transpose()?;
        self.listed.insert(path.to_owned(), listing.clone());
        Ok(listing)
    }

    /// The same, or else the closest one above it.
    pub fn nearest(&mut self, path: &str, record: &Record) -> Result<Rc<Listing>> {
        self.folder(path, record)?.map_or_else(|| self.nearest(split(path).0, record), Ok)
    }

    /// The folder at `path`, made if it is missing.
    pub fn make(&mut self, path: &str, record: &Record) -> Result<Rc<Listing>> {
        if let Some(found) = self.folder(path, record)? {
            return Ok(found);
        }
        let (above, name) = split(path);
        let id = transfer::create_folder(name, Some(&self.make(above, record)?.id))?;
        let made = Rc::new(Listing { id, ..Listing::default() });
        self.listed.insert(path.to_owned(), Some(made.clone()));
        Ok(made)
    }

    /// For when a folder has moved, or a write may or may not have been applied.
    pub fn forget(&mut self) {
        self.listed.clear();
    }

    fn list(&self, id: String) -> Result<Rc<Listing>> {
        let files = transfer::list(&id, || false)?.unwrap_or_default();
        let by_id = files.iter().enumerate().map(|(place, file)| (file.id.clone(), place)).collect();
        let name = |file| Some(names::folded(&names::safe(&self.options.local_name(file).ok()?)));
        let by_name =
            files.iter().enumerate().filter_map(|(place, file)| Some((name(file)?, place))).collect();
        Ok(Rc::new(Listing { id, files, by_id, by_name }))
    }
}
