//! The text of DOCX, XLSX and PPTX files as a person would see it, and the cell values of a workbook.
//!
//! Elements are matched by their local names, so Strict OOXML and unusual prefixes read alike.

#![warn(missing_docs)]

mod color;
mod dates;
mod docx;
mod drawing;
mod error;
mod grid;
mod line;
mod math;
mod number_format;
mod numerals;
mod package;
mod pptx;
mod report;
#[cfg(test)]
mod samples;
mod symbols;
mod xlsx;
mod xml;

use package::Package;
use report::{Report, Warning};

pub use error::Error;
pub use package::is_container;
pub use report::{OtherReader, Reading};
pub use xlsx::{Sheet, Value, Workbook};

/// The most bytes that are unzipped for the text of one file. Pictures and videos are never unzipped.
const MAX_UNZIPPED_BYTES: u64 = 100_000_000;

/// The text of a document, workbook or deck. Its content says which it is.
pub fn text(bytes: &[u8], other: OtherReader) -> Result<Reading, Error> {
    let report =
        Report::with_readers(MAX_UNZIPPED_BYTES, |bytes, report| read(Package::open(bytes, report)?), other);
    let text = read(Package::open(bytes, report.clone())?);
    report.check()?;
    let mut text = text?;
    // Unicode's tag characters are drawn as nothing, and can spell a whole sentence.
    let length = text.len();
    text.retain(|letter| !('\u{e0000}'..='\u{e007f}').contains(&letter));
    if text.len() < length {
        report.warn(Warning::Hidden);
    }
    Ok((text, report.warnings()))
}

fn read(package: Package) -> Result<String, Error> {
    let main = package.main_part()?;
    let mut text = match package.root_name(&main.path)?.as_str() {
        "document" | "body" => docx::text(&package, &main),
        "workbook" => Workbook::of(package, main)?.text(),
        "presentation" => pptx::text(&package, &main),
        _ => Err(Error::NotOffice),
    }?;
    // A tab at either end is an empty cell.
    text.truncate(text.trim_end_matches(['\n', ' ']).len());
    text.drain(..text.len() - text.trim_start_matches('\n').len());
    Ok(text)
}
