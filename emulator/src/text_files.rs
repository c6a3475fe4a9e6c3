//! Word and PDF files that hold nothing but plain text.

use std::io::{Cursor, Write};

use html_escape::encode_text;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// A Word file with one paragraph for each line.
pub(crate) fn docx(text: &str) -> std::io::Result<Vec<u8>> {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org";
    let paragraph =
        |line| format!("<w:p><w:r><w:t xml:space=\"preserve\">{}</w:t></w:r></w:p>", encode_text(line));
    let body: String = text.lines().map(paragraph).collect();
    let types = format!(
        "<Types xmlns=\"{SCHEMAS}/package/2006/content-types\">\
         <Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\
         <Override PartName=\"/word/document.xml\" \
         ContentType=\"application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml\"/></Types>"
    );
    let relationships = format!(
        "<Relationships xmlns=\"{SCHEMAS}/package/2006/relationships\"><Relationship Id=\"rId1\" \
         Type=\"{SCHEMAS}/officeDocument/2006/relationships/officeDocument\" Target=\"word/document.xml\"/>\
         </Relationships>"
    );
    let document = format!(
        "<w:document xmlns:w=\"{SCHEMAS}/wordprocessingml/2006/main\"><w:body>{body}</w:body></w:document>"
    );
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in
        [("[Content_Types].xml", types), ("_rels/.rels", relationships), ("word/document.xml", document)]
    {
        zip.start_file(name, SimpleFileOptions::default())?;
        write!(zip, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>{xml}")?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Latin-1 text in Helvetica, unwrapped, fifty lines to a page.
pub(crate) fn pdf(text: &str) -> Vec<u8> {
    let show = |line: &str| {
        let octal = |letter: char| format!("\\{:03o}", u8::try_from(letter).unwrap_or(b'?').max(b' '));
        format!("({}) Tj T*\n", line.chars().map(octal).collect::<String>())
    };
    let lines: Vec<String> = text.lines().map(show).collect();
    let pages: Vec<String> = lines.chunks(50).map(<[String]>::concat).collect();
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>".to_owned(),
    ];
    for page in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> \
             /Contents {} 0 R >>",
            objects.len() + 2
        ));
        let stream = format!("BT /F1 11 Tf 13 TL 72 720 Td\n{page}ET");
        objects.push(format!("<< /Length {} >>\nstream\n{stream}\nendstream", stream.len()));
    }
    let (mut file, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (position, object) in objects.iter().enumerate() {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", position + 1);
    }
    let (size, start) = (objects.len() + 1, file.len());
    file += &format!("xref\n0 {size}\n0000000000 65535 f \n{offsets}");
    file += &format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n");
    file.into()
}
