//! Forms under a fence. A form also names a linked spreadsheet, a folder for uploads and the files in it.

use serde_json::{Map, Value};

use super::inspect::{CREATE, strings_under};
use crate::drive::fence::bars;
use crate::fence::entry::Area;
use crate::fence::links::DriveItem;
use crate::fence::rule::{Fencing, Rule, unreached};
use crate::fence::survey::{Refusal, Survey};
use crate::json::{body, text};
use crate::reads::object;
use crate::request::GoogleRequest;

pub const FENCE: Fencing = Fencing {
    area: Area::Drive,
    lookup: None,
    rules: &[
        (
            Rule::Names,
            &["forms.batchUpdate", "forms.get", "forms.responses.list", "forms.setPublishSettings"],
        ),
        (Rule::Creates, &["forms.create"]),
    ],
    bars,
    look_ahead: |survey, reads| Box::pin(survey.look_ahead_at_files(reads)),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |_, request| unreached(request),
    needed_fields: |method| if method.id == CREATE { "formId" } else { "" },
    filter: |survey, _, answer| Box::pin(filter(survey, answer)),
    made: |_, form| Vec::from_iter(form["formId"].as_str().map(|id| format!("file:{id}"))),
};

/// The members of an answer that hold the id of another item in Drive.
const FILE_KEYS: [&str; 3] = ["linkedSheetId", "folderId", "fileId"];

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    if !survey.fence.restricts(Area::Drive) {
        return Ok(());
    }
    if request.method.id == CREATE {
        return survey.put_into_my_drive().await;
    }
    survey.check_named_file(request).await?;
    for image in strings_under(body(request), &["sourceUri"]) {
        survey.see_linked_files(image).await?;
    }
    for folder in strings_under(body(request), &["folderId"]) {
        survey.see_file(DriveItem::of(folder)).await?;
        survey.put_into(folder, false).await?;
    }
    Ok(())
}

async fn filter(survey: &Survey<'_>, answer: &mut Vec<u8>) -> Result<(), Refusal> {
    if !survey.fence.hides(Area::Drive) {
        return Ok(());
    }
    let mut json = object(answer)?;
    let ids: Vec<_> = strings_under(&json, &FILE_KEYS).into_iter().map(str::to_owned).collect();
    let visible = survey.visible_files(ids.into_iter().collect(), false).await.unwrap_or_default();
    strip(&mut json, &|id| visible.contains(id));
    *answer = json.to_string().into();
    Ok(())
}

/// An upload keeps its name only beside an id that is inside, so a mask without the id gains nothing.
fn strip(value: &mut Value, is_visible: &dyn Fn(&str) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| strip(item, is_visible)),
        Value::Object(members) => {
            members.retain(|key, id| !FILE_KEYS.contains(&key.as_str()) || is_visible(text(id)));
            if !members.contains_key("fileId")
                && ["fileName", "mimeType"].iter().any(|key| members.contains_key(*key))
            {
                *members = Map::new();
            }
            members.values_mut().for_each(|member| strip(member, is_visible));
        }
        _ => {}
    }
}
