//! From CSV as people save it to CSV as the `csv` crate reads it.

use std::cmp::Reverse;

use csv::{ByteRecord, Reader, ReaderBuilder};
use gatehouse_sdk::{Error, Result, json};

use super::quotes;
use crate::numbers::{self, Kind};
use crate::tools::Decimal;

/// In rising order of preference: commas are common in the text of any file, tabs are not.
const DELIMITERS: [u8; 4] = *b"|,;\t";

const SAMPLE_RECORDS: usize = 100;

#[derive(Debug)]
pub struct Regular {
    pub text: Vec<u8>,
    pub delimiter: u8,
    /// A warning, if the delimiter or a quote has another reading that is as likely.
    pub doubt: Option<String>,
}

pub fn regular(bytes: &[u8], delimiter: Option<&str>, decimal: Option<Decimal>) -> Result<Regular> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if let Some(at) = text.find(|sign| sign == '\0' || (malformed && sign == char::REPLACEMENT_CHARACTER)) {
        let line = line_at(text.as_bytes(), at);
        return Err(Error::usage(format!(
            "line {line} has a NUL, or bytes that are neither UTF-8 nor UTF-16 with a byte-order mark"
        ))
        .with_hint(
            "Save the file as CSV UTF-8, or set encoding: Excel's plain CSV is windows-1252 in Western Europe \
             and the Americas. For a workbook, use drive_create_file with convert.",
        ));
    }
    let (declared, body) = without_sep_line(without_fence(&text));
    let given = delimiter.filter(|given| !given.is_empty()).map(named).transpose()?;
    let (delimiter, mut doubt) = match given.or(declared).ok_or_else(|| detect(body)) {
        Ok(known) => (known, None),
        Err(b',') => commas_or_one_column(body, decimal),
        Err(detected) => (detected, None),
    };
    let start = body.as_ptr().addr() - text.as_ptr().addr();
    let line = |at: usize| line_at(text.as_bytes(), start + at);
    let tidied = quotes::tidy(body.as_bytes(), delimiter).map_err(|flaw| {
        Error::usage(format!("the quote on line {} {}", line(flaw.at), flaw.fault))
            .with_hint("Put quotes around the whole field, and write a quote inside it as two quotes.")
    })?;
    if let Some(at) = tidied.ditto {
        let both = format!("quote on line {} may be a ditto mark or open a field of several lines", line(at));
        let ditto = "Write a ditto mark as four quotes.";
        if given.is_none() {
            return Err(Error::usage(format!("the {both}"))
                .with_hint(format!("{ditto} If it opens a field, set delimiter.")));
        }
        doubt = Some(format!("The {both}, and was read as the latter. {ditto}"));
    }
    Ok(Regular { text: tidied.text, delimiter, doubt })
}

/// Where semicolons separate fields, a file of one column has no delimiter, and its commas are not quoted.
fn commas_or_one_column(text: &str, decimal: Option<Decimal>) -> (u8, Option<String>) {
    const KEPT: &str = "The file was read as one column with decimal commas. \
        If its commas separate columns, import it with delimiter=\",\".";
    const UNIT_SEPARATOR: u8 = 0x1f;
    let unused =
        b";|\t".iter().copied().find(|sign| !text.as_bytes().contains(sign)).unwrap_or(UNIT_SEPARATOR);
    let split = format!(
        "The commas may be decimal signs or part of the text, but were taken as delimiters. \
         If the file has one column, import it with delimiter={}.",
        json!(char::from(unused))
    );
    let lines = || text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let with_commas = || lines().filter(|line| line.contains(','));
    if with_commas().next().is_none() || decimal == Some(Decimal::Point) {
        return (b',', None);
    }
    let has_header = lines().next().is_some_and(|line| !line.contains(','));
    // Under a header without a comma, a few fields such as "about 7,5" do not make a second column.
    let others = with_commas().filter(|line| !is_number(line)).count();
    let is_mostly_numbers = others * 2 < with_commas().count();
    if others > 0 && !(has_header && is_mostly_numbers && with_commas().next().is_some_and(is_number)) {
        let is_prose =
            |line: &str| line.split(',').skip(1).all(|rest| rest.starts_with(' ')) && !line.contains('"');
        let may_be_one_field = |line: &str| is_prose(line) || has_only_decimal_commas(line.as_bytes());
        let is_doubtful = (has_header || is_mostly_numbers)
            && with_commas().filter(|line| !is_number(line)).all(may_be_one_field);
        return (b',', is_doubtful.then_some(split));
    }
    // As two fields, 1.234,50 and 7,05 would be odd ones.
    let is_telling = |line: &str| {
        line.split_once(',')
            .is_some_and(|(whole, cents)| whole.contains('.') || (cents.starts_with('0') && cents.len() > 1))
    };
    match decimal {
        Some(_) => (unused, None),
        None if has_header || with_commas().any(is_telling) => (unused, Some(KEPT.to_owned())),
        None => (b',', Some(split)),
    }
}

/// Whether `line` is one number with a comma. It may have a plus sign, or a dash for its cents as in `12,-`.
fn is_number(line: &str) -> bool {
    let Some((whole, cents)) = without_unit(line).trim_start_matches(['+', '±']).split_once(',') else {
        return false;
    };
    let after_dash = cents.trim_start_matches(['-', '–', '—']);
    let is_dash = after_dash != cents && !after_dash.contains(|sign: char| sign.is_ascii_digit());
    let number = if is_dash { format!("{whole},0{after_dash}") } else { format!("{whole},{cents}") };
    !cents.contains(',') && numbers::kind(&number) != Kind::Text
}

/// The number in `12,5 kg`, `EUR 9,90` or `R$ 9,90`. Any other word before it may start a field of its own.
fn without_unit(line: &str) -> &str {
    let is_word = |word: &str| !word.contains(|sign: char| sign.is_ascii_digit() || ",\"".contains(sign));
    let is_currency = |word: &str| {
        word.ends_with('$')
            || ["EUR", "USD", "GBP", "CHF", "SEK", "NOK", "DKK", "PLN", "kr", "kr."].contains(&word)
    };
    match (line.split_once(char::is_whitespace), line.rsplit_once(char::is_whitespace)) {
        (Some((unit, number)), _) if is_word(unit) && is_currency(unit) => number,
        (_, Some((number, unit))) if is_word(unit) => number,
        _ => line,
    }
}

/// Whether `line` has commas, and each stands between two digits.
fn has_only_decimal_commas(line: &[u8]) -> bool {
    let is_decimal = |three: &&[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
    let commas = line.iter().filter(|byte| **byte == b',').count();
    commas > 0 && line.windows(3).filter(is_decimal).count() == commas
}

/// Legacy encodings cannot be told apart by their bytes, so the caller names one.
pub fn to_utf8(bytes: &[u8], label: &str) -> Result<Vec<u8>> {
    let Some(encoding) = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()) else {
        return Err(Error::usage(format!("unknown encoding {label:?}"))
            .with_hint("Give a name such as windows-1252, shift_jis or utf-16le."));
    };
    let (text, used, malformed) = encoding.decode(bytes);
    if malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(Error::usage(format!("line {} is not {}", line_at(text.as_bytes(), at), used.name()))
            .with_hint("Name another encoding, or save the file as CSV UTF-8."));
    }
    Ok(text.into_owned().into_bytes())
}

pub fn reader(text: &[u8], delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text)
}

fn named(delimiter: &str) -> Result<u8> {
    match delimiter.as_bytes() {
        b"\\t" | b"tab" | b"TAB" => Ok(b'\t'),
        [sign] if !b"\"\r\n".contains(sign) => Ok(*sign),
        _ => Err(Error::usage(format!("the delimiter {delimiter:?} cannot be used"))
            .with_hint("Give one ASCII character other than a quote or a line break, or \"tab\".")),
    }
}

/// Text copied from a chat often keeps its code fence.
fn without_fence(text: &str) -> &str {
    let inner = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    inner.map_or(text, |(_language, body)| body)
}

/// Excel reads a first line such as `sep=;` as the delimiter.
fn without_sep_line(text: &str) -> (Option<u8>, &str) {
    let end = text.find(['\r', '\n']).unwrap_or(text.len());
    match text[..end].trim_matches('"').to_ascii_lowercase().as_bytes() {
        [b's', b'e', b'p', b'=', sign] => {
            let rest = &text[end..];
            (Some(*sign), rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default())
        }
        _ => (None, text),
    }
}

/// The delimiter that splits the most records, most evenly, with the fewest stray quotes.
fn detect(text: &str) -> u8 {
    // Under a header with semicolons or tabs, decimal commas must not join those of a title to outvote them.
    let header = text.split(['\r', '\n']).take(SAMPLE_RECORDS).find(|line| line.contains([';', '\t']));
    let has_header =
        header.is_some_and(|line| !line.contains('"') && !has_only_decimal_commas(line.as_bytes()));
    let is_row_of_other = |record: &ByteRecord| {
        let line = record.iter().collect::<Vec<_>>().join(&b',');
        has_header && line.iter().any(|byte| b";\t".contains(byte)) && has_only_decimal_commas(&line)
    };
    let score = |delimiter: u8| {
        let records: Vec<_> =
            reader(text.as_bytes(), delimiter).into_byte_records().take(SAMPLE_RECORDS).flatten().collect();
        let splits = |record: &&ByteRecord| {
            if delimiter == b',' { !is_row_of_other(record) } else { !is_cut_in_brackets(record) }
        };
        let widths: Vec<_> =
            records.iter().filter(splits).map(|record| record.len()).filter(|width| *width > 1).collect();
        let even = widths.iter().map(|width| widths.iter().filter(|other| *other == width).count()).max();
        let quotes =
            records.iter().flat_map(|record| record.as_slice()).filter(|byte| **byte == b'"').count();
        // A sign in a few lines of a single column is text.
        let is_common = widths.len() * 2 >= records.len().max(1);
        (is_common || delimiter == b',').then_some((widths.len(), even, Reverse(quotes)))
    };
    DELIMITERS.into_iter().max_by_key(|delimiter| score(*delimiter)).unwrap_or(b',')
}

/// Whether `record` is one field such as `Sum (EUR; net)`, cut in two.
fn is_cut_in_brackets(record: &ByteRecord) -> bool {
    let has_only = |field: &[u8], bracket, other| field.contains(&bracket) && !field.contains(&other);
    record.len() == 2 && has_only(&record[0], b'(', b')') && has_only(&record[1], b')', b'(')
}

fn line_at(text: &[u8], offset: usize) -> usize {
    let count = |sign: u8| text[..offset].iter().filter(|byte| **byte == sign).count();
    count(b'\n').max(count(b'\r')) + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delimiter_is_the_one_that_makes_a_table() {
        for (text, delimiter) in [
            ("a,b\n1,2", ','),
            ("a;b\n1,5;2,5", ';'),
            ("1,5;2,5\n3,5;4,5", ';'),
            ("Plants, spring\n\na\tb\n1\t2", '\t'),
            ("Sales, March\nPlant;Price, EUR\nFern;1,5\nMoss;2,5", ';'),
            ("Sales, March\nBy Lee, Bo\nPlant\t2026\nFern\t1,5\nMoss\t2,5", '\t'),
            ("id,refs\n1,2;3\n2,4;5", ','),
            ("a|b\n1|2", '|'),
            ("x,\"a;b\"\ny,\"c;d\"", ','),
            ("note\nsun; water\nshade\nwind", ','),
            ("one", ','),
        ] {
            assert_eq!(char::from(detect(text)), delimiter, "{text}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_line() {
        let refusal = |bytes: &[u8], delimiter| regular(bytes, delimiter, None).unwrap_err().to_string();
        assert!(
            refusal(b"a\r\nCaf\xe9", None).starts_with("line 2 has a NUL, or bytes that are neither UTF-8")
        );
        assert!(refusal(b"a\0,\0b\0", None).starts_with("line 1 has a NUL"));
        assert_eq!(refusal(b"sep=,\na,b\nc,\"d\"\"\ne,f", None), "the quote on line 3 is never closed");
        assert_eq!(refusal(b"a", Some(";;")), "the delimiter \";;\" cannot be used");
    }
}
