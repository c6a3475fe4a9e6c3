//! The text layer of a PDF.

use pdf_extract::{Document, PlainTextOutput, output_doc};

use crate::{Error, drawing};

const DAMAGED: Error = Error::Damaged("PDF");

pub fn text(bytes: &[u8]) -> Result<String, Error> {
    let mut document = Document::load_mem(bytes).or(Err(DAMAGED))?;
    // A PDF that only restricts printing or editing opens with the empty password, unless it uses AES.
    if document.is_encrypted() {
        document.decrypt("").or(Err(Error::Encrypted))?;
    }
    drawing::keep_text(&mut document).ok_or(DAMAGED)?;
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

    fn one_page(pieces: &[&str]) -> Vec<u8> {
        let mut document = Document::with_version("1.5");
        let pages = document.new_object_id();
        let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
        let picture = document.add_object(Stream::new(dictionary! {"Subtype" => "Image"}, b"m".to_vec()));
        let form = b"BT /F1 12 Tf 14 TL 72 720 Td (Two) ' ET".to_vec();
        let form = document.add_object(Stream::new(dictionary! {"Subtype" => "Form"}, form));
        let mut content: Vec<Object> = Vec::new();
        for piece in pieces {
            content.push(document.add_object(Stream::new(dictionary! {}, piece.as_bytes().to_vec())).into());
        }
        let page = document.add_object(dictionary! {
            "Type" => "Page",
            "Parent" => pages,
            "Contents" => content,
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Resources" => dictionary! {
                "Font" => dictionary! {"F1" => font},
                "XObject" => dictionary! {"Picture" => picture, "Form" => form},
            },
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
        let pdf = one_page(&["BT /F1 12 Tf 72 720 Td (Invoice 42) Tj 0 -14 Td (Total due) Tj ET"]);
        assert_eq!(text(&pdf).unwrap(), "Invoice 42\nTotal due");
    }

    const ONE: &str = "BT /F1 12 Tf 14 TL 72 720 Td (One) Tj";

    #[test]
    fn every_way_to_show_text_is_read() {
        for second in ["(Two) ' ET", "0 0 (Two) \" ET", "T* (Two) Tj ET", "ET /Form Do"] {
            assert_eq!(text(&one_page(&[ONE, second])).unwrap(), "One\nTwo", "{second}");
        }
    }

    #[test]
    fn text_goes_on_after_whatever_else_a_page_draws() {
        for other in [
            "q BI /W 2 /H 1 /BPC 8 /CS /G ID (\x01 EI Q",
            "% a note (\n\n",
            "/Spot cs 1 scn",
            "0 0 5 5 re 1 1 2 2 v f",
            "/Picture Do",
        ] {
            let pdf = one_page(&[ONE, "ET", other, "BT /F1 12 Tf 72 706 Td (Two) Tj ET"]);
            assert_eq!(text(&pdf).unwrap(), "One\nTwo", "{other}");
        }
    }

    #[test]
    fn a_string_is_never_taken_for_a_comment_or_a_picture() {
        let pdf = one_page(&[r"BT /F1 12 Tf 72 720 Td (a\) (b) 5% BI /c EI d) Tj ET"]);
        assert_eq!(text(&pdf).unwrap(), "a) (b) 5% BI /c EI d");
    }

    #[test]
    fn a_page_without_text_is_not_an_empty_success() {
        assert_eq!(text(&one_page(&["0 0 10 10 re f"])), Err(Error::NoText));
    }
}
