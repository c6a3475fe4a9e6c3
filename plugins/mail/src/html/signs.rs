//! The text that stands for what is drawn: list numbers, pictures, form controls and symbol fonts.

use std::borrow::Cow;

use gatehouse_glyphs::{Font, letters, roman};
use scraper::ElementRef;

use crate::css::Marker;

/// What stands before a list's item, with its space.
pub fn item(marker: &Marker, number: i32) -> String {
    let (numeral, upper) = match *marker {
        Marker::None => return String::new(),
        Marker::Bullet => return "- ".to_owned(),
        Marker::Label(ref label) => return format!("{label} "),
        Marker::Letter { upper } => (u32::try_from(number).ok().and_then(letters), upper),
        Marker::Roman { upper } => (u32::try_from(number).ok().and_then(roman), upper),
        _ => (None, false),
    };
    let label = numeral.unwrap_or_else(|| number.to_string());
    format!("{}. ", if upper { label } else { label.to_lowercase() })
}

/// A picture's trace. An empty `alt` marks decoration, unless the sender put the picture into the message.
pub fn image(element: ElementRef) -> Option<String> {
    let is_enclosed = element.attr("src").is_some_and(|source| is_cid(source) || source.starts_with("data:"));
    match element.attr("alt").map(str::trim) {
        Some("") if !is_enclosed => None,
        Some("") | None => Some("[image]".to_owned()),
        Some(alt) => Some(format!("[image: {alt}]")),
    }
}

/// Whether an address names another part of the message.
pub fn is_cid(address: &str) -> bool {
    address.trim_start().get(..4).is_some_and(|scheme| scheme.eq_ignore_ascii_case("cid:"))
}

pub fn input(element: ElementRef) -> Option<String> {
    match &*element.attr("type").unwrap_or_default().to_ascii_lowercase() {
        "hidden" | "password" => None,
        "checkbox" | "radio" => {
            Some(if element.attr("checked").is_some() { "[x]" } else { "[ ]" }.to_owned())
        }
        "image" => image(element),
        _ => element.attr("value").map(str::to_owned),
    }
}

/// The chosen options of a `select`, or the first, which it shows when none is chosen.
pub fn choice(element: ElementRef) -> Option<String> {
    let options = || element.descendent_elements().filter(|option| option.value().name() == "option");
    let mut chosen: Vec<_> = options().filter(|option| option.attr("selected").is_some()).collect();
    if chosen.is_empty() && element.attr("multiple").is_none() {
        chosen.extend(options().next());
    }
    chosen.iter().map(|option| option.text().collect::<String>()).reduce(|all, next| all + ", " + &next)
}

/// The signs that `font` draws for `text`. Word writes bullets, ticked boxes and Greek letters this way.
pub fn drawn(text: &str, font: Font) -> Cow<'_, str> {
    if font == Font::default() {
        return text.into();
    }
    let mut drawn = String::new();
    for letter in text.chars() {
        // A browser spaces with a no-break space, whatever the font has at its code.
        match font.drawn(letter).filter(|_| !letter.is_whitespace()).unwrap_or(letter) {
            '☑' | '☒' => drawn.push_str("[x]"),
            '☐' | '❑' | '❒' => drawn.push_str("[ ]"),
            sign => drawn.push(sign),
        }
    }
    drawn.into()
}
