//! The text layer of a PDF.

use pdf_extract::{Document, PlainTextOutput, output_doc};

use crate::Error;

const DAMAGED: Error = Error::Damaged("PDF");

pub fn text(bytes: &[u8]) -> Result<String, Error> {
    let mut document = Document::load_mem(bytes).or(Err(DAMAGED))?;
    // A PDF that only restricts printing or editing opens with the empty password.
    if document.is_encrypted() {
        document.decrypt("").or(Err(Error::Encrypted))?;
    }
    let mut text = String::new();
    output_doc(&document, &mut PlainTextOutput::new(&mut text)).or(Err(DAMAGED))?;
    match text.trim() {
        "" => Err(Error::NoText),
        text => Ok(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use pdf_extract::{Object, Stream, dictionary};

    use super::*;

    fn one_page(content: &str) -> Vec<u8> {
        let mut document = Document::with_version("1.5");
        let pages = document.new_object_id();
        let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
        let content = document.add_object(Stream::new(dictionary! {}, content.into()));
        let page = document.add_object(dictionary! {
            "Type" => "Page",
            "Parent" => pages,
            "Contents" => content,
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Resources" => dictionary! {"Font" => dictionary! {"F1" => font}},
        });
        let tree = dictionary! {"Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1};
        document.objects.insert(pages, tree.into());
        let root = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
        document.trailer.set("Root", root);
        let mut bytes = Vec::new();
        document.save_to(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn lines_come_in_reading_order() {
        let pdf = one_page("BT /F1 12 Tf 72 720 Td (Invoice 42) Tj 0 -14 Td (Total due) Tj ET");
        assert_eq!(text(&pdf).unwrap(), "Invoice 42\nTotal due");
    }

    #[test]
    fn a_page_without_text_is_not_an_empty_success() {
        assert_eq!(text(&one_page("0 0 10 10 re f")), Err(Error::NoText));
    }
}
