//! Small operations on text that a person or a plugin gave.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// Editors on Windows put a byte order mark at the start of a file.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The items of values that are themselves comma-separated, trimmed and without the empty ones.
pub fn entries(values: &[String]) -> impl Iterator<Item = &str> {
    values.iter().flat_map(|value| value.split(',')).map(str::trim).filter(|entry| !entry.is_empty())
}

/// `text`, or its first `most` bytes and a note that it was cut.
pub fn shortened(text: &str, most: usize) -> String {
    let kept = &text[..text.floor_char_boundary(most)];
    if kept.len() < text.len() { format!("{kept} [output truncated]") } else { kept.to_owned() }
}

/// Base64 in either alphabet, with or without padding.
pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text.trim_end_matches('=').replace('+', "-").replace('/', "_")).ok()
}
