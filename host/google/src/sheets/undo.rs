//! What is read around a write, and what undoing it may touch.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::reach::{Changes, Reach, changes, folded_mask};
use crate::json::{body, each_scalar, edits, has_key_besides, items, text};
use crate::request::GoogleRequest;
use crate::undo::Undoable::Wholly;
use crate::undo::{Capture, Read, Record, Step, Undo};

pub const UNDO: Undo = Undo {
    methods: &[
        ("spreadsheets.batchUpdate", Wholly),
        ("spreadsheets.create", Wholly),
        ("spreadsheets.sheets.copyTo", Wholly),
        ("spreadsheets.values.append", Wholly),
        ("spreadsheets.values.batchClear", Wholly),
        ("spreadsheets.values.batchUpdate", Wholly),
        ("spreadsheets.values.update", Wholly),
    ],
    // Google has no read-only scope for it, so a read tool that used it would widen the sign-in.
    reserved: &["sheets.spreadsheets.getByDataFilter"],
    file_makers: &["sheets.spreadsheets.create"],
    adopts: |_| false,
    capture,
    further,
    shortfall: |_| None,
    amend,
    after,
    items: changed,
    step,
};

const GET: &str = "sheets.spreadsheets.get";

const BOOK: &str = "properties(title,locale,timeZone,autoRecalc,iterativeCalculationSettings),namedRanges";
const OBJECTS: &str = "merges,conditionalFormats,charts,protectedRanges,basicFilter,bandedRanges,filterViews,tables,\
    slicers,rowGroups,columnGroups,developerMetadata,drawings,embeddedImages";
const LINES: &str =
    "startRow,startColumn,rowMetadata(pixelSize,hiddenByUser),columnMetadata(pixelSize,hiddenByUser)";

/// What a write of values can change in a cell.
const VALUE: &str = "userEnteredValue,userEnteredFormat.numberFormat,textFormatRuns,chipRuns";
const CELL: &str =
    "userEnteredValue,userEnteredFormat,textFormatRuns,chipRuns,note,dataValidation,pivotTable";

/// Ranges travel in the URL, whose length Google limits.
const RANGES_PER_READ: usize = 50;

fn action(method: &str) -> &str {
    method.trim_start_matches("sheets.spreadsheets.")
}

fn reach<'a>(method: &str, param: impl Fn(&str) -> Option<&'a str>, body: &Value) -> Reach {
    match action(method).strip_prefix("values.") {
        Some(method) => Reach::of_values(
            method,
            param("range").unwrap_or_default(),
            body,
            param("insertDataOption") == Some("INSERT_ROWS"),
        ),
        None => Reach::of_batch(body),
    }
}

/// The mask for sheets with their objects, and with `cell` of each cell if that is given.
fn fields(cell: Option<&str>) -> String {
    let data = cell.map(|cell| format!(",data({LINES},rowData.values({cell}))")).unwrap_or_default();
    format!("{BOOK},sheets(properties,{OBJECTS}{data})")
}

fn outline(id: &str, cell: Option<&str>) -> Read {
    Read::new("outline", GET, &[("spreadsheetId", id), ("fields", &fields(cell))])
}

fn filtered(name: &str, id: &str, filters: Vec<Value>, fields: &str) -> Read {
    let read =
        Read::new(name, "sheets.spreadsheets.getByDataFilter", &[("spreadsheetId", id), ("fields", fields)]);
    Read { body: Some(json!({"dataFilters": filters})), ..read }
}

fn capture(request: &GoogleRequest) -> Capture {
    let (id, body) = (request.param("spreadsheetId").unwrap_or_default(), body(request));
    let reach = reach(request.method.id, |name| request.param(name), body);
    let reads = match action(request.method.id) {
        "create" => {
            return Capture::wholly(Vec::new()).needing(&[
                "drive.files.get",
                "drive.files.update",
                "drive.comments.list",
            ]);
        }
        "sheets.copyTo" => {
            let sheet = request.param("sheetId").and_then(|id| id.parse::<u64>().ok());
            let source =
                filtered("source", id, vec![json!({"gridRange": {"sheetId": sheet}})], &fields(Some(CELL)));
            vec![outline(text(&body["destinationSpreadsheetId"]), None), source]
        }
        "batchUpdate" => {
            if let Some(reason) = irreversible(body) {
                return Capture::no(reason);
            }
            let sorts = edits(body).any(|(kind, _)| kind == "sortRange");
            let cell = format!("{CELL}{}", if sorts { ",effectiveValue" } else { "" });
            match reach.filters() {
                _ if reach.everything => vec![outline(id, Some(&cell))],
                filters if filters.is_empty() => vec![outline(id, None)],
                filters => {
                    let cells = filtered("cells", id, filters, &fields(Some(&cell)));
                    reach.outline.then(|| outline(id, None)).into_iter().chain([cells]).collect()
                }
            }
        }
        _ => {
            let fields = format!("{BOOK},sheets(properties,data({LINES},rowData.values({VALUE})))");
            match reach.filters() {
                filters if filters.is_empty() => vec![outline(id, None)],
                filters => vec![filtered("cells", id, filters, &fields)],
            }
        }
    };
    Capture::wholly(reads)
}

/// Why a batch cannot be undone, if it cannot.
fn irreversible(body: &Value) -> Option<String> {
    let mut is_sorted = false;
    edits(body).find_map(|(kind, edit)| {
        let Some(changes) = changes(kind) else {
            return Some(format!("a request of the kind {kind} cannot be undone"));
        };
        let mask = folded_mask(edit);
        let has = |words: &[&str]| words.iter().any(|word| mask.contains(word));
        let is_plain = !match kind.as_str() {
            _ if is_sorted && !matches!(changes, Changes::Looks | Changes::Objects) => {
                return Some("a sort cannot be undone when its batch goes on to change cells".to_owned());
            }
            "updateCells" | "repeatCell" => has(&["datasource"]),
            "copyPaste" => {
                let kinds = ["", "PASTE_NORMAL", "PASTE_FORMULA", "PASTE_FORMAT", "PASTE_DATA_VALIDATION"];
                !kinds.contains(&text(&edit["pasteType"])) || edit["pasteOrientation"] == "TRANSPOSE"
            }
            "sortRange" => items(&edit["sortSpecs"])
                .iter()
                .any(|spec| has_key_besides(spec, &["dimensionIndex", "sortOrder"])),
            "setBasicFilter" => {
                !items(&edit["filter"]["sortSpecs"]).is_empty() || edit["filter"].get("tableId").is_some()
            }
            "addChart" => edit["chart"]["position"].get("overlayPosition").is_none(),
            "addProtectedRange" => edit["protectedRange"].get("range").is_none(),
            "updateDimensionProperties" | "autoResizeDimensions" => {
                edit.get("range").or(edit.get("dimensions")).is_none() || has(&["developermetadata"])
            }
            "updateSpreadsheetProperties" => {
                has(&["*", "defaultformat", "spreadsheettheme", "importfunctions"])
            }
            _ => false,
        };
        is_sorted |= kind == "sortRange";
        (!is_plain).then(|| format!("this form of {kind} cannot be undone"))
    })
}

/// A formula that names another sheet can come back only if that sheet is known not to have moved.
fn further(record: &Record) -> Vec<Read> {
    let reach = reach(&record.method, |name| record.param(name), &record.body);
    let blocks = items(&record.before("cells")["sheets"]).iter().flat_map(|sheet| items(&sheet["data"]));
    let mut names_a_sheet = false;
    for (row, cells) in
        blocks.flat_map(|block| (block["startRow"].as_u64().unwrap_or(0)..).zip(items(&block["rowData"])))
    {
        if !names_a_sheet && reach.overwritten.iter().any(|rows| rows.contains(&row)) {
            each_scalar("", cells, &mut |key, value| {
                names_a_sheet |= key == "formulaValue" && text(value).contains('!')
            });
        }
    }
    names_a_sheet
        .then(|| outline(record.param("spreadsheetId").unwrap_or_default(), None))
        .into_iter()
        .collect()
}

fn option<'a>(record: &'a Record, name: &str) -> &'a str {
    record.param(name).unwrap_or(text(&record.body[name]))
}

/// Only Google knows what it makes of typed text, so the answer is to hold the cells as they were stored.
fn amend(request: &mut GoogleRequest, record: &Record) {
    let has_echo =
        option(record, "includeValuesInResponse") == "true" || record.body["includeValuesInResponse"] == true;
    let needs_echo = option(record, "valueInputOption") == "USER_ENTERED" && !has_echo;
    let method = action(request.method.id);
    match (method, request.body.as_mut()) {
        ("values.batchUpdate", Some(body)) if needs_echo => {
            (body["includeValuesInResponse"], body["responseValueRenderOption"]) =
                (true.into(), "FORMULA".into());
        }
        ("values.update" | "values.append", _) if needs_echo => {
            request.set_param("includeValuesInResponse", "true");
            request.set_param("responseValueRenderOption", "FORMULA");
        }
        _ => {}
    }
    request.ask_for(match method {
        "create" => "spreadsheetId,properties.title,sheets.properties",
        "sheets.copyTo" => "sheetId,title,index,sheetType,gridProperties,hidden,tabColorStyle,rightToLeft",
        "values.update" => "updatedRange,updatedData",
        "values.append" => "updates",
        "values.batchUpdate" => "responses",
        "values.batchClear" => "clearedRanges",
        _ => "replies",
    });
}

/// Reads back what Google worked out, unless the answer has it.
fn after(record: &Record) -> Vec<Read> {
    let (id, answer) = (record.param("spreadsheetId").unwrap_or_default(), record.answer());
    if option(record, "valueInputOption") == "USER_ENTERED" {
        let dates = option(record, "responseDateTimeRenderOption");
        if option(record, "responseValueRenderOption") == "FORMULA" && dates != "FORMATTED_STRING" {
            return Vec::new();
        }
        let responses = items(&answer["responses"]).iter().chain([answer, &answer["updates"]]);
        let ranges: Vec<_> =
            responses.filter_map(|response| Some(("ranges", response["updatedRange"].as_str()?))).collect();
        let read = |(number, ranges): (usize, &[(&'static str, &str)])| {
            let params = [&[("spreadsheetId", id), ("valueRenderOption", "FORMULA")], ranges].concat();
            Read::new(format!("values {number}"), "sheets.spreadsheets.values.batchGet", &params)
        };
        return ranges.chunks(RANGES_PER_READ).enumerate().map(read).collect();
    }
    let worked_out =
        edits(&record.body).filter(|(kind, _)| matches!(kind.as_str(), "sortRange" | "autoResizeDimensions"));
    let requests: Vec<_> = worked_out.map(|(kind, edit)| json!({kind: edit})).collect();
    let has_echo =
        answer.get("updatedSpreadsheet").is_some() && option(record, "fields").contains("effectiveValue");
    if requests.is_empty() || has_echo {
        return Vec::new();
    }
    let fields = format!("sheets(properties,data({LINES},rowData.values(userEnteredValue,effectiveValue)))");
    vec![filtered("left", id, Reach::of_batch(&json!({"requests": requests})).filters(), &fields)]
}

fn changed(record: &Record) -> BTreeSet<String> {
    let id = match action(&record.method) {
        "create" => record.answer()["spreadsheetId"].as_str(),
        "sheets.copyTo" => record.body["destinationSpreadsheetId"].as_str(),
        _ => record.param("spreadsheetId"),
    };
    id.map(|id| format!("file:{id}")).into_iter().collect()
}

/// Undo sends only what can itself be undone, which leaves out whatever mails someone.
fn step(request: &GoogleRequest, record: &Record) -> Option<Step> {
    let is_listed = edits(body(request)).all(|(kind, _)| changes(kind).is_some());
    let is_step =
        action(request.method.id) == "batchUpdate" && record.method.starts_with("sheets.") && is_listed;
    is_step.then(|| Step::on(request.param("spreadsheetId").map(|id| format!("file:{id}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_with_an_unlisted_kind_or_form_cannot_be_undone() {
        let sort = json!({"sortRange": {"sortSpecs": [{"dimensionIndex": 1}]}});
        for (requests, is_undoable) in [
            (json!([{"repeatCell": {"fields": "note"}}, sort, {"updateBorders": {}}]), true),
            (json!([{"repeatCell": {"fields": "note"}}, {"findReplace": {}}]), false),
            (json!([sort, {"deleteDimension": {}}]), false),
            (json!([{"copyPaste": {"pasteType": "PASTE_VALUES"}}]), false),
            (json!([{"updateSpreadsheetProperties": {"fields": "default_format"}}]), false),
        ] {
            assert_eq!(irreversible(&json!({"requests": requests})).is_none(), is_undoable, "{requests}");
        }
    }

    #[test]
    fn a_body_cannot_name_another_spreadsheet_as_the_changed_one() {
        let record = |method: &str| Record {
            method: format!("sheets.spreadsheets.{method}"),
            params: vec![("spreadsheetId".into(), "path".into())],
            body: json!({"spreadsheetId": "victim", "destinationSpreadsheetId": "copy"}),
            answer: Some(json!({"spreadsheetId": "made"})),
            ..Record::default()
        };
        for (method, item) in
            [("create", "file:made"), ("batchUpdate", "file:path"), ("sheets.copyTo", "file:copy")]
        {
            assert_eq!(changed(&record(method)), [item.to_owned()].into());
        }
    }
}
