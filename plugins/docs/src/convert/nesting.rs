//! The limit on how deep HTML nests.

use std::collections::HashMap;

use gatehouse_sdk::{Error, Result};

/// The deepest that elements may nest.
pub const MAX_DEPTH: usize = 100;

/// More unclosed tags than sloppy HTML has, and few enough to parse quickly.
const MAX_UNCLOSED: usize = 2000;

/// Elements that have no end tag, or need none.
#[rustfmt::skip]
const SELF_ENDING: &[&str] = &[
    "area", "br", "col", "dd", "dt", "hr", "img", "input", "li", "link", "meta", "option", "p", "source", "tbody",
    "td", "th", "thead", "tr", "wbr",
];

pub fn too_deep() -> Error {
    Error::usage(format!("the text is nested more than {MAX_DEPTH} levels deep"))
        .with_hint("Flatten its lists, quotes or HTML elements, and close every tag.")
}

/// Parsing takes time in proportion to the depth at every tag, so gross nesting is refused beforehand.
pub fn check(html: &str) -> Result<()> {
    let (mut open, mut unclosed) = (HashMap::<String, usize>::new(), 0);
    for tag in html.split('<').skip(1) {
        let (closes, tag) = tag.strip_prefix('/').map_or((false, tag), |rest| (true, rest));
        let name = tag.split(|letter: char| !letter.is_ascii_alphanumeric()).next().unwrap_or_default();
        let name = name.to_ascii_lowercase();
        if name.is_empty() || SELF_ENDING.contains(&name.as_str()) {
            continue;
        }
        let count = open.entry(name).or_default();
        if !closes {
            (*count, unclosed) = (*count + 1, unclosed + 1);
        } else if *count > 0 {
            (*count, unclosed) = (*count - 1, unclosed - 1);
        }
        if unclosed > MAX_UNCLOSED {
            return Err(too_deep());
        }
    }
    Ok(())
}
