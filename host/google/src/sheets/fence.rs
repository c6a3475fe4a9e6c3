//! Sheets under a fence. A spreadsheet is a file in Drive.

use crate::drive::fence::bars;
use crate::fence::entry::Area;
use crate::fence::links::DriveItem;
use crate::fence::rule::{Fencing, Rule, nothing, unreached};
use crate::fence::survey::{Refusal, Survey};
use crate::json::{body, text};
use crate::request::GoogleRequest;

pub const FENCE: Fencing = Fencing {
    area: Area::Drive,
    lookup: None,
    rules: &[
        (
            Rule::Names,
            &[
                "spreadsheets.batchUpdate",
                "spreadsheets.get",
                "spreadsheets.getByDataFilter",
                "spreadsheets.sheets.copyTo",
                "spreadsheets.values.append",
                "spreadsheets.values.batchClear",
                "spreadsheets.values.batchGet",
                "spreadsheets.values.batchUpdate",
                "spreadsheets.values.get",
                "spreadsheets.values.update",
            ],
        ),
        (Rule::Creates, &["spreadsheets.create"]),
    ],
    bars,
    look_ahead: |survey, reads| Box::pin(survey.look_ahead_at_files(reads)),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |_, request| unreached(request),
    needed_fields: |method| if method.id == "sheets.spreadsheets.create" { "spreadsheetId" } else { "" },
    filter: |_, _, _| nothing(),
    made: |_, book| Vec::from_iter(book["spreadsheetId"].as_str().map(|id| format!("file:{id}"))),
};

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    match request.method.id {
        _ if !survey.fence.restricts(Area::Drive) => {}
        "sheets.spreadsheets.create" => survey.put_into_my_drive().await?,
        "sheets.spreadsheets.sheets.copyTo" => {
            survey.see_file(DriveItem::of(request.param("spreadsheetId").unwrap_or_default())).await?;
            survey.change_file(text(&body(request)["destinationSpreadsheetId"])).await?;
        }
        _ => _ = survey.check_named_file(request).await?,
    }
    survey.see_chips(body(request)).await
}
