//! Drive Activity under a fence. A folder's history also tells of what has left it, and of where that went.

use serde_json::Value;

use crate::fence::entry::Area;
use crate::fence::links::DriveItem;
use crate::fence::listing::Listing;
use crate::fence::rule::{Fencing, Rule, nothing};
use crate::fence::survey::{Refusal, Survey};
use crate::json::{body, each_scalar, items, text};
use crate::request::GoogleRequest;

pub const FENCE: Fencing = Fencing {
    area: Area::Drive,
    lookup: None,
    rules: &[(Rule::Lists, &["activity.query"])],
    bars: |_, _| None,
    look_ahead: |_, _| nothing(),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |_, request| Box::pin(async { Ok(listing(request)) }),
    needed_fields: |_| "",
    filter: |_, _, _| nothing(),
    made: |_, _| Vec::new(),
};

/// The id in `items/ID` or `drives/ID`.
fn id_in(name: &str) -> Option<&str> {
    name.split_once('/')
        .filter(|(kind, _)| matches!(*kind, "items" | "drives" | "teamDrives"))
        .map(|(_, id)| id)
}

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    for name in ["itemName", "ancestorName"].map(|key| text(&body(request)[key])) {
        if !name.is_empty() && name != "items/root" {
            survey.see_file(DriveItem::of(id_in(name).unwrap_or_default())).await?;
        }
    }
    Ok(())
}

fn listing(request: &GoogleRequest) -> Listing {
    Listing {
        key: "activities",
        needed: "*".to_owned(),
        default_mask: "*",
        size: ("pageSize", 50, 500),
        sources: vec![request.bare_copy()],
        is_close: true,
        order: None,
        judge: |survey, rows| Box::pin(judge(survey, rows)),
    }
}

async fn judge(survey: &Survey<'_>, rows: &mut [Value]) -> Result<Vec<bool>, Refusal> {
    let mut ids = Vec::new();
    for row in rows.iter() {
        each_scalar("", row, &mut |key, value| {
            ids.extend(id_in(text(value)).filter(|_| key == "name").map(str::to_owned));
        });
    }
    let visible = survey.visible_files(ids, false).await?;
    let is_hidden = |item: &Value| id_in(text(&item["name"])).is_some_and(|id| !visible.contains(id));
    let verdict = |row: &mut Value| {
        let is_about_hidden = items(&row["targets"]).iter().any(|target| {
            let comment = &target["fileComment"]["parent"];
            [&target["driveItem"], &target["drive"], &target["teamDrive"], comment].into_iter().any(is_hidden)
        });
        remove(row, &is_hidden);
        !is_about_hidden && !items(&row["targets"]).is_empty()
    };
    Ok(rows.iter_mut().map(verdict).collect())
}

/// Takes out each reference to a hidden item, such as the folder that a file came from.
fn remove(value: &mut Value, is_hidden: &impl Fn(&Value) -> bool) {
    let stays = |inner: &mut Value| {
        let stays = !is_hidden(inner) && !is_hidden(&inner["driveItem"]);
        remove(inner, is_hidden);
        stays
    };
    match value {
        Value::Array(items) => items.retain_mut(stays),
        Value::Object(members) => members.retain(|_, member| stays(member)),
        _ => {}
    }
}
