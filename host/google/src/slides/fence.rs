//! Slides under a fence. A deck is a file in Drive, and can take images, charts and videos from others.

use serde_json::Value;

use super::sources;
use crate::drive::fence::bars;
use crate::fence::entry::Area;
use crate::fence::links::DriveItem;
use crate::fence::rule::{Fencing, Rule, unreached};
use crate::fence::survey::{Refusal, Survey};
use crate::json::{body, edits, members_under};
use crate::reads::object;
use crate::request::GoogleRequest;

const CREATE: &str = "slides.presentations.create";

pub const FENCE: Fencing = Fencing {
    area: Area::Drive,
    lookup: None,
    rules: &[
        (
            Rule::Names,
            &["presentations.batchUpdate", "presentations.get", "presentations.pages.getThumbnail"],
        ),
        (Rule::Creates, &["presentations.create"]),
    ],
    bars,
    look_ahead: |survey, reads| Box::pin(survey.look_ahead_at_files(reads)),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |_, request| unreached(request),
    needed_fields: |method| if method.id == CREATE { "presentationId" } else { "" },
    filter: |survey, _, answer| Box::pin(filter(survey, answer)),
    made: |_, deck| Vec::from_iter(deck["presentationId"].as_str().map(|id| format!("file:{id}"))),
};

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    if !survey.fence.restricts(Area::Drive) {
        return Ok(());
    }
    if request.method.id == CREATE {
        // Google's answer to a chosen id would tell whether a hidden file has it.
        if !body(request)["presentationId"].is_null() {
            return Err(Refusal::openly("a new deck cannot be given its id"));
        }
        return survey.put_into_my_drive().await;
    }
    survey.check_named_file(request).await?;
    if survey.fence.hides(Area::Drive) && edits(body(request)).any(|(kind, _)| kind == "refreshSheetsChart") {
        return Err(Refusal::openly("refreshing a chart reads a spreadsheet that the request does not name"));
    }
    for image in sources::images(body(request)) {
        survey.see_linked_files(image).await?;
    }
    for id in sources::files(body(request)) {
        survey.see_file(DriveItem::of(id)).await?;
    }
    Ok(())
}

/// A linked chart or a video names its file.
async fn filter(survey: &Survey<'_>, answer: &mut Vec<u8>) -> Result<(), Refusal> {
    let has = |key: &[u8]| memchr::memmem::find(answer, key).is_some();
    if !survey.fence.hides(Area::Drive) || !(has(b"\"sheetsChart\"") || has(b"\"video\"")) {
        return Ok(());
    }
    let (mut deck, mut linked) = (object(answer)?, Vec::new());
    members_under(&mut deck, &["sheetsChart", "video"], &mut linked);
    let ids = linked.iter().filter_map(|object| sources::file_of(object)).map(str::to_owned).collect();
    let visible = survey.visible_files(ids, false).await.unwrap_or_default();
    for object in linked {
        let is_visible = sources::file_of(object).is_some_and(|id| visible.contains(id));
        if !is_visible && object["source"] != "YOUTUBE" {
            *object = Value::Object(Default::default());
        }
    }
    *answer = deck.to_string().into();
    Ok(())
}
