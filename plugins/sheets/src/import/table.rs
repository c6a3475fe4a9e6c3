//! From a CSV file to rows for Google.

use csv::StringRecord;
use gatehouse_sdk::{Error, Result, json};

use super::dialect;
use super::numbers::{self, Kind};
use crate::a1::Area;
use crate::tools::Input;
use crate::write::rows::{Rows, check_size};

/// The most characters that Sheets allows in a cell.
const MAX_CELL: usize = 50_000;

#[derive(Debug)]
pub struct Table {
    pub rows: Rows,
    pub delimiter: u8,
    pub warnings: Vec<String>,
}

/// What a first pass over the file finds.
#[derive(Default)]
struct Survey {
    /// Up to the last row that has a value.
    height: usize,
    has_decimal_point: bool,
    has_decimal_comma: bool,
}

/// Cells or rows that draw the same warning.
#[derive(Default)]
struct Tally {
    count: usize,
    first: Area,
}

impl Table {
    pub fn read(bytes: &[u8], delimiter: Option<&str>, input: Input) -> Result<Self> {
        let (text, delimiter) = dialect::regular(bytes, delimiter)?;
        let survey = Survey::of(&text, delimiter)?;
        // Semicolons suggest a language in which 1.200 is twelve hundred.
        let doubt_points = survey.has_decimal_comma || (delimiter == b';' && !survey.has_decimal_point);
        let mut rows = Rows::default();
        let [mut separated, mut formatted, mut long, mut empty] = <[Tally; 4]>::default();
        each_row(&text, delimiter, |row, fields| {
            if row as usize >= survey.height {
                return Ok(());
            }
            if fields.is_empty() {
                empty.add(Area::cell(row, 0));
            }
            let cell = |(column, field): (u32, &&str)| {
                match if input == Input::Raw { numbers::kind(field) } else { Kind::Text } {
                    Kind::DecimalOrThousands if doubt_points => separated.add(Area::cell(row, column)),
                    Kind::Number | Kind::Decimal | Kind::DecimalOrThousands => return (*field).to_owned(),
                    Kind::DecimalComma | Kind::Grouped => separated.add(Area::cell(row, column)),
                    Kind::Formatted => formatted.add(Area::cell(row, column)),
                    Kind::Long => long.add(Area::cell(row, column)),
                    Kind::Text => {}
                }
                json!(field).to_string()
            };
            rows.push(&(0..).zip(fields).map(cell).collect::<Vec<_>>());
            Ok(())
        })?;
        let warnings = [
            separated.warning(
                "Numbers with a decimal comma or thousands separators were kept as text",
                " To convert them, import with input=USER_ENTERED into a spreadsheet of their locale.",
            ),
            formatted.warning(
                "Numbers with a currency, percent or other sign, or in full-width digits, were kept as text",
                " To have Sheets read them, import with input=USER_ENTERED.",
            ),
            long.warning(
                "Numbers of more than 15 digits were kept as text, since Sheets would round them",
                "",
            ),
            empty.warning("Empty rows were kept, so that every row has its number in the file", ""),
        ];
        Ok(Self { rows, delimiter, warnings: warnings.into_iter().flatten().collect() })
    }
}

impl Survey {
    /// Also refuses what Sheets would, before anything is created.
    fn of(text: &[u8], delimiter: u8) -> Result<Self> {
        let (mut survey, mut width) = (Self::default(), 0);
        each_row(text, delimiter, |row, fields| {
            if !fields.is_empty() {
                (survey.height, width) = (row as usize + 1, width.max(fields.len()));
                check_size(survey.height, width)?;
            }
            for (column, field) in (0..).zip(fields) {
                if field.len() > MAX_CELL && field.chars().count() > MAX_CELL {
                    let cell = Area::cell(row, column);
                    return Err(Error::usage(format!(
                        "cell {cell} has more than the limit of {MAX_CELL} characters"
                    ))
                    .with_hint("Shorten it, or check the delimiter and the quotes."));
                }
                let kind = numbers::kind(field);
                survey.has_decimal_point |= kind == Kind::Decimal;
                survey.has_decimal_comma |= kind == Kind::DecimalComma;
            }
            Ok(())
        })?;
        if survey.height == 0 {
            return Err(Error::usage("the CSV is empty").with_hint("Check that the export finished."));
        }
        Ok(survey)
    }
}

/// Visits each row's fields, without the empty ones at its end.
fn each_row(text: &[u8], delimiter: u8, mut visit: impl FnMut(u32, &[&str]) -> Result<()>) -> Result<()> {
    let (mut reader, mut record) = (dialect::reader(text, delimiter), StringRecord::new());
    let unreadable = |error: csv::Error| Error::usage(format!("the CSV cannot be read: {error}"));
    let mut row = 0;
    while reader.read_record(&mut record).map_err(unreadable)? {
        let width = record.len() - record.iter().rev().take_while(|field| field.is_empty()).count();
        check_size(1, width)?;
        visit(row, &record.iter().take(width).collect::<Vec<_>>())?;
        row += 1;
    }
    Ok(())
}

impl Tally {
    fn add(&mut self, cell: Area) {
        if self.count == 0 {
            self.first = cell;
        }
        self.count += 1;
    }

    fn warning(&self, what: &str, advice: &str) -> Option<String> {
        (self.count > 0).then(|| format!("{what} ({}, first at {}).{advice}", self.count, self.first))
    }
}

#[cfg(test)]
mod tests {
    use gatehouse_sdk::Value;
    use proptest::prelude::*;

    use super::*;

    const SAMPLE: &str = "Plant,Price,Note\nCafé fern,7.25,\"Tall, narrow\"\nSedge,36,00123\n";

    fn read(bytes: impl AsRef<[u8]>) -> (Value, Vec<String>) {
        let Table { rows, warnings, .. } = Table::read(bytes.as_ref(), None, Input::Raw).unwrap();
        (format!("[{}]", rows.text(0..rows.height())).parse().unwrap(), warnings)
    }

    #[test]
    fn every_way_of_saving_the_sample_reads_the_same() {
        let with =
            |delimiter: &str| SAMPLE.replace(',', delimiter).replace(&format!("Tall{delimiter}"), "Tall,");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{}", with("\t")).encode_utf16().flat_map(bytes).collect()
        };
        let texts = [
            SAMPLE.to_owned(),
            format!("\u{feff}{SAMPLE}"),
            SAMPLE.replace('\n', "\r\n"),
            SAMPLE.replace('\n', "\r"),
            SAMPLE.trim_end().to_owned(),
            format!("{SAMPLE}\n  \n,,\n"),
            SAMPLE.replace('\n', ",\n"),
            with(";"),
            with(", "),
            with(" , "),
            format!("sep=;\r\n{}", with(";")),
            format!("```csv\n{SAMPLE}```\n"),
            SAMPLE.replace("7.25", "\"7.25\""),
        ];
        let files =
            texts.map(String::into_bytes).into_iter().chain([u16::to_le_bytes, u16::to_be_bytes].map(utf16));
        let clean =
            json!([["Plant", "Price", "Note"], ["Café fern", 7.25, "Tall, narrow"], ["Sedge", 36, "00123"]]);
        for file in files {
            assert_eq!(read(&file), (clean.clone(), vec![]), "{}", String::from_utf8_lossy(&file));
        }
    }

    #[test]
    fn title_empty_and_ragged_rows_keep_their_places() {
        let (rows, warnings) = read("Order\r\n\r\na,b,c\r\n,,\r\n,5\" pot\r\n\" x\r\ny \"\r\n");
        assert_eq!(rows, json!([["Order"], [], ["a", "b", "c"], [], ["", "5\" pot"], [" x\r\ny "]]));
        assert!(warnings[0].starts_with("Empty rows were kept") && warnings[0].contains("(2, first at A2)"));
    }

    #[test]
    fn numbers_of_another_locale_are_never_guessed() {
        let (rows, warnings) = read("a;b\n1.200;7,25\n");
        assert_eq!(rows[1], json!(["1.200", "7,25"]));
        assert!(warnings[0].contains("decimal comma") && warnings[0].contains("(2, first at A2)"));
        assert_eq!(read("a;b\n1.200;4\n").0[1], json!(["1.200", 4]));
        assert_eq!(read("a;b\n1.125;4.5\n").0[1], json!([1.125, 4.5]));
        assert_eq!(read("a,b\n1.125,4\n").0[1], json!([1.125, 4]));
    }

    #[test]
    fn a_formatted_number_stays_text_with_a_warning() {
        let (rows, warnings) = read("3,$14.5,(7.75)");
        assert_eq!(rows, json!([[3, "$14.5", "(7.75)"]]));
        assert!(warnings[0].contains("currency") && warnings[0].contains("(2, first at B1)"));
    }

    #[test]
    fn what_sheets_cannot_hold_is_refused() {
        let refusal = |text: String| Table::read(text.as_bytes(), None, Input::Raw).unwrap_err().to_string();
        assert_eq!(refusal("\n,,\n".into()), "the CSV is empty");
        assert!(refusal(format!("a,{}", "x".repeat(MAX_CELL + 1))).starts_with("cell B1 has more than"));
        assert!(refusal("x,".repeat(18_279)).contains("more than a spreadsheet holds"));
        assert!(refusal("x,".repeat(10_000) + &"\nx".repeat(1000)).starts_with("1001 rows by 10000 columns"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_text_comes_back_unchanged(
            rows in prop::collection::vec(prop::collection::vec("[a,;\t \"\r\n=é😀]{1,6}", 1..4), 1..6),
        ) {
            let quoted = |field: &String| format!("\"{}\"", field.replace('"', "\"\""));
            let lines: Vec<_> = rows.iter().map(|row| row.iter().map(quoted).collect::<Vec<_>>().join(", ")).collect();
            let table = Table::read(lines.join("\r\n").as_bytes(), Some(","), Input::Raw).unwrap();
            prop_assert_eq!(format!("[{}]", table.rows.text(0..rows.len())), json!(rows).to_string());
        }

        #[test]
        fn any_text_gives_json_or_an_error(text in "[-0-2eE.,; \"\r\n\t`]{0,24}") {
            if let Ok(Table { rows, .. }) = Table::read(text.as_bytes(), None, Input::Raw) {
                let json = format!("[{}]", rows.text(0..rows.height()));
                prop_assert!(json.parse::<Value>().is_ok());
            }
        }
    }
}
