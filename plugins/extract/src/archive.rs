//! The zip container of Office files.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use crate::{Error, MAX_UNZIPPED_BYTES};

/// Opens a file of the named kind, once it is known to unzip to no more than the limit.
pub fn open<'a>(bytes: &'a [u8], kind: &'static str) -> Result<ZipArchive<Cursor<&'a [u8]>>, Error> {
    open_within(bytes, kind, MAX_UNZIPPED_BYTES)
}

/// The sizes that an archive declares may be false, so every part is unzipped and counted.
fn open_within<'a>(
    bytes: &'a [u8],
    kind: &'static str,
    mut room: u64,
) -> Result<ZipArchive<Cursor<&'a [u8]>>, Error> {
    let damaged = Error::Damaged(kind);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).or(Err(damaged))?;
    for index in 0..archive.len() {
        let part = archive.by_index(index).or(Err(damaged))?;
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).or(Err(damaged))?;
        room = room.checked_sub(size).ok_or(Error::TooLarge)?;
    }
    Ok(archive)
}

#[cfg(test)]
pub mod tests {
    use std::io::Write;

    use zip::write::SimpleFileOptions;

    use super::*;

    pub fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in parts {
            writer.start_file(name, SimpleFileOptions::default()).unwrap();
            writer.write_all(content.as_bytes()).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    #[test]
    fn the_limit_covers_all_parts_together() {
        let part = "x".repeat(500);
        let bytes = zipped(&[("a", &part), ("b", &part)]);
        assert!(open_within(&bytes, "DOCX", 1000).is_ok());
        let refusal = open_within(&bytes, "DOCX", 999).unwrap_err();
        assert!(refusal.to_string().contains("limit of 100 MB"), "{refusal}");
    }
}
