//! From CSV as people save it to CSV as the `csv` crate reads it.

use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder};
use gatehouse_sdk::{Error, Result};

/// In rising order of preference: commas are common in the text of any file, tabs are not.
const DELIMITERS: [u8; 4] = *b"|,;\t";

const SAMPLE_RECORDS: usize = 100;

/// Regular CSV and its delimiter.
pub fn regular(bytes: &[u8], delimiter: Option<&str>) -> Result<(Vec<u8>, u8)> {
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
    let delimiter = match delimiter.filter(|given| !given.is_empty()) {
        Some(given) => named(given)?,
        None => declared.unwrap_or_else(|| detect(body)),
    };
    let start = body.as_ptr().addr() - text.as_ptr().addr();
    let tidied = tidy(body.as_bytes(), delimiter).map_err(|at| {
        Error::usage(format!("the quote on line {} is never closed", line_at(text.as_bytes(), start + at)))
            .with_hint("Close it, and write a quote inside a quoted field as two quotes.")
    })?;
    Ok((tidied, delimiter))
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
    let score = |delimiter: u8| {
        let records: Vec<_> =
            reader(text.as_bytes(), delimiter).into_byte_records().take(SAMPLE_RECORDS).flatten().collect();
        let widths: Vec<_> = records.iter().map(|record| record.len()).filter(|width| *width > 1).collect();
        let even = widths.iter().map(|width| widths.iter().filter(|other| *other == width).count()).max();
        let quotes =
            records.iter().flat_map(|record| record.as_slice()).filter(|byte| **byte == b'"').count();
        // A sign in a few lines of a single column is text.
        let is_common = widths.len() * 2 >= records.len().max(1);
        (is_common || delimiter == b',').then_some((widths.len(), even, Reverse(quotes)))
    };
    DELIMITERS.into_iter().max_by_key(|delimiter| score(*delimiter)).unwrap_or(b',')
}

/// Covers what the `csv` crate would misread without a word: spaces around a field, which hide its opening
/// quote; blank lines, which it drops; and a quote that never closes, whose offset is the error.
fn tidy(text: &[u8], delimiter: u8) -> Result<Vec<u8>, usize> {
    let mut tidied = Vec::with_capacity(text.len());
    let is_space = |byte: &&u8| **byte == b' ' && delimiter != b' ';
    let (mut at, mut starts_line) = (0, true);
    while at < text.len() {
        at += text[at..].iter().take_while(is_space).count();
        let closed = if text.get(at) == Some(&b'"') { after_quotes(text, at).ok_or(at)? } else { at };
        let end = closed
            + text[closed..].iter().take_while(|byte| ![delimiter, b'\r', b'\n'].contains(byte)).count();
        let field = &text[at..end - text[closed..end].iter().rev().take_while(is_space).count()];
        let ends_line = text.get(end) != Some(&delimiter);
        tidied.extend_from_slice(if field.is_empty() && starts_line && ends_line { b"\"\"" } else { field });
        tidied.push(if ends_line { b'\n' } else { delimiter });
        at = end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 };
        starts_line = ends_line;
    }
    Ok(tidied)
}

/// The offset after the quote that closes the one at `opening`.
fn after_quotes(text: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening;
    while text.get(at) == Some(&b'"') {
        at += 2 + text[at + 1..].iter().position(|byte| *byte == b'"')?;
    }
    Some(at)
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
        let refusal = |bytes: &[u8], delimiter| regular(bytes, delimiter).unwrap_err().to_string();
        assert!(
            refusal(b"a\r\nCaf\xe9", None).starts_with("line 2 has a NUL, or bytes that are neither UTF-8")
        );
        assert!(refusal(b"a\0,\0b\0", None).starts_with("line 1 has a NUL"));
        assert_eq!(refusal(b"sep=,\na,b\nc,\"d\"\"\ne,f", None), "the quote on line 3 is never closed");
        assert_eq!(refusal(b"a", Some(";;")), "the delimiter \";;\" cannot be used");
    }
}
