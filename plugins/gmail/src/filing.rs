//! `gmail_save_attachment`: copying one attachment, or those of many messages, into Drive.

use gatehouse_sdk::value::take_items;
use gatehouse_sdk::{
    Class, Error, Reply, Request, Result, Value, args, context, drive, json, output, paging,
};
use md5::{Digest, Md5};

use crate::api;
use crate::attachments::File;
use crate::link;
use crate::message::{Message, Part};
use crate::tools::SaveAttachmentArgs;

const FIELDS: &str = "id,name,mimeType,size,parents,webViewLink,md5Checksum";

/// The `appProperties` key for the MD5 of the attachment. It outlasts a conversion and a new name.
const SOURCE: &str = "gatehouse1SourceMd5";

/// Milliseconds in which to save one more message's files and report.
const TIME_NEEDED: u64 = 10_000;

const DUPLICATE: &str = "The folder already had the same file (duplicateOf), so it is now there twice. skip_existing avoids that.";

pub fn run(args: SaveAttachmentArgs) -> Result<Reply> {
    let many = args.message_ids.as_deref().unwrap_or_default();
    let mut target = Target {
        parent: args::parent_folder(&args.parent),
        converts: args.convert == Some(true),
        skips: args.skip_existing.unwrap_or(args::given(&args.attachment_id).is_none()),
        needs_name: args::given(&args.filename).is_some(),
        saved: Vec::new(),
    };
    let ids = match (args::given(&args.message_id), args::given(&args.attachment_id), many) {
        (Some(message), Some(attachment), []) => {
            let result = target.save(&File::fetch(message, attachment)?.renamed(&args.filename))?;
            let warning = result.get("duplicateOf").map(|_| DUPLICATE);
            return Ok(Reply::new(result).warn(warning));
        }
        _ if target.needs_name => {
            return Err(Error::usage("filename needs one message_id and attachment_id"));
        }
        (Some(message), None, []) => vec![link::id(message)?],
        (None, None, [_, ..]) => many.iter().map(|id| link::id(id)).collect::<Result<_>>()?,
        _ => {
            return Err(Error::invalid_arguments(
                "give message_ids, or message_id with or without attachment_id",
            ));
        }
    };
    save_all(&ids, args::given(&args.extension), &mut target)
}

fn save_all(ids: &[String], extension: Option<&str>, target: &mut Target) -> Result<Reply> {
    let suffix = extension.map(|extension| format!(".{}", extension.trim_start_matches('.').to_lowercase()));
    let is_wanted = |part: &&Part| match &suffix {
        Some(suffix) => part.name().to_lowercase().ends_with(suffix),
        None => !part.is_shown_in_place(),
    };
    context::begin_steps();
    let mut answers = api::Answers::to(ids.iter().map(|id| api::get_message(id, "full")));
    let (mut files, mut failed, mut empty, mut done) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let mut first_error = None;
    let mut is_blocked = false;
    for id in ids {
        if is_blocked || (done > 0 && context::time_left() < TIME_NEEDED) {
            break;
        }
        done += 1;
        let mut fail = |name: Option<&str>, error: Error| {
            is_blocked |= matches!(error.class(), Class::AuthRequired | Class::RateLimited);
            failed.push(api::without_empty(json!({"messageId": id, "name": name, "error": error.to_json()})));
            first_error.get_or_insert(error);
        };
        let message: Message = match answers.take() {
            Ok(message) => message,
            Err(error) => {
                fail(None, error);
                continue;
            }
        };
        let parts: Vec<_> = message.attachments().into_iter().filter(is_wanted).collect();
        empty.extend(parts.is_empty().then_some(id));
        for part in parts {
            match message
                .contents(&[part])
                .and_then(|mut bytes| target.save(&File::of_part(part, bytes.remove(0))))
            {
                Ok(saved) => files.push(row(id, &saved)),
                Err(error) => fail(Some(part.name()), error),
            }
        }
    }
    if let Some(error) = first_error.filter(|_| files.is_empty()) {
        return Err(error.with_details(json!({"failed": failed})));
    }
    let skipped = files.iter().filter(|file| file["skipped"] == true).count();
    let result = output::largest(files.len(), |count| {
        let mut result = api::without_empty(
            json!({"failed": failed, "withoutAttachments": empty, "remainingIds": ids[done..]}),
        );
        (result["saved"], result["skipped"], result["files"]) =
            ((files.len() - skipped).into(), skipped.into(), files[..count].into());
        result
    });
    let warnings = [
        (!failed.is_empty(), "Some files were not saved; see failed."),
        (done < ids.len(), "Stopped early. Call again with remainingIds."),
        (files.iter().any(|file| file.get("duplicateOf").is_some()), DUPLICATE),
        (
            result["files"].as_array().is_some_and(|shown| shown.len() < files.len()),
            "The list was cut to fit. The counts are whole.",
        ),
    ];
    Ok(Reply::new(result)
        .warn(warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning))))
}

fn row(message_id: &str, saved: &Value) -> Value {
    let file = &saved["file"];
    api::without_empty(json!({
        "messageId": message_id,
        "id": file["id"],
        "name": file["name"],
        "webViewLink": file["webViewLink"],
        "skipped": saved["skipped"],
        "duplicateOf": saved["duplicateOf"],
    }))
}

struct Target {
    parent: Option<String>,
    converts: bool,
    skips: bool,
    /// Whether the caller chose the name, so that the same content under another is not the file they want.
    needs_name: bool,
    /// What this call has saved, with the MD5. Drive's search may not show it yet.
    saved: Vec<(String, Value)>,
}

impl Target {
    fn save(&mut self, file: &File) -> Result<Value> {
        let google_type = self.converts.then(|| drive::converted_type(&file.mime_type)).transpose()?;
        let md5: String = Md5::digest(&file.bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let twin = match self.twin(&file.name, &md5, google_type) {
            Ok(Some(twin)) if self.skips => return Ok(json!({"file": twin, "skipped": true})),
            Err(error) if self.skips => {
                return Err(error.context("the folder could not be searched for this file"));
            }
            // It would only have given a warning.
            twin => twin.unwrap_or_default(),
        };
        if self.converts {
            gatehouse_text::table::check(&file.mime_type, &file.bytes)?;
        }
        let metadata = api::without_empty(json!({
            "name": file.name,
            "parents": Vec::from_iter(&self.parent),
            "mimeType": google_type,
            "appProperties": {SOURCE: md5},
        }));
        let request = Request::google("drive.files.create")
            .param("supportsAllDrives", true)
            .param("fields", format!("{FIELDS},trashed"));
        let created = api::stored(drive::make(request.json(&metadata).media(&file.mime_type, &file.bytes))?)?;
        self.saved.push((md5, created.clone()));
        Ok(api::without_empty(json!({"file": created, "duplicateOf": twin.map(|twin| twin["id"].clone())})))
    }

    /// The file in the folder that has this content. Two invoices can share a name, so that alone proves nothing.
    fn twin(&self, name: &str, md5: &str, google_type: Option<&str>) -> Result<Option<Value>> {
        if let Some((_, file)) = self.saved.iter().find(|(other, _)| other == md5) {
            return Ok(Some(file.clone()));
        }
        let query = format!(
            "{} in parents and trashed = false and (name = {} or appProperties has {{ key = '{SOURCE}' and value = '{md5}' }})",
            drive::query_literal(self.parent.as_deref().unwrap_or("root")),
            drive::query_literal(name),
        );
        let request = Request::google("drive.files.list")
            .param("q", query)
            .param("corpora", "allDrives")
            .param("includeItemsFromAllDrives", true)
            .param("supportsAllDrives", true)
            .param("pageSize", 1000)
            .param("fields", format!("nextPageToken,files({FIELDS},appProperties)"));
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let is_twin = |file: &Value| {
            let has_content = match google_type {
                Some(converted) => file["mimeType"] == converted && file["appProperties"][SOURCE] == md5,
                None => file["md5Checksum"] == md5,
            };
            has_content
                && (!self.needs_name
                    || file["name"] == name
                    || (google_type.is_some() && file["name"] == stem))
        };
        for page in paging::answers(request) {
            if let Some(mut twin) = take_items(&mut page?, "files").into_iter().find(is_twin) {
                twin["appProperties"] = Value::Null;
                return Ok(Some(api::without_empty(twin)));
            }
        }
        Ok(None)
    }
}
