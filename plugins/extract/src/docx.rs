//! Word documents: a line for each paragraph or table row, then the footnotes and endnotes.

use std::io::{BufRead, BufReader};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use crate::{Error, archive};

const DAMAGED: Error = Error::Damaged("DOCX");

pub fn text(bytes: &[u8]) -> Result<String, Error> {
    let mut archive = archive::open(bytes, "DOCX")?;
    let mut text = String::new();
    let name = archive.file_names().filter(|name| is_body(name)).min().ok_or(DAMAGED)?.to_owned();
    let body = archive.by_name(&name).or(Err(DAMAGED))?;
    read_part(BufReader::new(body), &mut text).or(Err(DAMAGED))?;
    for name in ["word/footnotes.xml", "word/endnotes.xml"] {
        if let Ok(notes) = archive.by_name(name) {
            read_part(BufReader::new(notes), &mut text).or(Err(DAMAGED))?;
        }
    }
    Ok(text.trim_end().to_owned())
}

/// Word for the web numbers the part, as in `document2.xml`.
fn is_body(name: &str) -> bool {
    let stem = name.strip_suffix(".xml").unwrap_or_default();
    stem.trim_end_matches(|letter: char| letter.is_ascii_digit()) == "word/document"
}

fn read_part(xml: impl BufRead, text: &mut String) -> quick_xml::Result<()> {
    let mut reader = Reader::from_reader(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut skipped) = (Vec::new(), Vec::new());
    let (mut in_text, mut open_cells) = (false, 0_usize);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                b"t" => in_text = true,
                b"tc" => open_cells += 1,
                b"tab" => text.push('\t'),
                b"br" | b"cr" => text.push(if open_cells > 0 { ' ' } else { '\n' }),
                b"noBreakHyphen" => text.push('-'),
                // Tab stops, a second copy of a text box, and text that tracked changes took away.
                b"pPr" | b"Fallback" | b"del" | b"moveFrom" => {
                    reader.read_to_end_into(tag.name(), &mut skipped)?;
                }
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                b"t" => in_text = false,
                b"p" => text.push(if open_cells > 0 { ' ' } else { '\n' }),
                b"tc" => {
                    open_cells = open_cells.saturating_sub(1);
                    replace_last(text, ' ', '\t');
                }
                b"tr" => replace_last(text, '\t', '\n'),
                _ => {}
            },
            Event::Text(run) if in_text => text.push_str(&run.decode()?),
            Event::GeneralRef(entity) if in_text => {
                text.push_str(&unescape(&format!("&{};", entity.decode()?))?);
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn replace_last(text: &mut String, old: char, new: char) {
    if text.ends_with(old) {
        text.pop();
    }
    text.push(new);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::tests::zipped;

    fn read(body: &str) -> Result<String, Error> {
        text(&zipped(&[("word/document.xml", &format!("<w:document><w:body>{body}</w:body></w:document>"))]))
    }

    #[test]
    fn paragraphs_are_lines_and_runs_are_joined() {
        let body = "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Alder &amp; </w:t></w:r>\
                    <w:r><w:t>Finch&#233;</w:t><w:tab/><w:t>1</w:t></w:r></w:p><w:p/><w:p><w:t>End</w:t></w:p>";
        assert_eq!(read(body).unwrap(), "Alder & Finché\t1\n\nEnd");
    }

    #[test]
    fn a_table_row_is_one_line_that_keeps_its_empty_cells() {
        let row = "<w:tr><w:tc><w:p><w:t>a</w:t></w:p><w:p><w:t>b</w:t></w:p></w:tc><w:tc><w:p/></w:tc>\
                   <w:tc><w:p><w:t>c</w:t></w:p></w:tc></w:tr>";
        assert_eq!(read(&format!("<w:tbl>{row}{row}</w:tbl>")).unwrap(), "a b\t\tc\na b\t\tc");
    }

    #[test]
    fn tracked_changes_read_as_accepted() {
        let body = "<w:p><w:moveFrom><w:t>old</w:t></w:moveFrom><w:del/><w:ins><w:t>new</w:t></w:ins></w:p>";
        assert_eq!(read(body).unwrap(), "new");
    }

    #[test]
    fn footnotes_follow_the_body() {
        let parts =
            [("word/footnotes.xml", "<p><t>Note</t></p>"), ("word/document.xml", "<p><t>Body</t></p>")];
        assert_eq!(text(&zipped(&parts)).unwrap(), "Body\nNote");
    }

    #[test]
    fn broken_xml_or_another_kind_of_zip_is_damaged() {
        assert_eq!(read("<w:p></w:t>"), Err(DAMAGED));
        assert_eq!(text(&zipped(&[("a.txt", "a")])), Err(DAMAGED));
    }
}
