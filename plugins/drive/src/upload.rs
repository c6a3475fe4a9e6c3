//! Creating a file with content, and replacing its content.

use std::borrow::Cow;
use std::collections::BTreeMap;

use gatehouse_sdk::args::{self, given, parent_folder};
use gatehouse_sdk::drive::{FOLDER, converted_type, is_google_type, query_literal};
use gatehouse_sdk::files::Source;
use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Request, Result, Value, json};

use crate::api::{self, File, WRITTEN_FIELDS};
use crate::tools::{CreateFileArgs, UpdateContentArgs};
use crate::{paging, query};

pub const UNKNOWN_TYPE: &str = "application/octet-stream";

/// The `appProperties` key that tells which file a converted upload was made from. The number is its version.
const SOURCE: &str = "gatehouse1SourceNameMd5";

enum Body<'a> {
    Inline(Cow<'a, [u8]>),
    Local(&'a Source),
}

impl<'a> Body<'a> {
    fn from_one_of(
        text: &'a Option<String>,
        base64: &Option<String>,
        path: &'a Option<Source>,
    ) -> Result<Self> {
        match (given(text), given(base64), path) {
            (None, Some(base64), None) => Ok(Self::Inline(args::base64("data_base64", base64)?.into())),
            (None, None, Some(file)) => Ok(Self::Local(file)),
            (_, None, None) if text.is_some() || base64.is_some() => {
                Ok(Self::Inline(text.as_deref().unwrap_or_default().as_bytes().into()))
            }
            _ => Err(Error::usage("give exactly one of content, data_base64 and path")),
        }
    }

    fn attach(&'a self, request: Request<'a>, mime_type: &str) -> Request<'a> {
        match self {
            Self::Inline(bytes) => request.media(mime_type, bytes),
            Self::Local(file) => request.media_file(mime_type, file),
        }
    }
}

pub fn create(args: CreateFileArgs) -> Result<Value> {
    let body = Body::from_one_of(&args.content, &args.data_base64, &args.path)?;
    let local_name = args.path.as_ref().map(Source::name);
    let name = given(&args.name).or(local_name.as_deref());
    let name = name.ok_or_else(|| Error::usage("name is required with content or data_base64"))?;
    let mime_type = stated_type(&args.mime_type)?
        .or_else(|| type_of(local_name.as_deref()?))
        .or_else(|| type_of(name))
        .unwrap_or(if args.content.is_some() && args.path.is_none() && given(&args.data_base64).is_none() {
            "text/plain"
        } else {
            UNKNOWN_TYPE
        });
    let google_type = args.convert.then(|| converted_type(mime_type)).transpose()?;
    let parent = parent_folder(&args.parent);
    if args.skip_existing
        && let Some(file) = existing(name, google_type, parent.as_deref().unwrap_or("root"))?
    {
        return Ok(json!({"file": file, "skipped": true}));
    }
    match &body {
        _ if !args.convert => {}
        Body::Inline(bytes) => gatehouse_text::table::check(mime_type, bytes)?,
        Body::Local(file) => gatehouse_text::table::check_file(mime_type, file)?,
    }
    let metadata = json!({
        "name": name,
        "mimeType": google_type,
        "description": given(&args.description),
        "appProperties": google_type.map(|_| source_mark(name)),
    });
    api::new_file_result(body.attach(api::create(metadata, parent.as_deref()), mime_type))
}

pub fn update(args: UpdateContentArgs) -> Result<Value> {
    let body = Body::from_one_of(&args.content, &args.data_base64, &args.path)?;
    if given(&args.content).or(given(&args.data_base64)).is_none() && args.path.is_none() {
        return Err(Error::usage("the content is blank, and would erase the file").with_hint(
            "Nothing was changed. To empty it on purpose, pass the path of an empty local file.",
        ));
    }
    let new_type = stated_type(&args.mime_type)?.or_else(|| type_of(&args.path.as_ref()?.name()));
    let file = File::get(&args.file_id)?;
    if file.is_google_type() {
        let next_step = match &file.shortcut_details {
            Some(shortcut) => {
                format!("To change the shortcut's target, pass its id, {}.", shortcut.target_id)
            }
            None => "Edit a Doc with docs_write and a Sheet with sheets_update_range.".to_owned(),
        };
        return Err(
            Error::usage("a folder, shortcut or Google file has no bytes to replace").with_hint(next_step)
        );
    }
    file.check_is_live("the file")?;
    let request = api::on_file("drive.files.update", &file.id)
        .params("keepRevisionForever", args.keep_revision.then_some(true))
        .param("fields", format!("{WRITTEN_FIELDS},headRevisionId"))
        .json(&without_nulls(json!({"mimeType": new_type})));
    api::written_result(body.attach(request, new_type.unwrap_or(&file.mime_type)))
}

/// The MIME type that a name's extension stands for.
pub fn type_of(name: &str) -> Option<&'static str> {
    mime_guess::from_path(name).first_raw()
}

/// A name less its extension, which Drive may drop when it converts a file.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// With its dot, or empty.
pub fn extension(name: &str) -> &str {
    &name[stem(name).len()..]
}

/// The `appProperties` of a file converted from `name`. Without its extension, Drive's name could be another
/// file's, and a whole name would not fit in a property.
pub fn source_mark(name: &str) -> Value {
    json!({SOURCE: api::md5(name.as_bytes())})
}

/// Whether a converted file was made from `name`, if its `appProperties` tell.
pub fn is_made_from(properties: &BTreeMap<String, String>, name: &str) -> Option<bool> {
    properties.get(SOURCE).map(|mark| *mark == api::md5(name.as_bytes()))
}

fn stated_type(argument: &Option<String>) -> Result<Option<&str>> {
    match given(argument) {
        Some(stated) if is_google_type(stated) || !stated.contains('/') => {
            Err(Error::usage("mime_type must be the type of the content, such as text/csv")
                .with_hint("To make a Google Doc, Sheet or Slides deck, create a file with convert."))
        }
        stated => Ok(stated),
    }
}

/// The file that an earlier upload of `name` would have left in `parent`.
fn existing(name: &str, google_type: Option<&str>, parent: &str) -> Result<Option<Value>> {
    let other_name = if google_type.is_some() { stem(name) } else { name };
    let query = format!(
        "{} and (name = {} or name = {}) and mimeType {} '{}' and {}",
        query::in_folder(parent),
        query_literal(name),
        query_literal(other_name),
        if google_type.is_some() { "=" } else { "!=" },
        google_type.unwrap_or(FOLDER),
        query::NOT_TRASHED,
    );
    let mask = format!("nextPageToken,incompleteSearch,files({WRITTEN_FIELDS},appProperties)");
    let found: Vec<Value> = paging::all(api::list(&query, None).param("fields", mask), "files", 1000)?;
    for mut file in found {
        let properties = file.as_object_mut().and_then(|file| file.shift_remove("appProperties"));
        let properties = serde_json::from_value(properties.unwrap_or_default()).unwrap_or_default();
        // Drive compares names without regard to case.
        let has_name = file["name"] == name || file["name"] == other_name;
        if has_name && (google_type.is_none() || is_made_from(&properties, name) != Some(false)) {
            return Ok(Some(file));
        }
    }
    Ok(None)
}
