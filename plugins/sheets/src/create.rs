//! New spreadsheets.

use std::collections::BTreeSet;

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Request, Result, Value, args, context, drive, json};

use crate::api;
use crate::edit::patch::Patch;
use crate::layout::{Layout, Sheet};
use crate::tools::CreateArgs;

/// A spreadsheet to be made.
#[derive(Default)]
pub struct Plan<'a> {
    pub title: &'a str,
    pub locale: Option<&'a str>,
    pub time_zone: Option<&'a str>,
    /// Google's `SheetProperties` for each sheet. With none, Google adds one.
    pub sheets: Vec<Value>,
    pub folder: Option<String>,
}

pub fn run(args: CreateArgs) -> Result<Value> {
    let titles = args.sheets.unwrap_or_default();
    check_titles(&titles)?;
    let plan = Plan {
        title: args.title.trim(),
        locale: args::given(&args.locale),
        time_zone: args::given(&args.time_zone),
        sheets: titles.iter().map(|title| json!({"title": title.trim()})).collect(),
        folder: args::parent_folder(&args.parent),
    };
    let (id, layout) = plan.create()?;
    let sheets: Value = layout.sheets.iter().map(Sheet::to_json).collect();
    Ok(json!({"spreadsheetId": id, "title": layout.title, "url": api::link(&id), "sheets": sheets}))
}

/// Google would refuse these too, but in a folder only after the file exists.
fn check_titles(titles: &[String]) -> Result<()> {
    let mut seen = BTreeSet::new();
    match titles.iter().find(|title| title.trim().is_empty() || !seen.insert(title.trim().to_lowercase())) {
        Some(title) => Err(Error::usage(format!("the sheet title {title:?} is blank or given twice"))
            .with_hint("Give each sheet its own title; letter case does not tell them apart.")),
        None => Ok(()),
    }
}

impl Plan<'_> {
    /// Makes the spreadsheet, and gives its id and layout.
    pub fn create(&self) -> Result<(String, Layout)> {
        let Some(folder) = &self.folder else {
            let properties = json!({"title": self.title, "locale": self.locale, "timeZone": self.time_zone});
            let sheets: Value = self.sheets.iter().map(|sheet| json!({"properties": sheet})).collect();
            let created: Value = Request::google("sheets.spreadsheets.create")
                .param("fields", format!("spreadsheetId,{}", Layout::FIELDS))
                .json(&json!({"properties": without_nulls(properties), "sheets": sheets}))
                .send_json()?;
            return Ok((id_in(&created["spreadsheetId"])?, Layout::of(&created)));
        };
        if self.locale.or(self.time_zone).is_some() || !self.sheets.is_empty() {
            context::begin_steps();
        }
        let file = drive::make(drive::create_in(folder, self.title, drive::SHEET))?;
        let id = id_in(&file["id"])?;
        let layout = self.furnish(&id).map_err(|error| {
            error
                .context(format!("spreadsheet {id} was created, but setting it up failed"))
                .with_details(json!({"spreadsheetId": id, "url": api::link(&id)}))
        })?;
        Ok((id, layout))
    }

    /// Brings the blank spreadsheet that Drive made into line with the plan.
    fn furnish(&self, id: &str) -> Result<Layout> {
        let blank = Layout::fetch(id)?;
        let mut requests = Vec::new();
        let settings = Patch::default().set("locale", self.locale).set("timeZone", self.time_zone);
        requests.extend(settings.into_request("updateSpreadsheetProperties", "properties", json!({})));
        if let Some((first, others)) = self.sheets.split_first() {
            let (sheet, grid) = (blank.first_visible()?.id, &first["gridProperties"]);
            // Columns shrink first, or a long sheet would pass the cell limit on the way.
            let narrow = Patch::default()
                .set("title", first["title"].as_str())
                .set("gridProperties.columnCount", grid["columnCount"].as_u64());
            requests.extend(narrow.into_sheet_request(sheet));
            let long = Patch::default().set("gridProperties.rowCount", grid["rowCount"].as_u64());
            requests.extend(long.into_sheet_request(sheet));
            requests.extend(others.iter().map(|sheet| json!({"addSheet": {"properties": sheet}})));
        }
        if requests.is_empty() {
            return Ok(blank);
        }
        let answer: Value = api::call("sheets.spreadsheets.batchUpdate", id)
            .param("fields", format!("updatedSpreadsheet({})", Layout::FIELDS))
            .json(&json!({"requests": requests, "includeSpreadsheetInResponse": true}))
            .send_json()?;
        Ok(Layout::of(&answer["updatedSpreadsheet"]))
    }
}

fn id_in(value: &Value) -> Result<String> {
    value.as_str().map(str::to_owned).ok_or_else(|| {
        Error::upstream("Google gave no id for the new spreadsheet")
            .with_hint("Look for it with drive_search before creating another.")
    })
}
