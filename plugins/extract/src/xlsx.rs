//! Excel workbooks: each sheet as CSV, without its empty rows.

use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Reader, SheetType, Xlsx};

use crate::{Error, MAX_UNZIPPED_BYTES, archive};

const DAMAGED: Error = Error::Damaged("XLSX");
/// Excel's last column is XFD.
const COLUMNS: u32 = 16_384;

/// Cells are streamed, because a grid for a sheet with one far-off cell would take gigabytes.
pub fn text(bytes: &[u8]) -> Result<String, Error> {
    archive::open(bytes, "XLSX")?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).or(Err(DAMAGED))?;
    let mut text = Vec::new();
    let mut room = MAX_UNZIPPED_BYTES;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    for sheet in sheets {
        text.extend(format!("\n# {}\n", sheet.name).bytes());
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).or(Err(DAMAGED))?;
        let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(&mut text);
        let (mut row, mut row_number) = (Vec::new(), 0);
        while let Some(cell) = cells.next_cell().or(Err(DAMAGED))? {
            let (number, column) = cell.get_position();
            let value = shown(cell.get_value().clone().into());
            if value.is_empty() {
                continue;
            }
            if column >= COLUMNS {
                return Err(DAMAGED);
            }
            if number != row_number && !row.is_empty() {
                csv.write_record(row.drain(..)).or(Err(DAMAGED))?;
            }
            row_number = number;
            let added = (column as usize + 1).saturating_sub(row.len());
            // One shared string can fill every cell, so the text can be far larger than the file.
            room = room.checked_sub((added + value.len()) as u64).ok_or(Error::TooLarge)?;
            row.resize(row.len() + added, String::new());
            row[column as usize] = value;
        }
        if !row.is_empty() {
            csv.write_record(row).or(Err(DAMAGED))?;
        }
    }
    Ok(String::from_utf8_lossy(&text).trim().to_owned())
}

fn shown(value: Data) -> String {
    match value {
        Data::DateTime(time) => shown_time(time),
        other => other.to_string(),
    }
}

fn shown_time(time: ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
        return format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::tests::zipped;

    fn read(rows: &str) -> Result<String, Error> {
        const KIND: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let link = |kind: &str, target: &str| {
            format!(
                r#"<Relationships><Relationship Id="r1" Type="{KIND}/{kind}" Target="{target}"/></Relationships>"#
            )
        };
        let sheets = r#"<sheets><sheet name="Plants" sheetId="1" r:id="r1"/></sheets>"#;
        let styles = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs>"#;
        text(&zipped(&[
            ("_rels/.rels", &link("officeDocument", "xl/workbook.xml")),
            ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="{KIND}">{sheets}</workbook>"#)),
            ("xl/_rels/workbook.xml.rels", &link("worksheet", "worksheets/sheet1.xml")),
            ("xl/sharedStrings.xml", "<sst><si><t>Fern, tall</t></si></sst>"),
            ("xl/styles.xml", &format!("<styleSheet>{styles}</styleSheet>")),
            ("xl/worksheets/sheet1.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
        ]))
    }

    #[test]
    fn cells_keep_their_columns_and_dates_read_as_dates() {
        let rows = r#"<row r="2"><c r="A2" t="s"><v>0</v></c><c r="C2"><v>1.5</v></c></row>
            <row r="3"><c r="A3" s="1"><v>46023</v></c><c r="B3" s="1"><v>46023.5</v></c><c r="C3" s="2"><v>1.25</v></c></row>"#;
        assert_eq!(
            read(rows).unwrap(),
            "# Plants\n\"Fern, tall\",,1.5\n2026-01-01,2026-01-01 12:00:00,30:00:00"
        );
    }

    #[test]
    fn a_far_off_cell_costs_one_row() {
        let rows =
            r#"<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>"#;
        assert_eq!(read(rows).unwrap(), format!("# Plants\n1\n{}2", ",".repeat(16_383)));
    }
}
