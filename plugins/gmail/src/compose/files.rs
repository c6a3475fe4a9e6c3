//! Loading the files that go with a message.

use gatehouse_sdk::drive::{self, Export};
use gatehouse_sdk::{Error, Request, Result, Value, args, files};
use mail_parser::MessageParser;

use super::mime::{self, Outgoing};
use crate::attachments::File;
use crate::message::{Message, Part};
use crate::tools::Attachment;
use crate::{api, link};

/// Gmail's limit on a message's files, before encoding.
const MAX_TOTAL_BYTES: u32 = 25 << 20;

/// Refuses entries that make no sense, before anything is fetched.
pub fn checked(entries: Vec<Attachment>) -> Result<Vec<Attachment>> {
    for (index, entry) in entries.iter().enumerate() {
        let has = |value| args::given(value).is_some();
        let sources =
            [entry.path.is_some(), has(&entry.data_base64), has(&entry.file_id), has(&entry.message_id)];
        let problem = if sources.iter().filter(|given| **given).count() != 1 {
            "needs exactly one of path, data_base64, file_id and message_id"
        } else if has(&entry.data_base64) && !has(&entry.filename) {
            "needs a filename with data_base64"
        } else if has(&entry.attachment_id) && !has(&entry.message_id) {
            "needs a message_id with attachment_id"
        } else if args::given(&entry.mime_type).is_some_and(|given| split_type(given).is_none()) {
            "needs a mime_type such as application/pdf"
        } else {
            continue;
        };
        return Err(Error::invalid_arguments(format!("attachments[{index}] {problem}")));
    }
    Ok(entries)
}

/// Loads `entries` one at a time, so that nothing more is fetched once the limit is passed.
pub fn add(files: &mut Vec<File>, entries: Vec<Attachment>) -> Result<()> {
    for (index, entry) in entries.into_iter().enumerate() {
        let used = files.iter().map(|file| file.bytes.len() as u64).sum();
        let file = load(&entry, used).map_err(|error| error.context(format!("attachments[{index}]")))?;
        check_total(used + file.bytes.len() as u64)?;
        files.push(file);
    }
    Ok(())
}

/// Some of a message's attachments.
pub fn carried_over(message: &Message, parts: &[&Part]) -> Result<Vec<File>> {
    check_total(parts.iter().map(|part| part.body.size).sum())?;
    let file = |(part, bytes): (&&Part, Vec<u8>)| File {
        content_id: content_id(part),
        ..File::of_part(part, bytes)
    };
    Ok(parts.iter().zip(message.contents(parts)?).map(file).collect())
}

/// All that is attached to a draft. An enclosed message that Gmail gives only as parts is cut from the raw draft.
pub fn of_draft(draft: &Message) -> Result<Vec<File>> {
    let own = draft.own_parts();
    let attached: Vec<&Part> = own.iter().copied().filter(|part| part.is_attachment()).collect();
    let mut files = carried_over(draft, &attached)?;
    if own.iter().any(|part| part.is_enclosed()) {
        let parts: Vec<_> = own.iter().filter(|part| part.is("message/rfc822")).collect();
        let contents = gatehouse_mail::enclosed_messages(&whole_message(&draft.id)?.bytes);
        if contents.len() != parts.len() {
            return Err(Error::failed(
                "a message that is enclosed in the draft cannot be read, so it cannot be kept",
            )
            .with_hint("Edit the draft in Gmail, or pass clear_attachments."));
        }
        let enclosed = parts.into_iter().zip(contents).filter(|(part, _)| part.is_enclosed());
        files.extend(enclosed.map(|(part, bytes)| File::of_part(part, bytes)));
    }
    Ok(files)
}

/// Adds the pictures of `quoted` that the mail's HTML shows and that it does not have yet.
pub fn add_pictures(mail: &mut Outgoing, quoted: &Message) -> Result<()> {
    let shown = mail.shown_ids();
    let is_lacking = |id: String| {
        shown.contains(&id) && mail.files.iter().all(|file| file.content_id.as_ref() != Some(&id))
    };
    let mut parts = quoted.attachments();
    parts.retain(|part| content_id(part).is_some_and(is_lacking));
    mail.files.extend(carried_over(quoted, &parts)?);
    Ok(())
}

fn content_id(part: &Part) -> Option<String> {
    let id = part.header("Content-ID").trim().trim_matches(['<', '>']);
    (!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_graphic())).then(|| id.to_owned())
}

/// A whole message as a file named for its subject.
pub fn whole_message(id: &str) -> Result<File> {
    let resource: Value = api::get_message(id, "raw").send_json()?;
    let raw = resource["raw"].as_str().ok_or_else(|| Error::upstream("Gmail sent no raw message"))?;
    let bytes = api::decode(raw)?;
    let headers = MessageParser::default().parse_headers(&bytes);
    let subject = headers.as_ref().and_then(|headers| headers.subject()).unwrap_or("message");
    let name = format!("{}.eml", subject.chars().take(100).collect::<String>().replace(['/', '\\'], "-"));
    Ok(File::named(&name, bytes))
}

fn load(entry: &Attachment, used: u64) -> Result<File> {
    let file = if let Some(source) = &entry.path {
        check_total(used + source.size())?;
        File::named(&source.name(), files::read(source, MAX_TOTAL_BYTES)?)
    } else if let Some(data) = args::given(&entry.data_base64) {
        File::named(args::given(&entry.filename).unwrap_or_default(), args::base64("data_base64", data)?)
    } else if let Some(id) = args::given(&entry.file_id) {
        from_drive(args::drive_id(id), args::given(&entry.format).unwrap_or("pdf"), used)?
    } else {
        let message_id = args::given(&entry.message_id).unwrap_or_default();
        match args::given(&entry.attachment_id) {
            Some(id) => File::fetch(message_id, id)?,
            None => whole_message(&link::id(message_id)?)?,
        }
    };
    let mut file = file.renamed(&entry.filename);
    if let Some((mime_type, charset)) = args::given(&entry.mime_type).and_then(split_type) {
        (file.mime_type, file.charset) = (mime_type.to_owned(), charset.map(str::to_owned).or(file.charset));
    }
    // A text part without a charset is ASCII to its reader.
    if file.charset.is_none() && file.mime_type.starts_with("text/") && str::from_utf8(&file.bytes).is_ok() {
        file.charset = Some("utf-8".to_owned());
    }
    Ok(file)
}

/// `text/csv; charset=utf-8` as its type and charset, if it is well formed.
fn split_type(given: &str) -> Option<(&str, Option<&str>)> {
    let (mime_type, charset) = match given.split_once(';') {
        Some((mime_type, rest)) => {
            (mime_type.trim(), Some(rest.trim().strip_prefix("charset=")?.trim_matches('"')))
        }
        None => (given, None),
    };
    (mime::is_file_type(mime_type) && charset.is_none_or(mime::is_token)).then_some((mime_type, charset))
}

fn from_drive(id: &str, format: &str, used: u64) -> Result<File> {
    let get = |id: &str| drive::on_file("drive.files.get", id);
    let describe =
        |id: &str| get(id).param("fields", "id,name,mimeType,size,shortcutDetails").send_json::<Value>();
    let mut file = describe(id)?;
    if let Some(target) = file["shortcutDetails"]["targetId"].as_str() {
        file = describe(target)?;
    }
    let [id, name, mime_type, size] =
        ["id", "name", "mimeType", "size"].map(|key| file[key].as_str().unwrap_or_default());
    if mime_type == drive::FOLDER {
        return Err(
            Error::usage("a folder cannot be attached").with_hint("Attach its files, or send its link.")
        );
    }
    let (name, mime_type, request) = if drive::is_google_type(mime_type) {
        let export = Export::parse(format)?;
        let request =
            Request::google("drive.files.export").param("fileId", id).param("mimeType", &export.mime_type);
        (export.file_name(name), export.mime_type, request)
    } else {
        check_total(used + size.parse::<u64>().unwrap_or_default())?;
        (name.to_owned(), mime_type.to_owned(), get(id).param("alt", "media"))
    };
    Ok(File { name, mime_type, bytes: request.send()?.bytes(), ..File::default() })
}

fn check_total(bytes: u64) -> Result<()> {
    if bytes > u64::from(MAX_TOTAL_BYTES) {
        return Err(Error::usage(format!("the attachments have {bytes} bytes, and Gmail's limit is 25 MB"))
            .with_hint("Put large files in Drive and send a link."));
    }
    Ok(())
}
