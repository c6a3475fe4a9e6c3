//! From the caller's text, in any format, to blocks.

use gatehouse_sdk::{Error, Result};
use gatehouse_text::characters::{storable, without_file_marks};

use super::{Block, Content, Format, MAX_BYTES, html, markdown};

/// `seed` makes the markers of pending images differ from those of other calls.
pub fn parse(text: &str, format: Format, autolink: bool, seed: u64) -> Result<Content> {
    if text.len() > MAX_BYTES as usize {
        return Err(Error::usage(format!("the text has {} bytes, and the limit is {MAX_BYTES}", text.len()))
            .with_hint("Split it over several documents."));
    }
    match format {
        Format::Plain => Ok(Content { blocks: vec![Block::plain(&storable(text)?)], ..Content::default() }),
        Format::Markdown => {
            let (page, warning) = markdown::to_html(&storable(text)?);
            let mut content = html::parse(&page, format, autolink, seed)?;
            content.warnings.extend(warning);
            Ok(content)
        }
        Format::Html => html::parse(&without_file_marks(text), format, false, seed),
    }
}
