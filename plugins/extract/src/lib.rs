//! The text of PDF, DOCX, XLSX and text files, for tools that read a file to a model.
//!
//! [`text`] is the whole interface. The parsers meet other people's files, so they belong inside the
//! sandbox: a PDF that makes its parser panic or exhaust memory costs that one call.

#![warn(missing_docs)]

mod archive;
mod docx;
mod drawing;
mod pdf;
mod xlsx;

use std::fmt;

/// The most bytes that a DOCX or XLSX file may unzip to, and the most text taken from a workbook.
pub const MAX_UNZIPPED_BYTES: u64 = 100_000_000;

/// Why a file has no text to give. Its message holds the cause and the next step, and nothing from the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Not one of the kinds that can be read.
    Unsupported,
    /// Not a well-formed file of the named kind.
    Damaged(&'static str),
    /// A PDF that needs a password, or is encrypted with AES.
    Encrypted,
    /// A PDF of pictures alone.
    NoText,
    /// Past [`MAX_UNZIPPED_BYTES`].
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported => f.write_str("the file is not a PDF, DOCX, XLSX or UTF-8 text file"),
            Self::Damaged(kind) => write!(f, "the {kind} file is damaged or protected by a password"),
            Self::Encrypted => f.write_str("the PDF is encrypted, with a password or against editing"),
            Self::NoText => f.write_str("the PDF holds no text and may be a scan"),
            Self::TooLarge => {
                write!(f, "the file unzips to more than the limit of {} MB", MAX_UNZIPPED_BYTES / 1_000_000)
            }
        }?;
        f.write_str("; leave out as_text to get the file itself")
    }
}

impl std::error::Error for Error {}

/// The text of a file. A workbook becomes CSV, each sheet under a `# name` line.
///
/// The MIME type says what the file is, or else the extension of `name`: mail often labels every
/// attachment `application/octet-stream`.
pub fn text(bytes: &[u8], mime_type: &str, name: &str) -> Result<String, Error> {
    const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
    const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

    let mime_type = mime_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let extension = name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
    let kind = match mime_type.as_str() {
        "application/pdf" => "pdf",
        DOCX => "docx",
        XLSX => "xlsx",
        other if other.starts_with("text/") => "txt",
        _ => &extension,
    };
    match kind {
        "pdf" => pdf::text(bytes),
        "docx" => docx::text(bytes),
        "xlsx" => xlsx::text(bytes),
        _ => plain(bytes).ok_or(Error::Unsupported),
    }
}

/// `bytes` as text, if they are UTF-8, or UTF-16 with a byte order mark, and hold no NUL.
pub fn plain(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed && !text.contains('\0')).then(|| text.into_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_byte_order_mark_makes_no_difference() {
        for bytes in [&b"Caf\xc3\xa9"[..], b"\xef\xbb\xbfCaf\xc3\xa9", b"\xff\xfeC\0a\0f\0\xe9\0"] {
            assert_eq!(text(bytes, "text/csv; charset=utf-8", "a.csv").unwrap(), "Café");
        }
    }

    #[test]
    fn binary_data_is_never_passed_off_as_text() {
        assert_eq!(text(b"\x89PNG\r\n", "image/png", "a.png"), Err(Error::Unsupported));
        assert_eq!(text(b"a\0b", "text/plain", "a.txt"), Err(Error::Unsupported));
    }

    #[test]
    fn the_extension_decides_only_when_the_type_does_not() {
        assert_eq!(text(b"x", "application/octet-stream", "A.DOCX"), Err(Error::Damaged("DOCX")));
        assert_eq!(text(b"x", "Application/PDF", "a.docx"), Err(Error::Damaged("PDF")));
        assert_eq!(text(b"x", "text/plain", "a.pdf").unwrap(), "x");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn noise_is_refused_as_damaged(noise: Vec<u8>) {
            for (start, name) in [("%PDF-1.4\n", "a.pdf"), ("PK\x03\x04", "a.docx"), ("PK\x03\x04", "a.xlsx")] {
                let outcome = text(&[start.as_bytes(), &noise].concat(), "", name);
                prop_assert!(matches!(outcome, Err(Error::Damaged(_))));
            }
        }
    }
}
