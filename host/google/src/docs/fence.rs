//! Docs under a fence. A document is a file in Drive, and can name others by their links.

use serde_json::Value;

use crate::drive::fence::bars;
use crate::fence::entry::Area;
use crate::fence::rule::{Fencing, Rule, unreached};
use crate::fence::survey::{Refusal, Survey};
use crate::json::{body, edits, members_under, text};
use crate::reads::object;
use crate::request::GoogleRequest;

pub const FENCE: Fencing = Fencing {
    area: Area::Drive,
    lookup: None,
    rules: &[
        (Rule::Names, &["documents.batchUpdate", "documents.get"]),
        (Rule::Creates, &["documents.create"]),
    ],
    bars,
    look_ahead: |survey, reads| Box::pin(survey.look_ahead_at_files(reads)),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |_, request| unreached(request),
    needed_fields: |method| if method.id == "docs.documents.create" { "documentId" } else { "" },
    filter: |survey, _, answer| Box::pin(filter(survey, answer)),
    made: |_, document| Vec::from_iter(document["documentId"].as_str().map(|id| format!("file:{id}"))),
};

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    if !survey.fence.restricts(Area::Drive) {
        return survey.see_chips(body(request)).await;
    }
    if request.method.id == "docs.documents.create" {
        survey.put_into_my_drive().await?;
    } else {
        survey.check_named_file(request).await?;
    }
    let images: Vec<_> = edits(body(request)).filter_map(|(_, edit)| edit["uri"].as_str()).collect();
    for image in images {
        survey.see_linked_files(image).await?;
    }
    survey.see_chips(body(request)).await
}

/// A linked chart is a picture in the document, but it names its spreadsheet.
async fn filter(survey: &Survey<'_>, answer: &mut Vec<u8>) -> Result<(), Refusal> {
    if !survey.fence.hides(Area::Drive) || memchr::memmem::find(answer, b"\"sheetsChartReference\"").is_none()
    {
        return Ok(());
    }
    let (mut document, mut charts) = (object(answer)?, Vec::new());
    members_under(&mut document, &["sheetsChartReference"], &mut charts);
    let ids = charts.iter().map(|chart| text(&chart["spreadsheetId"]).to_owned()).collect();
    let visible = survey.visible_files(ids, false).await.unwrap_or_default();
    for chart in charts.into_iter().filter(|chart| !visible.contains(text(&chart["spreadsheetId"]))) {
        *chart = Value::Object(Default::default());
    }
    *answer = document.to_string().into();
    Ok(())
}
