//! `sheets_read_revision`. The Sheets API knows only the present, so the past comes from an XLSX export.

use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, SheetVisible, Xlsx, XlsxError};
use gatehouse_sdk::{Error, Request, Result, Value, args, json};

use super::table::Table;
use crate::a1::Area;
use crate::layout::{Layout, Place, Sheet};
use crate::tools::{Dimension, ReadRevisionArgs};

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub fn run(args: ReadRevisionArgs) -> Result<Value> {
    let (id, revision) = (args::drive_id(&args.spreadsheet_id), args.revision_id.trim());
    let bytes = Request::export_link(id, revision, XLSX).send()?.bytes();
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let layout = layout_of(&workbook);
    let place = match args::given(&args.range) {
        Some(range) => layout.place(range)?,
        None => Place { sheet: layout.first_visible()?, area: Area::default() },
    };
    let mut result = read(&mut workbook, place).map_err(unreadable)?.fitted(Dimension::Rows);
    result["revisionId"] = revision.into();
    Ok(result)
}

fn unreadable(error: XlsxError) -> Error {
    Error::upstream("the revision's export cannot be read as a workbook")
        .quoting(error.to_string())
        .with_hint("Try another revision from drive_list_revisions.")
}

fn layout_of(workbook: &Workbook) -> Layout {
    let sheets = (0..).zip(workbook.sheets_metadata()).map(|(id, sheet)| Sheet {
        id,
        title: sheet.name.clone(),
        hidden: sheet.visible != SheetVisible::Visible,
        ..Sheet::default()
    });
    let mut layout = Layout { sheets: sheets.collect(), ..Layout::default() };
    let named = |(name, range): &(String, String)| {
        layout.place(range).ok().map(|place| (name.clone(), place.sheet.id, place.area))
    };
    layout.names = workbook.defined_names().iter().filter_map(named).collect();
    layout
}

fn read(workbook: &mut Workbook, place: Place) -> Result<Table, XlsxError> {
    let Area { rows, columns } = place.area;
    let mut reader = workbook.worksheet_cells_reader(&place.sheet.title)?;
    // A row becomes text as soon as the next begins, which takes far less memory.
    let (mut values, mut line) = (Vec::new(), Vec::new());
    let raw = |line: Vec<Value>| serde_json::value::to_raw_value(&line).expect("JSON serialises");
    while let Some(cell) = reader.next_cell()? {
        let (row, column) = cell.get_position();
        if rows.contains(row)
            && columns.contains(column)
            && let Some(value) = value_of(cell.get_value())
        {
            let (row, column) = ((row - rows.start) as usize, (column - columns.start) as usize);
            values.resize_with(values.len().max(row), || raw(std::mem::take(&mut line)));
            line.resize(line.len().max(column + 1), json!(""));
            line[column] = value;
        }
    }
    values.extend((!line.is_empty()).then(|| raw(line)));
    Ok(Table { range: place.notation(), values })
}

fn value_of(data: &DataRef) -> Option<Value> {
    Some(match data {
        DataRef::Empty | DataRef::SharedString("") => return None,
        DataRef::Int(number) => json!(number),
        // Going through text writes 3 rather than 3.0.
        DataRef::Float(number) => number.to_string().parse().unwrap_or_default(),
        DataRef::Bool(truth) => json!(truth),
        DataRef::SharedString(text) => json!(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => json!(text),
        DataRef::DateTime(moment) => json!(iso(moment)),
        DataRef::Error(error) => json!(error.to_string()),
    })
}

fn iso(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days.abs() < 1.0 {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

#[cfg(test)]
mod tests {
    use calamine::ExcelDateTimeType::{DateTime, TimeDelta};

    use super::*;

    #[test]
    fn dates_times_and_durations_are_written_out() {
        let shown = [(46083.0, DateTime), (46083.75, DateTime), (0.5, DateTime), (1.5, TimeDelta)]
            .map(|(days, kind)| iso(&ExcelDateTime::new(days, kind, false)));
        assert_eq!(shown, ["2026-03-02", "2026-03-02 18:00:00", "12:00:00", "36:00:00"]);
    }
}
