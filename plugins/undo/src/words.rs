//! Naming things in a description or an outcome.

use serde_json::Value;

const MOST_CHARS: usize = 60;

/// For a write that was to make something, and got no answer that names it.
pub const UNANSWERED: &str = "Google's answer never came, so what this may have made cannot be found";

/// The start of `text` on one line, in single quotes.
pub fn quoted(text: &str) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter });
    let start: String = letters.by_ref().take(MOST_CHARS).collect();
    format!("'{start}{}'", if letters.next().is_some() { "…" } else { "" })
}

/// `1 message` or `31 messages`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A member's value, in short.
pub fn brief(value: &Value) -> String {
    match value {
        Value::Null => "nothing".to_owned(),
        Value::String(text) => quoted(text),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        other => quoted(&other.to_string().replace('"', "")),
    }
}
