//! Drive converts a CSV file as if each field were typed into its cell, which damages phone numbers and codes.

use gatehouse_sdk::files::{self, Source};
use gatehouse_sdk::{Error, Result};

/// The largest file that Drive converts to a Sheet.
const MAX_CONVERTED_BYTES: u32 = 100 << 20;

/// Refuses a file of `mime_type` that is a table with a field which Drive's conversion would change.
pub fn check(mime_type: &str, content: &[u8]) -> Result<()> {
    let Some(delimiter) = delimiter(mime_type) else { return Ok(()) };
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(content);
    for (number, row) in (1_u64..).zip(reader.byte_records().flatten()) {
        if row.iter().any(is_damaged) {
            let problem = format!(
                "row {number} has a phone number or code that Drive would turn into a number or an error"
            );
            return Err(Error::usage(problem).with_hint(
                "Import the file with sheets_import_csv, which keeps such text, or leave out convert.",
            ));
        }
    }
    Ok(())
}

/// The same for a local file.
pub fn check_file(mime_type: &str, file: &Source) -> Result<()> {
    delimiter(mime_type).map_or(Ok(()), |_| check(mime_type, &files::read(file, MAX_CONVERTED_BYTES)?))
}

fn delimiter(mime_type: &str) -> Option<u8> {
    match &*mime_type.split(';').next()?.trim().to_ascii_lowercase() {
        "text/csv" => Some(b','),
        "text/tab-separated-values" => Some(b'\t'),
        _ => None,
    }
}

/// Sheets drops leading zeros, keeps 15 digits, and takes what follows a plus sign for a sum.
fn is_damaged(field: &[u8]) -> bool {
    let digits = field.iter().filter(|sign| sign.is_ascii_digit()).count();
    match field.trim_ascii() {
        [b'+', rest @ ..] => {
            digits >= 7 && rest.iter().all(|sign| sign.is_ascii_digit() || b" ()-/".contains(sign))
        }
        code if code.len() != digits => false,
        code => digits > 15 || matches!(code, [b'0', _, ..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_table_with_a_phone_number_or_code_is_refused() {
        for field in ["+44 20 7946 0000", "\"+4420794600\"", "00123", "1234567890123456"] {
            let table = format!("a,b\r\n1,{field}\r\n");
            let refusal = check("Text/CSV; charset=utf-8", table.as_bytes()).unwrap_err();
            assert!(refusal.to_string().starts_with("row 2"), "{field}");
            assert!(check("text/plain", table.as_bytes()).is_ok());
        }
        assert!(check("text/csv", b"0,0.5,+5,+1234567.5,2027-01-02,09:30,\"1,05\",=SUM(A1),").is_ok());
        assert!(check("text/tab-separated-values", b"a\t007").is_err());
    }
}
