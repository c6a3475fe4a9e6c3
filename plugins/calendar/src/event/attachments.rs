//! Drive files on an event. Attaching one gives nobody access to it.

use gatehouse_sdk::args::drive_id;
use gatehouse_sdk::drive::on_file;
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Reply, Response, Result, Value, fetch_all, json, paging};

use super::guests::address;

/// Google's limit for one event.
const MOST: usize = 25;

/// Google's `EventAttachment` for each id or link.
pub fn look_up(files: &Option<Vec<String>>) -> Result<Vec<Value>> {
    let ids = files.iter().flatten().map(|file| drive_id(file)).filter(|id| !id.is_empty());
    let answers = fetch_all(
        ids.map(|id| on_file("drive.files.get", id).param("fields", "name,mimeType,webViewLink,trashed")),
    );
    let attachment = |(answer, index): (Result<Response>, usize)| {
        let file: Value = answer
            .and_then(|answer| answer.json())
            .map_err(|error| error.context(format!("attachments[{index}]")))?;
        if file["trashed"] == true {
            return Err(Error::usage(format!("attachments[{index}] is in the trash"))
                .with_hint("Restore it with drive_restore_file."));
        }
        Ok(json!({"fileUrl": file["webViewLink"], "title": file["name"], "mimeType": file["mimeType"]}))
    };
    answers.into_iter().zip(0..).map(attachment).collect()
}

/// The attachments of `event` and those of `more` that it lacks.
pub fn added(event: &Value, more: &[Value]) -> Result<Vec<Value>> {
    let mut all = items(&event["attachments"]).to_vec();
    for file in more {
        if all.iter().all(|other| drive_id(text(&other["fileUrl"])) != drive_id(text(&file["fileUrl"]))) {
            all.push(file.clone());
        }
    }
    if all.len() > MOST {
        return Err(Error::usage(format!("an event takes at most {MOST} attachments"))
            .with_hint("Attach a folder that holds them."));
    }
    Ok(all)
}

/// Adds to `reply` which guests of its event cannot open which attachment.
pub fn check_access(mut reply: Reply) -> Reply {
    let event = &reply.json["event"];
    let is_person = |guest: &&Value| guest["self"] != true && guest["resource"] != true;
    let guests: Vec<_> = items(&event["attendees"]).iter().filter(is_person).map(address).collect();
    let files = items(&event["attachments"]).iter().filter(|_| !guests.is_empty());
    let (mut rows, mut warnings) = (Vec::new(), Vec::new());
    for file in files.filter(|file| drive_id(text(&file["fileUrl"])) != text(&file["fileUrl"])) {
        let id = drive_id(text(&file["fileUrl"]));
        let Some(grants) = grants(id) else {
            warnings.push("Drive does not tell who can open an attachment; see attachmentAccess.");
            rows.push(json!({"fileId": id, "title": file["title"], "status": "unknown"}));
            continue;
        };
        let shut_out: Vec<_> =
            guests.iter().filter(|guest| !grants.iter().any(|grant| admits(grant, guest))).collect();
        if !shut_out.is_empty() {
            warnings.push(match grants.iter().any(|grant| grant["type"] == "group") {
                true => "Some guests cannot open an attachment, unless they are in one of its groups; see attachmentAccess.",
                false => "Some guests cannot open an attachment; see attachmentAccess. drive_share_file gives access.",
            });
            rows.push(json!({"fileId": id, "title": file["title"], "cannotOpen": shut_out}));
        }
    }
    if !rows.is_empty() {
        reply.json["attachmentAccess"] = rows.into();
    }
    warnings.sort_unstable();
    warnings.dedup();
    reply.warn(warnings)
}

fn grants(id: &str) -> Option<Vec<Value>> {
    let fields = "nextPageToken,permissions(type,emailAddress,domain)";
    let pages =
        paging::answers(on_file("drive.permissions.list", id).param("pageSize", 100).param("fields", fields));
    let pages: Option<Vec<_>> = pages.map(|page| Some(items(&page.ok()?["permissions"]).to_vec())).collect();
    pages.map(|pages| pages.concat()).filter(|grants| !grants.is_empty())
}

fn admits(grant: &Value, guest: &str) -> bool {
    match text(&grant["type"]) {
        "anyone" => true,
        "domain" => {
            guest.rsplit('@').next().is_some_and(|domain| domain.eq_ignore_ascii_case(text(&grant["domain"])))
        }
        _ => guest.eq_ignore_ascii_case(text(&grant["emailAddress"])),
    }
}
