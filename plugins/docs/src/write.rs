//! `docs_write`, `docs_replace_section`, `docs_create` and `docs_import_file`.

mod filling;
mod losses;
mod merge;
mod plan;

use gatehouse_sdk::{Error, Reply, Request, Result, args, context, drive, files, json};

use self::filling::Filling;
use self::plan::Mode;
use crate::api::{self, Target};
use crate::convert::{self, Format};
use crate::model::string;
use crate::tools::{CreateArgs, FileFormat, ImportFileArgs, ReplaceSectionArgs, WriteArgs};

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
    let mode = match (args::given(&args.before_heading), args::given(&args.after_heading), mode) {
        (None, None, mode) => mode,
        (Some(heading), None, Mode::Append) => Mode::Insert { heading, is_below: false },
        (None, Some(heading), Mode::Append) => Mode::Insert { heading, is_below: true },
        _ => {
            return Err(Error::invalid_arguments(
                "before_heading, after_heading and replace are mutually exclusive",
            ));
        }
    };
    let filling = Filling::new(&args.text, format(args.markdown, args.html)?, args.autolink)?;
    filling.write(
        &Target::new(&args.document_id, &args.tab).at(&args.revision_id).repeatable(!args.replace),
        mode,
    )
}

pub fn replace_section(args: ReplaceSectionArgs) -> Result<Reply> {
    let target = Target::new(&args.document_id, &args.tab).at(&args.revision_id);
    Filling::new(&args.text, Format::Markdown, true)?.write(&target, Mode::Section { heading: &args.heading })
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
    let label = args::given(&args.encoding).unwrap_or("utf-8");
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::usage(format!("unknown encoding {label:?}"))
            .with_hint("Use a label such as windows-1252 or shift_jis.")
    })?;
    let (text, used, is_malformed) = encoding.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(Error::usage(format!("the file is not {} text", used.name()))
            .with_hint("Name its encoding, such as windows-1252 or shift_jis, or save it as UTF-8."));
    }
    let filling = Filling::new(&text, format, args.autolink)?;
    let is_given = |value| args::given(value).is_some();
    match args::given(&args.document_id) {
        Some(_) if is_given(&args.title) || is_given(&args.parent) => {
            Err(Error::invalid_arguments("title and parent are for a new document, and exclude document_id"))
        }
        None if is_given(&args.tab) || is_given(&args.revision_id) || args.backup => {
            Err(Error::invalid_arguments("tab, revision_id and backup need document_id"))
        }
        Some(id) => filling
            .write(&Target::new(id, &args.tab).at(&args.revision_id), Mode::Replace { backup: args.backup }),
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

fn new_document(title: &str, parent: &Option<String>, filling: Option<Filling>) -> Result<Reply> {
    if let Some(filling) = &filling {
        filling.check_for_new_document()?;
        context::begin_steps();
    }
    let request = match args::parent_folder(parent) {
        Some(folder) => drive::create_in(&folder, title, drive::DOC),
        None => Request::google("docs.documents.create")
            .param("fields", "documentId")
            .json(&json!({"title": title})),
    };
    let created = drive::make(request)?;
    let id = created["documentId"].as_str().unwrap_or(string(&created["id"]));
    let mut result =
        json!({"documentId": id, "url": format!("https://docs.google.com/document/d/{id}/edit")});
    let Some(filling) = filling else { return Ok(result.into()) };
    let written = filling.write(&Target::new(id, &None).repeatable(true), Mode::Append).map_err(|error| {
        api::half_done(error, &format!("document {id} was created"))
            .with_hint("Do not create it again. Read it, and write what is missing with docs_write.")
            .with_details(result.clone())
    })?;
    for key in ["written", "headingLinks", "pending_images"] {
        if let Some(value) = written.json.get(key) {
            result[key] = value.clone();
        }
    }
    Ok(Reply { json: result, ..written })
}
