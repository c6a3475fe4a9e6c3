//! The characters that Docs and Slides take out of inserted text.

use gatehouse_sdk::{Error, Result};

/// Characters of the text before a refused one that an error repeats.
const CONTEXT: usize = 30;

/// Whether Google takes this character out of inserted text.
pub fn is_stripped(letter: char) -> bool {
    matches!(letter, '\0'..='\x08' | '\x0c'..='\x1f' | '\u{e000}'..='\u{f8ff}')
}

/// Without a byte order mark or DOS's end-of-file mark, and with `\n` for each line end and form feed.
pub fn without_file_marks(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
    text.replace("\r\n", "\n").replace(['\r', '\x0c'], "\n")
}

/// Refuses text that Google would take a character out of.
pub fn check(text: &str) -> Result<()> {
    let Some((at, letter)) = text.char_indices().find(|(_, letter)| is_stripped(*letter)) else {
        return Ok(());
    };
    let (kind, hint) = match letter {
        '\x1b' => ("control", "It starts a terminal's colour code. Take those codes out."),
        '\0'..='\x1f' => ("control", "Take it out, or write what it stands for."),
        _ => ("private-use", "It is a sign of one font. Take it out, or use a standard one such as • or ✓."),
    };
    let code = format!("U+{:04X}", u32::from(letter));
    let start = text[..at].char_indices().rev().take(CONTEXT).last().map_or(at, |(start, _)| start);
    Err(Error::usage(format!(
        "nothing was written, because Google would drop the {kind} character {code} in"
    ))
    .quoting(format!("{}[{code}]", &text[start..at]))
    .with_hint(hint))
}

/// `text` as Google will store it, unless something would be lost.
pub fn storable(text: &str) -> Result<String> {
    let text = without_file_marks(text);
    check(&text)?;
    Ok(text)
}
