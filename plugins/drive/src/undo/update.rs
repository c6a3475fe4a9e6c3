//! A file's name, place, trash, description and properties.

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Result, Value, json};
use gatehouse_undo::compare::{self, Member, Reversal};
use gatehouse_undo::words::quoted;
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::step::{file_id, file_name, on};
use super::{content, made};

const MEMBERS: &[Member] = &[
    ("name", "name"),
    ("description", "description"),
    ("starred", "star"),
    ("trashed", "trash"),
    ("folderColorRgb", "colour"),
];

const PROPERTIES: [Member; 2] = [("properties", "properties"), ("appProperties", "properties")];
const PLACE: Member = ("parents", "folder");

const FIELDS: &str = "name,mimeType,description,starred,trashed,explicitlyTrashed,folderColorRgb,properties,\
    appProperties,parents,md5Checksum,createdTime,modifiedTime";

/// A file with `trashed` for what an update sets. Drive's own also says so of a file whose folder is trashed.
fn settable(file: &Value) -> Value {
    let mut file = if file.is_object() { file.clone() } else { json!({}) };
    if file["explicitlyTrashed"].is_boolean() {
        file["trashed"] = file["explicitlyTrashed"].clone();
    }
    file
}

/// The file before the write, and as the write left it.
fn states(record: &Record) -> (Value, Value) {
    let before = settable(record.before("file"));
    let mut left =
        if record.body.is_object() { compare::patched(&before, &record.body) } else { before.clone() };
    // Drive does not let a name go, and may tidy one.
    let name =
        [record.answer(), &left, &before].iter().find_map(|file| file["name"].as_str()).map(str::to_owned);
    left["name"] = name.into();
    left["parents"] = match record.before("folder")["id"].as_str() {
        Some(folder) => json!([folder]),
        None if record.param("removeParents").is_some_and(|ids| !ids.is_empty()) => {
            record.answer()["parents"].clone()
        }
        None => before["parents"].clone(),
    };
    (before, left)
}

pub fn describe(record: &Record) -> Description {
    let ((before, left), name) = (states(record), file_name(record));
    let all = [MEMBERS, &PROPERTIES, &[PLACE]].concat();
    let told = |member @ (key, _): Member| match key {
        "name" => format!("renamed {name} to {}", quoted(text(&left[key]))),
        "trashed" if left[key] == true => format!("trashed {name}"),
        "trashed" => format!("took {name} out of the trash"),
        "starred" => format!("{} {name}", if left[key] == true { "starred" } else { "unstarred" }),
        "parents" => format!(
            "moved {name} to {}",
            quoted(record.before("folder")["name"].as_str().unwrap_or("My Drive"))
        ),
        "properties" | "appProperties" => format!("set properties of {name}"),
        _ => format!("{name}: {}", compare::changes(&[member], &before, &left).concat()),
    };
    let mut parts: Vec<_> = compare::differing(&all, &before, &left).into_iter().map(told).collect();
    let mut description = Description {
        before: compare::lines(&all, &before),
        after: compare::lines(&all, &left),
        ..Description::default()
    };
    if let Some((_, size)) = &record.upload {
        parts.insert(0, format!("replaced the content of {name}"));
        description.before +=
            &format!("content: {} bytes, MD5 {}\n", text(&before["size"]), text(&before["md5Checksum"]));
        description.after +=
            &format!("content: {size} bytes, MD5 {}\n", text(&record.answer()["md5Checksum"]));
    }
    description.summary = if parts.is_empty() { format!("updated {name}") } else { parts.join(", ") };
    description
}

pub fn restore(job: &Job) -> Result<Outcome> {
    let (record, name, id) = (&job.record, file_name(&job.record), file_id(&job.record));
    let Some(stored) = found(on("drive.files.get", id).param("fields", FIELDS).send_json())? else {
        return Ok(Outcome::left(format!("{name}, deleted since")));
    };
    let ((before, left), now) = (states(record), settable(&stored));
    if before["trashed"] == true && now["trashed"] != true && is_in_use(job, &left, &now) {
        return Ok(Outcome::left(format!("{name}, which has been changed since it came out of the trash")));
    }
    let mut reversal = Reversal::new(&name, &before, &left, &now).each(MEMBERS);
    let has_content = record.upload.is_none() || content::restore(job, &now, &mut reversal.outcome)?;
    // Properties can describe the content, as a sync's do, so they go back only with it.
    if has_content {
        restore_properties(&mut reversal, &name, [&before, &left, &now]);
    }
    let mut update = on("drive.files.update", id).param("fields", FIELDS);
    let is_moved = match way_back(record, &left, &now, &mut reversal.outcome)? {
        Some((added, removed)) => {
            update = update.params("addParents", added).params("removeParents", removed);
            true
        }
        None => false,
    };
    if (is_moved || !reversal.body.is_empty())
        && let Some(answer) = send(job, update.json(&reversal.body.clone().into()))?
    {
        reversal.confirm(MEMBERS, &settable(&answer));
        if answer["trashed"] == true
            && record.before("file")["trashed"] != true
            && reversal.body.contains_key("trashed")
        {
            reversal.outcome.left.push(format!("{name} stays in the trash with its folder"));
        }
    }
    let settable_keys = [MEMBERS, &PROPERTIES, &[("mimeType", ""), ("modifiedTime", "")]].concat();
    let others = record
        .body
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| settable_keys.iter().all(|(known, _)| known != key));
    reversal.outcome.lost.extend(others.map(|(key, _)| format!("{name}: {key}")));
    Ok(reversal.outcome)
}

/// Whether the write took the file out of the trash, and someone has worked on it since. The trash would hide that work.
fn is_in_use(job: &Job, left: &Value, now: &Value) -> bool {
    let is_edited = match now["md5Checksum"].is_string() {
        true => job.record.upload.is_none() && left["md5Checksum"] != now["md5Checksum"],
        false => made::is_newer_than_our_writes(job, now),
    };
    let marks = [("name", ""), ("description", ""), PLACE];
    left["trashed"] != true && (is_edited || !compare::differing(&marks, left, now).is_empty())
}

/// Each property is a part of its own.
fn restore_properties(reversal: &mut Reversal, name: &str, [before, left, now]: [&Value; 3]) {
    for (member, _) in PROPERTIES {
        let (before, left, now) = (&before[member], &left[member], &now[member]);
        for key in
            left.as_object().into_iter().flat_map(|left| left.keys()).filter(|key| before[key] != left[key])
        {
            let part = format!("{name}: property {}", quoted(key));
            if now[key] == left[key] {
                reversal.body.entry(member).or_insert(json!({}))[key] = before[key].clone();
            } else if now[key] != before[key] {
                reversal.outcome.left.push(part);
                continue;
            }
            reversal.outcome.restored.push(part);
        }
    }
}

/// The folders to add and to remove, if the file is to move back.
fn way_back(
    record: &Record,
    left: &Value,
    now: &Value,
    outcome: &mut Outcome,
) -> Result<Option<(Option<String>, Option<String>)>> {
    let (before, part) = (record.before("file"), format!("{}: folder", file_name(record)));
    if compare::same(&before["parents"], &left["parents"]) {
        return Ok(None);
    }
    if compare::same(&before["parents"], &now["parents"]) {
        outcome.restored.push(part);
        return Ok(None);
    }
    let first = |file: &Value| items(&file["parents"]).first().map(|id| text(id).to_owned());
    let is_gone = |folder: String| -> Result<bool> {
        let folder = found(on("drive.files.get", &folder).param("fields", "trashed").send_json())?;
        Ok(folder.is_none_or(|folder| folder["trashed"] == true && before["trashed"] != true))
    };
    if !compare::same(&left["parents"], &now["parents"]) {
        outcome.left.push(part);
    } else if first(before).map(is_gone).transpose()? == Some(true) {
        outcome.left.push(format!("{part}, since the old one has been trashed or deleted"));
    } else if first(before).is_none() {
        outcome.lost.push(format!("{part}, since this account could not see the old one"));
    } else {
        outcome.restored.push(part);
        return Ok(Some((first(before), first(now))));
    }
    Ok(None)
}
