//! Choosing and decoding the parts that make up what a message says.

use encoding_rs::{Encoding, WINDOWS_1252};
use gatehouse_sdk::Result;

use super::{Message, Part, html, sanitise};

/// A plain alternative with more letters than this is taken as the content without a look at the HTML.
const LONGEST_STUB: usize = 1000;

/// One text part, decoded.
struct Piece {
    text: String,
    is_html: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Prefer {
    Plain,
    Html,
}

impl Message {
    /// The body as it was written: plain text where that has the content, else HTML source.
    pub fn source(&self) -> Result<String> {
        self.joined(|piece| piece.text)
    }

    /// The body as plain text, for quoting.
    pub fn plain(&self) -> Result<String> {
        self.joined(|piece| if piece.is_html { html::text(&piece.text, true) } else { piece.text })
    }

    /// What a person would see of the body.
    pub fn readable(&self, keep_links: bool) -> Result<String> {
        self.joined(|piece| piece.readable(keep_links))
    }

    /// The body as HTML, if any of it is.
    pub fn html(&self) -> Result<Option<String>> {
        let pieces = pieces(&self.payload, Prefer::Html)?;
        let markup =
            |piece: &Piece| if piece.is_html { piece.text.clone() } else { html::of_text(&piece.text) };
        Ok(pieces.iter().any(|piece| piece.is_html).then(|| pieces.iter().map(markup).collect()))
    }

    fn joined(&self, render: impl Fn(Piece) -> String) -> Result<String> {
        let texts = pieces(&self.payload, Prefer::Plain)?.into_iter().map(render);
        Ok(texts.filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join("\n\n"))
    }
}

impl Piece {
    fn readable(&self, keep_links: bool) -> String {
        if self.is_html {
            sanitise::text(&html::text(&self.text, keep_links), keep_links)
        } else {
            sanitise::escaped_text(&self.text, keep_links)
        }
    }
}

/// Mixed parts follow one another, as a list's footer follows the post. Of alternatives, one is chosen.
fn pieces(part: &Part, prefer: Prefer) -> Result<Vec<Piece>> {
    if part.is_text() {
        let text = decode_text(&part.body.bytes()?, part.charset().as_deref());
        return Ok(vec![Piece { is_html: part.is("text/html") || looks_like_html(&text), text }]);
    }
    if part.is_attachment() {
        return Ok(Vec::new());
    }
    let children = part.parts.iter().map(|child| pieces(child, prefer)).collect::<Result<Vec<_>>>()?;
    if !part.is("multipart/alternative") {
        return Ok(children.into_iter().flatten().collect());
    }
    let (mut rich, plain): (Vec<_>, Vec<_>) = (children.into_iter().filter(|child| !child.is_empty()))
        .partition(|child| child.iter().any(|piece| piece.is_html));
    Ok(match (plain.into_iter().next(), rich.pop()) {
        (Some(plain), Some(rich)) if prefer == Prefer::Html || is_stub(&plain, &rich) => rich,
        (plain, rich) => plain.or(rich).unwrap_or_default(),
    })
}

/// Whether the plain alternative only points at the other, as "view this in a browser" does.
fn is_stub(plain: &[Piece], rich: &[Piece]) -> bool {
    let letters = |pieces: &[Piece]| -> usize {
        let count = |piece: &Piece| piece.readable(false).chars().filter(|c| c.is_alphanumeric()).count();
        pieces.iter().map(count).sum()
    };
    let in_plain = letters(plain);
    in_plain <= LONGEST_STUB && letters(rich) > in_plain + in_plain / 2
}

/// Some senders label HTML as plain text.
fn looks_like_html(text: &str) -> bool {
    let start = text.trim_start().as_bytes();
    let begins = |tag: &str| start.get(..tag.len()).is_some_and(|s| s.eq_ignore_ascii_case(tag.as_bytes()));
    ["<!doctype", "<html", "<head", "<body", "<meta"].into_iter().any(begins)
        || (text.contains("<html") && text.trim_end().ends_with("</html>"))
}

/// Gmail converts inline text to UTF-8 and leaves the old label on it, so the label counts only for bytes
/// that cannot be UTF-8 text: invalid ones, ISO-2022 escapes, and the NULs of UTF-16.
pub fn decode_text(bytes: &[u8], charset: Option<&str>) -> String {
    let labelled = charset.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let is_disguised = |text: &str| text.contains("\x1b$") || text.contains('\0');
    match str::from_utf8(bytes) {
        Ok(text) if labelled.is_none() || !is_disguised(text) => text.trim_start_matches('\u{feff}').into(),
        _ => labelled.unwrap_or(WINDOWS_1252).decode(bytes).0.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn g1_the_label_counts_only_when_the_bytes_are_not_utf8_text() {
        for label in ["iso-8859-1", "gbk", "iso-2022-jp"] {
            assert_eq!(decode_text("Café".as_bytes(), Some(label)), "Café");
        }
        assert_eq!(decode_text(b"Caf\xE9", Some("ISO-8859-1")), "Café");
        assert_eq!(decode_text(b"\x1b$B8+@Q\x1b(B", Some("iso-2022-jp")), "見積");
        assert_eq!(decode_text(b"H\0i\0", Some("utf-16le")), "Hi");
    }

    #[test]
    fn plain_text_that_mentions_a_tag_is_not_html() {
        assert!(looks_like_html(" <!DOCTYPE html><p>Hi") && looks_like_html("Hi\n<html>x</html>\n"));
        assert!(!looks_like_html("Put lang on the <html> tag.\nThanks"));
    }
}
