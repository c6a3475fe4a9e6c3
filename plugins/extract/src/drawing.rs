//! Reduces what a PDF draws to its text.
//!
//! The extractor passes over two of the operators that show text, ends a page without a word at an inline
//! picture or a comment, and panics on many colour spaces and paths.

use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document, Object, Stream};

/// The operators that show or place text, or draw a form that may hold some.
const KEPT: [&str; 18] = [
    "BT", "ET", "Tj", "TJ", "Tc", "Tw", "Tz", "TL", "Tf", "Ts", "Tm", "Td", "TD", "T*", "cm", "q", "Q", "Do",
];

pub fn keep_text(document: &mut Document) -> Option<()> {
    for object in document.objects.values_mut() {
        let Object::Stream(stream) = object else { continue };
        let content = match stream.dict.get(b"Subtype").and_then(Object::as_name_str) {
            Ok("Form") => text_only(&stream.get_plain_content().unwrap_or_default())?,
            // Its pixels would be read as operators.
            Ok("Image") => Vec::new(),
            _ => continue,
        };
        stream.set_plain_content(content);
    }
    for page in document.get_pages().into_values() {
        let read = |id| document.get_object(id).ok()?.as_stream().ok()?.get_plain_content().ok();
        let pieces: Vec<Vec<u8>> = document.get_page_contents(page).into_iter().filter_map(read).collect();
        let content = document.add_object(Stream::new(Dictionary::new(), text_only(&pieces.join(&b'\n'))?));
        document.get_dictionary_mut(page).ok()?.set("Contents", content);
    }
    Some(())
}

fn text_only(content: &[u8]) -> Option<Vec<u8>> {
    let mut operations: Vec<Operation> = Vec::new();
    for operation in Content::decode(&without_pictures_or_comments(content)).ok()?.operations {
        if KEPT.contains(&operation.operator.as_str()) {
            operations.push(operation);
        } else if let ("'" | "\"", [spacing @ .., text]) =
            (operation.operator.as_str(), operation.operands.as_slice())
        {
            for (operator, width) in ["Tw", "Tc"].into_iter().zip(spacing) {
                operations.push(Operation::new(operator, vec![width.clone()]));
            }
            operations.extend([Operation::new("T*", Vec::new()), Operation::new("Tj", vec![text.clone()])]);
        }
    }
    Content { operations }.encode().ok()
}

fn without_pictures_or_comments(mut rest: &[u8]) -> Vec<u8> {
    let (mut kept, mut open_brackets) = (Vec::<u8>::new(), 0_usize);
    while let Some(&byte) = rest.first() {
        let (length, keep) = match byte {
            b'\\' => (rest.len().min(2), true),
            b'%' if open_brackets == 0 => {
                (rest.iter().take_while(|next| !b"\r\n".contains(next)).count(), false)
            }
            b'B' if open_brackets == 0 && kept.last().is_none_or(u8::is_ascii_whitespace) => {
                picture_length(rest).map_or((1, true), |length| (length, false))
            }
            _ => (1, true),
        };
        open_brackets = (open_brackets + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        if keep {
            kept.extend_from_slice(&rest[..length]);
        }
        rest = &rest[length..];
    }
    kept
}

/// The bytes from `BI` to `EI`, if `content` starts with an inline picture.
fn picture_length(content: &[u8]) -> Option<usize> {
    let is_end = |bytes: &[u8]| bytes.starts_with(b"EI") && bytes[2].is_ascii_whitespace();
    let is_picture = content.strip_prefix(b"BI")?.trim_ascii_start().starts_with(b"/");
    is_picture.then(|| content.windows(3).position(is_end).map_or(content.len(), |end| end + 2))
}
