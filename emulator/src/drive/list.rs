//! `files.list` and `drives.list`.

use std::cmp::Ordering;

use jiff::Timestamp;
use serde_json::json;

use super::grant::Role;
use super::query::{Query, Term};
use super::store::{Content, Drive, File, ROOT_ID};
use super::{content, resource};
use crate::call::{Call, Reply};
use crate::error::Error;
use crate::stamps::rfc3339;

pub(super) fn files(drive: &Drive, call: &Call) -> Result<Reply, Error> {
    let query = parse(call, |term| file_matches(drive, drive.file("root").ok()?, term))?;
    let corpora = corpora(drive, call)?;
    let spaces: Vec<_> = call.required("spaces").split(',').map(str::trim).collect();
    if spaces.contains(&"appDataFolder") && !call.scopes.iter().any(|scope| scope.ends_with("/drive.appdata"))
    {
        let message = "The granted scopes do not give access to all of the requested spaces.";
        return Err(Error::new(403, "insufficientScopes", message).at("spaces"));
    }
    let in_corpora = |file: &File| match corpora {
        "allDrives" => true,
        _ => drive.drive_id(file) == call.given("driveId"),
    };
    let mut found: Vec<&File> = (drive.files.iter().rev())
        .filter(|file| spaces.contains(&"drive") && !file.is_shared_drive && in_corpora(file))
        .filter(|file| query.matches(&|term| file_matches(drive, file, term) == Some(true)))
        .filter(|file| drive.may(file, Role::Reader))
        .filter(|file| {
            !file.parent.iter().flat_map(|id| drive.file(id)).any(|above| drive.lacks_key(call, above))
        })
        .collect();
    if let Some(order) = call.given("orderBy") {
        if drive.refuses_sorted_full_text && query.searches_text() {
            let message = "Sorting is not supported for queries with fullText terms. \
                           Results are always in descending relevance order.";
            return Err(Error::new(403, "forbidden", message).at("orderBy"));
        }
        sort(&mut found, order).ok_or_else(|| invalid("orderBy"))?;
    }
    let mut list = call.page(found, 100, 1000)?.into_json("files", |file| resource::file(drive, file));
    list["kind"] = json!("drive#fileList");
    list["incompleteSearch"] = json!(drive.incomplete_search && corpora == "allDrives");
    Ok(Reply::Masked(list, "kind,nextPageToken,incompleteSearch,files(kind,id,name,mimeType,driveId)"))
}

pub(super) fn drives(drive: &Drive, call: &Call) -> Result<Reply, Error> {
    let matches = |top: &File, term: &Term| match term {
        Term::Flag(field, wanted) if field == "hidden" => Some(!wanted),
        Term::Text(field, ..) if field == "name" || field == "createdTime" => file_matches(drive, top, term),
        _ => None,
    };
    let query = parse(call, |term| matches(drive.file("root").ok()?, term))?;
    let found = drive.files.iter().filter(|top| {
        top.is_shared_drive
            && drive.may(top, Role::Reader)
            && query.holds(&|term| matches(top, term)) == Some(true)
    });
    let mut list = call.page(found, 10, 100)?.into_json("drives", |top| {
        let created = rfc3339(top.created);
        json!({"kind": "drive#drive", "id": top.id, "name": top.name, "createdTime": created, "hidden": false})
    });
    list["kind"] = json!("drive#driveList");
    Ok(Reply::Masked(list, "kind,nextPageToken,drives(kind,id,name)"))
}

/// `trial` checks the terms, so that a bad one is refused in an empty Drive too.
fn parse(call: &Call, trial: impl Fn(&Term) -> Option<bool>) -> Result<Query, Error> {
    let query = Query::parse(call.given("q").unwrap_or_default());
    query.filter(|query| query.holds(&trial).is_some()).ok_or_else(|| invalid("q"))
}

fn invalid(parameter: &str) -> Error {
    Error::invalid("Invalid Value").at(parameter)
}

fn corpora<'a>(drive: &Drive, call: &'a Call) -> Result<&'a str, Error> {
    let corpora = call.given("corpora").unwrap_or("user");
    if !["user", "domain", "drive", "allDrives"].contains(&corpora) {
        return Err(invalid("corpora"));
    }
    if (corpora == "drive") != call.given("driveId").is_some() {
        let message = "The driveId parameter must be specified if and only if corpora is set to drive.";
        return Err(Error::new(403, "teamDriveIdRequiresTeamDriveCorpora", message));
    }
    if matches!(corpora, "drive" | "allDrives") && !call.flag("includeItemsFromAllDrives") {
        let message = "The includeItemsFromAllDrives parameter must be set to true for these corpora.";
        return Err(Error::new(403, "includeTeamDriveItemsRequired", message));
    }
    if call.flag("includeItemsFromAllDrives") && !call.flag("supportsAllDrives") {
        let message = "The supportsAllDrives parameter was not set to true.";
        return Err(Error::new(403, "supportsTeamDrivesRequired", message));
    }
    call.given("driveId").map_or(Ok(()), |id| shared_drive(drive, id))?;
    Ok(corpora)
}

pub(super) fn shared_drive(drive: &Drive, id: &str) -> Result<(), Error> {
    match drive.file(id) {
        Ok(top) if top.is_shared_drive => Ok(()),
        _ => Err(Error::not_found(format!("Shared drive not found: {id}")).at("driveId")),
    }
}

/// `None` for a term that Drive does not have.
fn file_matches(drive: &Drive, file: &File, term: &Term) -> Option<bool> {
    Some(match term {
        Term::Flag(field, wanted) => {
            let flag = match field.as_str() {
                "trashed" => drive.in_trash(file),
                "starred" => file.starred,
                "sharedWithMe" => file.grants.iter().any(|grant| grant.grantee == drive.owner),
                _ => return None,
            };
            flag == *wanted
        }
        Term::In(collection, value) => {
            let person = if value == "me" { &drive.owner } else { value };
            match collection.as_str() {
                "parents" => file.parent.as_deref() == Some(if value == "root" { ROOT_ID } else { value }),
                "owners" => drive.role_of(person, file) == Some(Role::Owner),
                "writers" => drive.role_of(person, file) >= Some(Role::Writer),
                "readers" => drive.role_of(person, file).is_some(),
                _ => return None,
            }
        }
        Term::InFolders(ids) => file.parent.as_ref().is_some_and(|parent| ids.contains(parent)),
        Term::Has(field, key, value) => match field.as_str() {
            "properties" => file.properties.get(key) == Some(value),
            "appProperties" => file.app_properties.get(key) == Some(value),
            _ => return None,
        },
        Term::Text(field, operator, value) => text_matches(drive, file, field, operator, value)?,
    })
}

fn text_matches(drive: &Drive, file: &File, field: &str, operator: &str, value: &str) -> Option<bool> {
    let equality = |equal: bool| matches!(operator, "=" | "!=").then_some(equal == (operator == "="));
    match (field, operator) {
        // A name matches by the start of a word: "Hello" finds HelloWorld, and "World" does not.
        ("name", "contains") => Some(words(&file.name).contains(words(value).trim_end())),
        ("name", _) => equality(file.name.to_lowercase() == value.to_lowercase()),
        ("fullText", "contains") => {
            let text = words(&format!("{} {} {}", file.name, file.description, content::indexed_text(file)));
            // Double quotes make a phrase; other words may come in any order.
            let wanted = value.split('"').enumerate().flat_map(|(index, part)| match index % 2 {
                0 => words(part).split_whitespace().map(words).collect(),
                _ => vec![words(part)],
            });
            Some(wanted.into_iter().all(|wanted| text.contains(&wanted)))
        }
        ("mimeType", "contains") => Some(file.mime_type.contains(value)),
        ("mimeType", _) => equality(file.mime_type == value),
        ("visibility", _) => equality(visibility(drive, file) == value),
        ("shortcutDetails.targetId", _) => {
            equality(matches!(&file.content, Content::Shortcut(id) if id == value))
        }
        ("createdTime", _) => compare(file.created, operator, value),
        ("modifiedTime" | "viewedByMeTime", _) => compare(file.modified, operator, value),
        _ => None,
    }
}

/// The words of `text` in lower case, with a space on both sides of each.
fn words(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |text, word| text + word + " ")
}

fn visibility(drive: &Drive, file: &File) -> String {
    let grants = drive.grants(file);
    let widest =
        ["anyone", "domain"].iter().find_map(|kind| grants.iter().find(|(grant, _)| grant.kind == *kind));
    match widest {
        Some((grant, _)) => {
            format!("{}{}", grant.kind, if grant.discoverable { "CanFind" } else { "WithLink" })
        }
        None => "limited".to_owned(),
    }
}

/// A time without an offset is in UTC.
fn compare(time: Timestamp, operator: &str, value: &str) -> Option<bool> {
    let civil = || jiff::tz::Offset::UTC.to_timestamp(value.parse().ok()?).ok();
    let order = time.cmp(&value.parse().ok().or_else(civil)?);
    match operator {
        "<" => Some(order.is_lt()),
        "<=" => Some(order.is_le()),
        "=" => Some(order.is_eq()),
        "!=" => Some(order.is_ne()),
        ">=" => Some(order.is_ge()),
        ">" => Some(order.is_gt()),
        _ => None,
    }
}

fn sort(files: &mut [&File], order: &str) -> Option<()> {
    // The sort is stable, so the first key goes last.
    for key in order.rsplit(',').map(str::trim) {
        let (key, descending) = match key.split_once(' ') {
            Some((key, "desc")) => (key, true),
            Some((key, "asc")) => (key, false),
            _ => (key, false),
        };
        let ascending: fn(&File, &File) -> Ordering = match key {
            "name" | "name_natural" => |a, b| a.name.to_lowercase().cmp(&b.name.to_lowercase()),
            "createdTime" | "sharedWithMeTime" => |a, b| a.created.cmp(&b.created),
            "modifiedTime" | "modifiedByMeTime" | "viewedByMeTime" | "recency" => {
                |a, b| a.modified.cmp(&b.modified)
            }
            "folder" => |a, b| b.is_folder().cmp(&a.is_folder()),
            "starred" => |a, b| b.starred.cmp(&a.starred),
            "quotaBytesUsed" => |a, b| a.size().cmp(&b.size()),
            _ => return None,
        };
        files.sort_by(|a, b| if descending { ascending(b, a) } else { ascending(a, b) });
    }
    Some(())
}
