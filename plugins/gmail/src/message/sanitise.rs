//! Text without URLs, invisible characters or runs of blank lines.

use crate::api;

/// For text that a mail program shows as it is. gog decodes entities there too.
pub fn as_sent(source: &str, keep_links: bool) -> String {
    if api::is_gog_form() { escaped_text(source, keep_links) } else { text(source, keep_links) }
}

/// For text that may hold HTML entities, as snippets do.
pub fn escaped_text(source: &str, keep_links: bool) -> String {
    text(&html_escape::decode_html_entities(source), keep_links)
}

fn text(source: &str, keep_links: bool) -> String {
    let visible = gatehouse_mail::without_invisible(source);
    let visible = if keep_links { visible } else { without_urls(&visible) };
    let mut tidy = String::with_capacity(visible.len());
    for line in visible.lines().map(str::trim_end) {
        if !(line.is_empty() && tidy.ends_with("\n\n")) {
            tidy.push_str(line);
            tidy.push('\n');
        }
    }
    tidy.trim().to_owned()
}

/// What stands for an address that is not shown.
pub const URL_REMOVED: &str = "[url removed]";

fn without_urls(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once("://") {
        let scheme_at = |scheme: &str| {
            let start = before.len().checked_sub(scheme.len())?;
            before.get(start..)?.eq_ignore_ascii_case(scheme).then_some(start)
        };
        if let Some(start) = scheme_at("https").or_else(|| scheme_at("http")) {
            text.extend([&before[..start], URL_REMOVED]);
            // The mark that ends struck text is no part of the address.
            let end =
                after.char_indices().find(|(at, letter)| ends_url(*letter) || after[*at..].starts_with("~~"));
            rest = end.map_or("", |(at, _)| &after[at..]);
        } else {
            text.extend([before, "://"]);
            rest = after;
        }
    }
    text + rest
}

/// Chinese and Japanese have no spaces, so their punctuation is all that parts a URL from the next sentence.
fn ends_url(letter: char) -> bool {
    letter.is_whitespace() || "\"'`<>])、。，；！？（）「」『』【】《》".contains(letter)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn urls_go_in_any_case_and_paragraphs_stay() {
        let source =
            "See (HTTPS://a.example/x?y=1) &amp; h\u{200b}ttp://b.example \r\n\r\n\r\n\r\n  ftp://c\u{e0041}";
        assert_eq!(escaped_text(source, false), "See ([url removed]) & [url removed]\n\n  ftp://c");
        assert_eq!(text("https://a.example/?id=41&p=91", true), "https://a.example/?id=41&p=91");
    }

    #[test]
    fn a_struck_url_keeps_its_closing_mark() {
        assert_eq!(text("~~https://a.example/~ann~~new", false), "~~[url removed]~~new");
    }

    #[test]
    fn a_url_does_not_take_the_rest_of_a_line_without_spaces() {
        assert_eq!(
            text("请看https://a.example/文件，周五前回复。", false),
            "请看[url removed]，周五前回复。"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn no_url_survives(source in "(http|HTTPS|s|://|:|/|é| |\u{200b}|&#104;|ttp|\\)){0,16}") {
            let clean = escaped_text(&source, false).to_lowercase();
            prop_assert!(!clean.contains("http://") && !clean.contains("https://"), "{}", clean);
        }
    }
}
