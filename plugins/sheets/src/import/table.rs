//! From a CSV file to rows for Google.

use csv::StringRecord;
use gatehouse_sdk::{Error, Result, json};

use super::decimals::{self, Evidence, Sign};
use super::dialect::{self, Regular};
use crate::a1::Area;
use crate::numbers::{self, Kind};
use crate::tools::{Decimal, Input};
use crate::write::rows::{self, Rows, check_size};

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
    columns: Vec<Evidence>,
}

/// Cells or rows that draw the same warning.
#[derive(Default)]
struct Tally {
    count: usize,
    first: Area,
}

impl Table {
    pub fn read(
        bytes: &[u8],
        delimiter: Option<&str>,
        decimal: Option<Decimal>,
        input: Input,
    ) -> Result<Self> {
        let Regular { text, delimiter, doubt } = dialect::regular(bytes, delimiter, decimal)?;
        let survey = Survey::of(&text, delimiter)?;
        let signs = decimals::signs(&survey.columns, delimiter);
        let number = |column: u32, field: &str, kind: Kind| {
            let sign = match (decimal, signs[column as usize]) {
                (Some(sign), _) | (None, Sign::Shown(sign)) => sign,
                (None, sign) if kind == Kind::Ambiguous && (sign == Sign::Unknown || field.contains(',')) => {
                    return None;
                }
                _ => Decimal::Point,
            };
            numbers::read(field, sign)
        };
        let mut rows = Rows::default();
        let [mut ambiguous, mut guessed, mut formatted, mut long, mut empty] = <[Tally; 5]>::default();
        each_row(&text, delimiter, |row, fields| {
            if row as usize >= survey.height {
                return Ok(());
            }
            if fields.is_empty() {
                empty.add(Area::cell(row, 0));
            }
            let cell = |(column, field): (u32, &&str)| {
                let (kind, address) = (numbers::kind(field), Area::cell(row, column));
                match kind {
                    Kind::Number | Kind::Separated(_) | Kind::Ambiguous => {
                        match number(column, field, kind) {
                            Some(number) => {
                                if kind == Kind::Ambiguous
                                    && decimal.is_none()
                                    && signs[column as usize] == Sign::LikelyPoint
                                {
                                    guessed.add(address);
                                }
                                return number;
                            }
                            None => ambiguous.add(address),
                        }
                    }
                    Kind::Formatted if input == Input::Raw => formatted.add(address),
                    Kind::Long => long.add(address),
                    Kind::Formatted | Kind::Text => {}
                }
                match (input, kind) {
                    (Input::Raw, _) => json!(field).to_string(),
                    (_, Kind::Formatted | Kind::Text) => {
                        rows::as_typed(&json!(field).to_string()).into_owned()
                    }
                    _ => json!(format!("'{field}")).to_string(),
                }
            };
            rows.push(&(0..).zip(fields).map(cell).collect::<Vec<_>>());
            Ok(())
        })?;
        let warnings = [
            doubt,
            guessed.warning(
                "A point before three digits was taken as the decimal sign, but could be a separator",
                " If 1.234 is over a thousand, import with decimal=comma.",
            ),
            ambiguous.warning(
                "Numbers were kept as text where a point or comma could be either the decimal sign or a separator",
                " To convert them, import with decimal=point or decimal=comma.",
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
                survey.columns.resize(width, Evidence::default());
            }
            for (column, field) in (0..).zip(fields) {
                if field.len() > MAX_CELL && field.chars().count() > MAX_CELL {
                    let cell = Area::cell(row, column);
                    return Err(Error::usage(format!(
                        "cell {cell} has more than the limit of {MAX_CELL} characters"
                    ))
                    .with_hint("Shorten it, or check the delimiter and the quotes."));
                }
                survey.columns[column as usize].add(field, numbers::kind(field));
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
        let Table { rows, warnings, .. } = Table::read(bytes.as_ref(), None, None, Input::Raw).unwrap();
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
    fn the_decimal_sign_is_the_one_that_the_column_or_the_file_shows() {
        for (text, row) in [
            ("1.200;7,25;1.234,5\n", json!([1200, 7.25, 1234.5])),
            ("1.125;4.5;1,200\n", json!([1.125, 4.5, 1200])),
            ("\"1,234.5\",\"2,000\",3\n", json!([1234.5, 2000, 3])),
            ("1.125,4,x\n", json!([1.125, 4, "x"])),
            ("1,125\t1.5\n2,5\t2.5\n", json!([1.125, 1.5])),
        ] {
            let (rows, warnings) = read(text);
            assert_eq!((&rows[0], warnings), (&row, vec![]), "{text}");
        }
    }

    #[test]
    fn a_number_with_two_readings_stays_text_until_the_sign_is_named() {
        for (text, kept) in [
            ("1.200;4", "1.200"),
            ("\"1,200\",4", "1,200"),
            ("\"1,2\",4.5", "1,2"),
            ("1,2;a\n1,2,3;b", "1,2"),
        ] {
            let (rows, warnings) = read(text);
            assert!(rows[0][0] == kept && warnings[0].contains("(1, first at A1). To convert"), "{text}");
        }
        let named = Table::read(b"1.200;4", None, Some(Decimal::Comma), Input::Raw).unwrap();
        assert_eq!((named.rows.text(0..1), named.warnings.len()), ("[1200,4]", 0));
    }

    #[test]
    fn commas_in_a_single_column_are_decimal_signs_or_draw_a_warning() {
        assert_eq!(read("Pris\n12,5\n3\n-0,75\n").0, json!([["Pris"], [12.5], [3], [-0.75]]));
        assert_eq!(read("2.500,75\n4,5\n").0, json!([[2500.75], [4.5]]));
        for (text, row) in [("1,2\n3,4\n", json!([3, 4])), ("Name\nLee, Bo\n", json!(["Lee", "Bo"]))] {
            let (rows, warnings) = read(text);
            assert!(rows[1] == row && warnings[0].contains("taken as delimiters"), "{text}");
        }
        assert_eq!(read("Pris\n1,5\nca. 2,5\n3,5\n").0, json!([["Pris"], [1.5], ["ca. 2,5"], [3.5]]));
        for field in ["1.234,50 EUR", "12,5 kg", "R$ 9,90", "CHF 9,90"] {
            assert_eq!(read(format!("Sum\n{field}\n{field}\n")).0, json!([["Sum"], [field], [field]]));
        }
        assert!(read("Size\n1,5m\n2,5m\n").1[0].contains("taken as delimiters"));
        assert_eq!(read("Rooms\nRoom 1,25\nRoom 2,30\n").0[1], json!(["Room 1", 25]));
        assert!(read("Pris, NOK\n1,5\n3,5\n").1[0].contains("taken as delimiters"));
        assert_eq!(read("x,y\n1,2\n"), (json!([["x", "y"], [1, 2]]), vec![]));
    }

    #[test]
    fn a_single_column_of_amounts_is_not_split() {
        for (text, rows) in [
            ("Sum (EUR; net)\n1.234,75\n7,25", json!([["Sum (EUR; net)"], [1234.75], [7.25]])),
            ("Sum (EUR; net)\n7,25", json!([["Sum (EUR; net)"], [7.25]])),
            ("Sum\n1,5\n2,5\na;b|c\td", json!([["Sum"], [1.5], [2.5], ["a;b|c\td"]])),
            ("Sum\n12,-\n7,-- €\n1.200,–", json!([["Sum"], ["12,-"], ["7,-- €"], ["1.200,–"]])),
            ("Sum\n+1.234,50\n+7,25", json!([["Sum"], ["+1.234,50"], ["+7,25"]])),
        ] {
            let (cells, warnings) = read(text);
            assert!(cells == rows && warnings[0].contains("read as one column"), "{text}: {cells}");
        }
        assert_eq!(read("Points\n12,-5\n7,-3").0[1], json!([12, -5]));
        assert!(read("Name; role\nLee, Bo\nAli, Jo").1[0].contains("delimiter=\"|\""));
    }

    #[test]
    fn points_that_may_group_thousands_are_never_silently_decimal() {
        for text in [
            "Part\tCount\nBolt\t1.200\nNut\t950\nNail\t12.345",
            "Part|Count\nBolt|1.200\nNail|12.000",
            "Count\n1.200\n950\n12.000",
            "Date;Count\n24.12;1.200\n25.12;15.000",
            "Date;Count\n24.12;1.200\n25.12;15.678",
            "Time;Count\n9.30;1.200\n9.45;15.000",
            "Time\tCount\n9.30\t1.200\n9.45\t950",
        ] {
            let (rows, warnings) = read(text);
            let count = rows[1].as_array().unwrap().last().unwrap();
            assert!(count == "1.200" && warnings[0].contains("decimal=comma"), "{text}");
        }
        assert_eq!(read("24.12;1.200;7,25").0[0], json!([24.12, 1200, 7.25]));
        let (rows, warnings) = read("a\t1.234\nb\t2.345");
        assert!(rows[0][1] == json!(1.234) && warnings[0].contains("could be a separator (2, first at B1)"));
    }

    #[test]
    fn measurements_are_numbers_without_a_warning() {
        for text in ["a\t1.234\nb\t0.512", "0.512\t1.234\t1.000\n0.3\t2\t2.000", "a,1.234\nb,950\nc,1.200"] {
            let (rows, warnings) = read(text);
            assert_eq!((&rows[0][1], warnings), (&json!(1.234), vec![]), "{text}");
        }
    }

    #[test]
    fn ditto_marks_do_not_silently_swallow_rows() {
        for text in [
            "size,note\n5,\"\n6,\"\n7,x",
            "size;note\r\n\";5\r\nx;6\r\n\";7\r\nTotal",
            "a,b,c\n\"Lee, Bo\", \" ,1\nAli, \" ,2",
            "a,b,c\n5,\",x\n6,y,\"",
        ] {
            let refusal = Table::read(text.as_bytes(), None, None, Input::Raw).unwrap_err().to_string();
            assert!(refusal.starts_with("the quote on line 2 may be a ditto mark"), "{text}");
        }
        let named = Table::read(b"a,b\n5,\"\n6,\"", Some(","), None, Input::Raw).unwrap();
        assert!(named.rows.height() == 2 && named.warnings[0].contains("ditto mark"));
        assert_eq!(read("Title\na\tb\n5\t\"\n6\t\"").0[3], json!([6, "\""]));
    }

    #[test]
    fn a_quoted_field_may_have_several_lines() {
        for field in ["x\ny,z", "\nHello, world", "\nHello, world\n", "\n", "Dear Bo,\nthanks,"] {
            for (line, row) in
                [(format!("1,\"{field}\""), json!([1, field])), (format!("\"{field}\",1"), json!([field, 1]))]
            {
                assert_eq!(read(format!("a,b\n{line}\n2,3")), (json!([["a", "b"], row, [2, 3]]), vec![]));
            }
        }
    }

    #[test]
    fn quotes_that_do_not_enclose_a_field_are_part_of_it() {
        assert_eq!(read("\"Red\" maple\t1\n\"Oak\"\t2\n").0, json!([["\"Red\" maple", 1], ["\"Oak\"", 2]]));
        assert_eq!(read("a\tb\n\"open\t2\n").0[1], json!(["\"open", 2]));
        assert_eq!(read("a\t\"\nb\t\"\n").0, json!([["a", "\""], ["b", "\""]]));
        assert_eq!(read("\"Red\" maple,\"a,b\"\n").0, json!([["\"Red\" maple", "a,b"]]));
        for text in ["a,b\n\"say \"hi\", ok\",1", "a,b\n\"Lee, Bo\" Jr,1"] {
            let refusal = Table::read(text.as_bytes(), None, None, Input::Raw).unwrap_err().to_string();
            assert_eq!(refusal, "the quote on line 2 closes before its field ends");
        }
    }

    #[test]
    fn a_formatted_number_stays_text_with_a_warning() {
        let (rows, warnings) = read("3,$14.5,(7.75)");
        assert_eq!(rows, json!([[3, "$14.5", "(7.75)"]]));
        assert!(warnings[0].contains("currency") && warnings[0].contains("(2, first at B1)"));
    }

    #[test]
    fn what_sheets_cannot_hold_is_refused() {
        let refusal =
            |text: String| Table::read(text.as_bytes(), None, None, Input::Raw).unwrap_err().to_string();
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
            let table = Table::read(lines.join("\r\n").as_bytes(), Some(","), None, Input::Raw).unwrap();
            prop_assert_eq!(format!("[{}]", table.rows.text(0..rows.len())), json!(rows).to_string());
        }

        #[test]
        fn any_text_gives_json_or_an_error(text in "[-0-2eE.,; \"\r\n\t`]{0,24}") {
            if let Ok(Table { rows, .. }) = Table::read(text.as_bytes(), None, None, Input::Raw) {
                let json = format!("[{}]", rows.text(0..rows.height()));
                prop_assert!(json.parse::<Value>().is_ok());
            }
        }
    }
}
