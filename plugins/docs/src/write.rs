//! `docs_write`, `docs_create` and `docs_import_file`: filling a body in one batch.

use std::collections::HashMap;

use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, context, drive, files, json};

use crate::api::{self, Target};
use crate::batch::Batch;
use crate::convention;
use crate::convert::{self, Content, Format, layout};
use crate::fields::Fields;
use crate::index::{Index, Span, Text};
use crate::look::Look;
use crate::model::{Tab, string};
use crate::tools::{CreateArgs, FileFormat, ImportFileArgs, WriteArgs};

/// How often an append is planned before it gives way to someone who keeps typing.
const APPEND_ATTEMPTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Append,
    Replace { backup: bool },
}

/// Text that has been converted, and can be written anywhere.
struct Filling {
    content: Content,
    format: Format,
    bytes: usize,
    loses_characters: bool,
}

pub fn write(args: WriteArgs) -> Result<Reply> {
    let mode = match (args.append, args.replace) {
        (Some(true), true) => {
            return Err(Error::invalid_arguments("append and replace are mutually exclusive"));
        }
        (Some(false), false) => return Err(Error::invalid_arguments("append=false requires replace=true")),
        (_, false) if args.backup => return Err(Error::invalid_arguments("backup requires replace=true")),
        (_, false) => Mode::Append,
        (_, true) => Mode::Replace { backup: args.backup },
    };
    let filling = Filling::new(&args.text, format(args.markdown, args.html)?, args.autolink)?;
    filling.write(&Target::new(&args.document_id, &args.tab), mode)
}

pub fn create(args: CreateArgs) -> Result<Reply> {
    let format = format(args.markdown, args.html)?;
    let text = args.text.as_deref().filter(|text| !text.trim().is_empty());
    let filling = text.map(|text| Filling::new(text, format, args.autolink)).transpose()?;
    new_document(&args.title, &args.parent, filling)
}

pub fn import_file(args: ImportFileArgs) -> Result<Reply> {
    let name = args.path.name();
    let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((&name, ""));
    let format = match (args.format, extension.to_lowercase().as_str()) {
        (Some(FileFormat::Md), _) | (None, "md" | "markdown") => Format::Markdown,
        (Some(FileFormat::Html), _) | (None, "html" | "htm") => Format::Html,
        (Some(FileFormat::Txt), _) | (None, "txt" | "text") => Format::Plain,
        (None, _) => {
            return Err(Error::usage("the file's extension does not say what it holds").with_hint(
                "Set format to md, html or txt. Word files are converted by uploading them to Drive.",
            ));
        }
    };
    let bytes = files::read(&args.path, convert::MAX_BYTES)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(Error::usage("the file is not UTF-8 text, nor UTF-16 with a byte order mark")
            .with_hint("Save it as UTF-8."));
    }
    let filling = Filling::new(&text, format, args.autolink)?;
    let is_given = |value| args::given(value).is_some();
    match args::given(&args.document_id) {
        Some(_) if is_given(&args.title) || is_given(&args.parent) => {
            Err(Error::invalid_arguments("title and parent are for a new document, and exclude document_id"))
        }
        None if is_given(&args.tab) || args.backup => {
            Err(Error::invalid_arguments("tab and backup need document_id"))
        }
        Some(id) => filling.write(&Target::new(id, &args.tab), Mode::Replace { backup: args.backup }),
        None => new_document(args::given(&args.title).unwrap_or(stem), &args.parent, Some(filling)),
    }
}

fn format(markdown: bool, html: bool) -> Result<Format> {
    match (markdown, html) {
        (true, true) => Err(Error::invalid_arguments("markdown and html are mutually exclusive")),
        (true, false) => Ok(Format::Markdown),
        (false, true) => Ok(Format::Html),
        (false, false) => Ok(Format::Plain),
    }
}

/// A request for a Drive method that answers with a new file's id.
fn new_file(method: &'static str, body: &Value) -> Request<'static> {
    Request::google(method).param("supportsAllDrives", true).param("fields", "id").json(body)
}

fn new_document(title: &str, parent: &Option<String>, filling: Option<Filling>) -> Result<Reply> {
    let request = match args::parent_folder(parent) {
        Some(folder) => new_file(
            "drive.files.create",
            &json!({"name": title, "mimeType": drive::DOC, "parents": [folder]}),
        ),
        None => Request::google("docs.documents.create")
            .param("fields", "documentId")
            .json(&json!({"title": title})),
    };
    let created: Value = request.send_json()?;
    let id = created["documentId"].as_str().unwrap_or(string(&created["id"]));
    let mut result =
        json!({"documentId": id, "url": format!("https://docs.google.com/document/d/{id}/edit")});
    let Some(filling) = filling else { return Ok(result.into()) };
    let written = filling.write(&Target::new(id, &None), Mode::Append).map_err(|error| {
        error
            .context(format!("document {id} was created, but filling it failed (use docs_write on it)"))
            .with_details(result.clone())
    })?;
    for key in ["written", "headingLinks", "pending_images"] {
        if let Some(value) = written.json.get(key) {
            result[key] = value.clone();
        }
    }
    Ok(Reply { json: result, ..written })
}

impl Filling {
    fn new(text: &str, format: Format, autolink: bool) -> Result<Self> {
        let content = convert::parse(text, format, autolink, context::random_seed())?;
        if content.blocks.is_empty() || Text::new(text).trim_start_matches('\u{feff}').is_empty() {
            return Err(Error::usage("the text holds nothing that a document can show")
                .with_hint("To empty a document, use docs_delete_range."));
        }
        Ok(Self { content, format, bytes: text.len(), loses_characters: text.contains(Text::drops) })
    }

    fn write(&self, target: &Target, mode: Mode) -> Result<Reply> {
        // A replacement is not planned again: it would erase an edit that the caller has never seen.
        let mut outcome = self.attempt(target, mode);
        for _ in 1..APPEND_ATTEMPTS {
            if mode == Mode::Append && outcome.as_ref().is_err_and(api::is_conflict) {
                outcome = self.attempt(target, mode);
            }
        }
        outcome
    }

    fn attempt(&self, target: &Target, mode: Mode) -> Result<Reply> {
        let document = target.read()?;
        let tab = document.tab(target.tab)?;
        let mut batch = Batch::new(tab.id());
        let (index, heading_links) = self.plan(&mut batch, tab, mode);
        let requests = batch.len();

        let mut backup = None;
        if mode == (Mode::Replace { backup: true }) {
            let copy = new_file("drive.files.copy", &json!({"name": format!("{} (backup)", document.title)}));
            let copy = copy.param("fileId", target.id).send_json::<Value>();
            backup = Some(
                copy.map_err(|error| error.context("the backup failed, so nothing was replaced"))?["id"]
                    .take(),
            );
        }
        let applied = target.apply(batch, &document.revision_id).map_err(|error| match &backup {
            Some(id) => error.with_details(json!({"backup_id": id})),
            None => error,
        })?;
        let tab_id = target.tab.map(|_| tab.id().to_owned());
        drop(document);

        let mut warnings = Vec::new();
        let (mut revision, mut linked) = (applied.revision, None);
        if !heading_links.is_empty() {
            let count = link_headings(target, &heading_links, &mut revision).unwrap_or(0);
            if count < heading_links.len() {
                warnings.push(format!(
                    "The text was written, but {} links to headings stay plain text: no such heading was found, \
                     or the follow-up edit failed.",
                    heading_links.len() - count
                ));
            }
            linked = Some(count);
        }
        if self.loses_characters {
            warnings.push(
                "Docs cannot hold control or private-use characters, so they were left out.".to_owned(),
            );
        }
        if self.content.renumbered_lists > 0 {
            warnings.push(format!(
                "The Docs API cannot set a list's starting number, so {} numbered lists now count from 1.",
                self.content.renumbered_lists
            ));
        }
        let pending = self.content.pending_images.iter();
        let pending: Vec<Value> = pending
            .map(|image| json!({"marker": image.marker, "source": image.source, "alt": image.alt}))
            .collect();
        let result = Fields::default()
            .with("documentId", Some(target.id))
            .with("written", Some(self.bytes))
            .with("requests", Some(requests))
            .with("append", Some(mode == Mode::Append))
            .with("replaced", (mode != Mode::Append).then_some(true))
            .with("index", Some(json!(index)))
            .with("markdown", (self.format == Format::Markdown).then_some(true))
            .with("tabId", tab_id)
            .with("headingLinks", linked)
            .with("backup_id", backup)
            .with("pending_images", (!pending.is_empty()).then_some(pending))
            .with("writeControl", Some(json!({"requiredRevisionId": revision})));
        Ok(Reply::new(result.values()).warn(warnings))
    }

    /// Gives the index at which the text starts, and its links to headings.
    fn plan(&self, batch: &mut Batch, tab: &Tab, mode: Mode) -> (Index, Vec<(Span, String)>) {
        let body = tab.body().span().content();
        let last = tab.body().content.last().and_then(|block| block.paragraph.as_ref());
        let is_taken = last.is_some_and(|last| last.text() != "\n" || convention::is_rule(last));
        let start = match (mode, self.content.blocks.as_slice()) {
            (Mode::Replace { .. }, _) => {
                batch.delete(body);
                body.start
            }
            (Mode::Append, [convert::Block::Paragraph(only)]) if self.format == Format::Plain => {
                if let [convert::Inline::Text(text, _)] = only.inlines.as_slice() {
                    batch.insert(body.end, text);
                }
                return (body.end, Vec::new());
            }
            (Mode::Append, _) => batch.insert(body.end, &Text::new(if is_taken { "\n" } else { "" })).end,
        };
        layout::clear_paragraph(batch, start);
        (start, layout::write(batch, start, &self.content.blocks).heading_links)
    }
}

/// Points links at the headings of `revision`, which it moves on. Gives how many found theirs.
fn link_headings(target: &Target, links: &[(Span, String)], revision: &mut String) -> Result<usize> {
    let document = target.read()?;
    let tab = document.tab(target.tab)?;
    let headings: HashMap<String, &str> =
        convention::anchors(tab).into_iter().map(|(id, anchor)| (anchor, id)).collect();
    let mut batch = Batch::new(tab.id());
    for (span, anchor) in links {
        let link = headings
            .get(&convention::slug(anchor))
            .map(|id| json!({"heading": {"id": id, "tabId": tab.id()}}));
        batch.style_text(*span, &Look::default().with("link", link));
    }
    let count = batch.len();
    *revision = target.apply(batch, revision)?.revision;
    Ok(count)
}
