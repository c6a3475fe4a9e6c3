//! Text and bullets in fonts that draw other characters than their codes name.

use std::borrow::Cow;

use gatehouse_glyphs::Font;

use crate::line;
use crate::report::{Report, Warning};

pub fn show<'a>(text: &'a str, font: Font, report: &Report) -> Cow<'a, str> {
    if font == Font::default() && !text.chars().any(is_code) {
        return text.into();
    }
    let mut shown = String::new();
    for letter in text.chars() {
        match font.drawn(letter) {
            Some(letter) => shown.push(letter),
            None => {
                report.warn(Warning::Symbol);
                shown.push_str("[symbol]");
            }
        }
    }
    shown.into()
}

/// A list's bullet, which is a dash unless it says something.
pub fn bullet(text: &str, font: Font) -> String {
    if text.chars().count() != 1 {
        return text.to_owned();
    }
    match text.chars().next().and_then(|letter| font.drawn(letter)) {
        Some('☐' | '□') => line::tick(false).to_owned(),
        Some('☑' | '☒') => line::tick(true).to_owned(),
        Some(mark @ ('✓' | '✔' | '✗' | '✘' | '+' | '§')) => mark.to_string(),
        _ => "-".to_owned(),
    }
}

/// Whether `letter` is in the private range that holds the codes of picture fonts.
pub fn is_code(letter: char) -> bool {
    ('\u{f020}'..='\u{f0ff}').contains(&letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unknown_sign_is_warned_of() {
        let report = Report::new(0);
        assert_eq!(show("Jü", Font::named("Wingdings"), &report), "☺✓");
        assert_eq!(show("Jü", Font::named("Arial"), &report), "Jü");
        assert!(report.warnings().is_empty());
        assert_eq!(show("a\u{f041}", Font::named("Own"), &report), "a[symbol]");
        assert_eq!(report.warnings().len(), 1);
    }
}
