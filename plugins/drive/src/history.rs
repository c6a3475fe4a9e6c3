//! A file's versions, and the record of what was done to it.

use gatehouse_sdk::paging::{Cursor, Page};
use gatehouse_sdk::value::{items, without_nulls};

use gatehouse_sdk::args::drive_id;
use gatehouse_sdk::{Reply, Request, Result, Value, json};

use crate::api;
use crate::paging;
use crate::tools::{ListActivityArgs, ListRevisionsArgs};

pub fn revisions(args: ListRevisionsArgs) -> Result<Reply> {
    let mask = "nextPageToken,revisions(id,modifiedTime,size,keepForever,lastModifyingUser(displayName,emailAddress))";
    let request = api::on_id("drive.revisions.list", &args.file_id).param("fields", mask);
    let row = |revision| Some(api::compact(revision));
    paging::list(request, "revisions", args.max, &args.page_token, row)
}

pub fn activity(args: ListActivityArgs) -> Result<Reply> {
    let scope = if args.descendants { "ancestorName" } else { "itemName" };
    let item = format!("items/{}", drive_id(&args.file_id));
    let request = |token: Option<&str>| {
        Request::google("driveactivity.activity.query")
            .param(
                "fields",
                "nextPageToken,activities(primaryActionDetail,actors,targets,timestamp,timeRange)",
            )
            .json(&without_nulls(json!({scope: item, "pageSize": args.max, "pageToken": token})))
    };
    let page =
        Page::read("activities", Cursor::of(&args.page_token), request, |entry| Some(activity_row(&entry)))?;
    Ok(paging::reply(&page, "activities", json!({})))
}

/// The API tells kinds apart by which one member an object has, and that member is often empty.
fn activity_row(entry: &Value) -> Value {
    let (action, detail) = only_member(&entry["primaryActionDetail"]).unzip();
    let mut row = api::compact(json!({
        "time": entry.get("timestamp").unwrap_or(&entry["timeRange"]["endTime"]),
        "action": action,
        "actors": items(&entry["actors"]).iter().filter_map(actor).collect::<Value>(),
        "targets": items(&entry["targets"]).iter().filter_map(target).collect::<Value>(),
    }));
    if let Some(detail) = detail.filter(|detail| only_member(detail).is_some()) {
        row["detail"] = detail.clone();
    }
    row
}

fn only_member(object: &Value) -> Option<(&str, &Value)> {
    object.as_object()?.iter().next().map(|(key, member)| (key.as_str(), member))
}

fn actor(actor: &Value) -> Option<&str> {
    let known = &actor["user"]["knownUser"];
    if known["isCurrentUser"] == true {
        return Some("me");
    }
    known["personName"].as_str().or_else(|| Some(only_member(actor.get("user").unwrap_or(actor))?.0))
}

fn target(target: &Value) -> Option<Value> {
    let places = [&target["driveItem"], &target["fileComment"]["parent"], &target["drive"]];
    let item = places.into_iter().find(|item| item.is_object())?;
    Some(json!({"id": item["name"].as_str()?.rsplit('/').next(), "title": item["title"]}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_activity_keeps_the_kinds_that_empty_members_stand_for() {
        let entry = json!({
            "primaryActionDetail": {"create": {"upload": {}}},
            "actors": [{"user": {"knownUser": {"personName": "people/1"}}}, {"user": {"deletedUser": {}}}, {"system": {}}],
            "targets": [{"fileComment": {"parent": {"name": "items/a", "title": "A"}}}],
            "timeRange": {"startTime": "early", "endTime": "late"},
        });
        let expected = json!({
            "time": "late", "action": "create", "actors": ["people/1", "deletedUser", "system"],
            "targets": [{"id": "a", "title": "A"}], "detail": {"upload": {}},
        });
        assert_eq!(activity_row(&entry), expected);
    }
}
