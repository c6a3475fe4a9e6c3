//! An event's description as a person sees it, and edits to that text carried back to what is stored.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

/// What stands for a Zoom password in a result.
pub const REDACTED: &str = "REDACTED";

/// How many places of the changed words are tried in the stored text.
const MOST_PLACES: usize = 16;

static ZOOM_PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)(zoom(?:gov)?\.(?:us|com)/[^\s"'<>]*?[?&;]pwd=)[^\s&#"'<>()]+"#)
        .expect("the pattern is valid")
});

/// Google does not say whether a description is HTML, and plain ones hold `<ann@example.com>` and the like.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let tags = "a|b|blockquote|body|br|code|del|div|em|font|h[1-6]|hr|html|html-blob|i|img|li|ol|p|pre|s|span|strike|strong|style|sub|sup|table|u|ul";
    Regex::new(&format!(r"(?i)</?(?:{tags})(?:\s[^<>]*)?/?>|&(?:amp|lt|gt|quot|nbsp|#39);"))
        .expect("the pattern is valid")
});

static BRACKETED_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<([^\s<>]*(?:@|://|tel:)[^\s<>]*>)").expect("the pattern is valid"));

pub fn without_passwords(text: &str) -> String {
    if !text.contains("pwd=") {
        return text.to_owned();
    }
    ZOOM_PASSWORD.replace_all(text, format!("${{1}}{REDACTED}")).into_owned()
}

pub fn is_html(description: &str) -> bool {
    description.contains(['<', '&']) && MARKUP.is_match(description)
}

/// The visible text, with each link's address. Calendar keeps the line breaks of HTML too.
pub fn text_of_html(html: &str) -> String {
    let html = BRACKETED_ADDRESS.replace_all(html, "&lt;$1");
    gatehouse_mail::html::text(&format!("<div style=\"white-space:pre-line\">{html}"), true).text
}

/// `stored` with the change that turns its shown text into `wanted`, so that its formatting and its Zoom
/// passwords stay. There is none if the change is more than one run of text.
pub fn edited(stored: &str, wanted: &str) -> Option<String> {
    let is_formatted = is_html(stored);
    let show = |source: &str| {
        without_passwords(&if is_formatted { text_of_html(source) } else { source.to_owned() })
    };
    let shown = show(stored);
    if shown == stored || shown.trim().is_empty() {
        return None;
    }
    let encode = |text: &str| match is_formatted {
        true => text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\n', "<br>"),
        false => text.to_owned(),
    };
    let (shown, wanted) = (shown.trim(), wanted.trim());
    if is_html(wanted) && !is_html(shown) {
        return None;
    }
    if let Some(added) = wanted.strip_prefix(shown) {
        return Some(format!("{stored}{}", encode(added)));
    }
    if let Some(added) = wanted.strip_suffix(shown) {
        return Some(format!("{}{stored}", encode(added)));
    }
    let (old, new) = changed_words(shown, wanted);
    let (old, new) = (encode(old), encode(new));
    let places = stored.match_indices(&old).take(MOST_PLACES);
    let mut candidates = places.map(|(at, _)| [&stored[..at], &new, &stored[at + old.len()..]].concat());
    candidates.find(|candidate| show(candidate).split_whitespace().eq(wanted.split_whitespace()))
}

/// Whether `wanted` has most of the words that `html` shows, and so is an edit and no replacement.
pub fn is_mostly_repeated(html: &str, wanted: &str) -> bool {
    let (shown, wanted) = (text_of_html(html), wanted.split_whitespace().collect::<HashSet<_>>());
    let (kept, gone): (Vec<_>, Vec<_>) = shown.split_whitespace().partition(|word| wanted.contains(word));
    kept.len() > gone.len()
}

/// What is left of each text without the words that both start and end with. One common word stays if
/// nothing else would be left of `old`, so that the place can be found.
fn changed_words<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let words = |text: &'a str| text.split_inclusive(char::is_whitespace).collect::<Vec<_>>();
    let (old_words, new_words) = (words(old), words(new));
    let mut head = old_words.iter().zip(&new_words).take_while(|(old, new)| old == new).count();
    let rests = old_words[head..].iter().rev().zip(new_words[head..].iter().rev());
    let tail = rests.take_while(|(old, new)| old == new).count();
    if head + tail == old_words.len() {
        head = head.saturating_sub(1);
    }
    let length = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
    let (start, end) = (length(&old_words[..head]), length(&old_words[old_words.len() - tail..]));
    (old[start..old.len() - end].trim_end(), new[start..new.len() - end].trim_end())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const AGENDA: &str = "<b>Room 4</b> at 4<br><a href=\"https://zoom.us/j/1?pwd=s3cret\">Join</a>";

    #[test]
    fn brackets_and_ampersands_alone_are_not_html() {
        for plain in
            ["Ann <ann@example.com>", "Join<https://example.com/a?b=1&c=2>", "a < b > c", "Q&A <agenda>"]
        {
            assert!(!is_html(plain), "{plain}");
        }
        assert!(is_html("One<BR/>two") && is_html("Q&amp;A"));
    }

    #[test]
    fn html_keeps_its_line_breaks_and_bracketed_addresses() {
        assert_eq!(
            text_of_html("<b>Ask</b> Ann <ann@example.com>\nQ&amp;A<br>End"),
            "Ask Ann <ann@example.com>\nQ&A\nEnd"
        );
    }

    #[test]
    fn an_edit_of_the_shown_text_keeps_the_formatting_and_the_password() {
        let shown = without_passwords(&text_of_html(AGENDA));
        assert!(shown.contains("pwd=REDACTED"), "{shown}");
        for (wanted, stored) in [
            (shown.clone(), AGENDA.to_owned()),
            (format!("{shown}\nQ&A"), format!("{AGENDA}<br>Q&amp;A")),
            (format!("New\n{shown}"), format!("New<br>{AGENDA}")),
            (shown.replace("at 4", "at 5"), AGENDA.replace("at 4", "at 5")),
            (shown.replace("Room 4", "Room 7"), AGENDA.replace("Room 4", "Room 7")),
        ] {
            assert_eq!(edited(AGENDA, &wanted), Some(stored));
        }
        assert_eq!(edited(AGENDA, "Something else"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_edited_description_shows_the_wanted_words(
            stored in "<i>a</i>( |a|é|<br>|<b>b</b>|&amp;){0,8}",
            wanted in "[abé& \n]{1,10}",
        ) {
            if let Some(edited) = edited(&stored, &wanted) {
                let letters = |text: &str| text.split_whitespace().collect::<String>();
                prop_assert_eq!(letters(&text_of_html(&edited)), letters(&wanted));
            }
        }
    }
}
