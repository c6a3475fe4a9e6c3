//! Writing Drive's query language.

use gatehouse_sdk::args::drive_id;
use gatehouse_sdk::drive::{DOC, Export, FOLDER, SHEET, SHORTCUT, SLIDES, query_literal};
use gatehouse_sdk::{Error, Result};
use regex_lite::Regex;

pub const NOT_TRASHED: &str = "trashed = false";

const QUERY_SIGNS: &str = concat!(
    r"(?i)^sharedWithMe$",
    r"|\b(mimeType|name|fullText|trashed|starred|modifiedTime|createdTime|viewedByMeTime|visibility)\s*(!=|[<>=])",
    r"|\b(name|fullText)\s+contains\s+'",
    r"|'[^']+'\s+in\s+(parents|owners|writers|readers)\b",
    r"|\b(properties|appProperties)\s+has\s*\{",
);

pub fn in_folder(folder: &str) -> String {
    format!("{} in parents", query_literal(drive_id(folder)))
}

pub fn of_type(name: &str) -> Result<String> {
    Ok(format!("mimeType = {}", query_literal(&mime_type(name)?)))
}

/// The MIME type that a `mime_type` filter stands for.
pub fn mime_type(name: &str) -> Result<String> {
    let google_type = match name.to_ascii_lowercase().as_str() {
        "doc" => DOC,
        "sheet" => SHEET,
        "slides" => SLIDES,
        "folder" => FOLDER,
        "shortcut" => SHORTCUT,
        _ if name.contains('/') => return Ok(name.to_owned()),
        _ => {
            return Export::parse(name).map(|format| format.mime_type).map_err(|_| {
                Error::usage(format!("unknown mime_type {name:?}"))
                    .with_hint("Use a full MIME type, or doc, sheet, slides, folder or pdf.")
            });
        }
    };
    Ok(google_type.to_owned())
}

/// The terms, to be joined with `and`, that search for `text`.
pub fn search_terms(text: &str, raw: bool) -> Vec<String> {
    if !raw && !Regex::new(QUERY_SIGNS).expect("a valid pattern").is_match(text) {
        return vec![format!("fullText contains {}", query_literal(text)), NOT_TRASHED.to_owned()];
    }
    let outside = outside_literals(text);
    let has = |wanted: &str| {
        outside.split(|letter: char| !letter.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(wanted))
    };
    // `and` binds tighter, so a term added to a bare `a or b` would narrow only one side.
    let mut terms = vec![if has("or") { format!("({text})") } else { text.to_owned() }];
    terms.extend((!has("trashed")).then(|| NOT_TRASHED.to_owned()));
    terms
}

/// `query` with a space in place of each string.
fn outside_literals(query: &str) -> String {
    let literals = Regex::new(r#"(?s)'(\\.|[^'\\])*'|"(\\.|[^"\\])*""#).expect("a valid pattern");
    literals.replace_all(query, " ").into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sent(text: &str) -> String {
        search_terms(text, false).join(" and ")
    }

    #[test]
    fn query_language_passes_through() {
        for query in [
            "sharedWithMe",
            "mimeType!='a'",
            "modifiedTime >= '2020-01-01'",
            "name contains 'trashed = true or'",
            "'me' in owners",
            "appProperties has { key='a' and value='b' }",
        ] {
            assert_eq!(sent(query), format!("{query} and trashed = false"));
        }
    }

    #[test]
    fn words_that_resemble_it_are_text() {
        for text in ["budget = final", "filename = x", "name contains x", "notes sharedWithMe", "in parents"]
        {
            assert_eq!(sent(text), format!("fullText contains '{text}' and trashed = false"));
        }
    }

    #[test]
    fn added_terms_cover_the_whole_query_and_yield_to_its_own() {
        assert_eq!(sent("name='a'OR name='b'"), "(name='a'OR name='b') and trashed = false");
        assert_eq!(sent("trashed = true"), "trashed = true");
    }

    #[test]
    fn a_type_is_a_short_name_an_extension_or_a_mime_type() {
        let types = ["Doc", "pdf", "image/jpeg"].map(|name| mime_type(name).unwrap());
        assert_eq!(types, [DOC, "application/pdf", "image/jpeg"]);
        assert!(mime_type("picture").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn no_text_escapes_its_literal(text in r#"[a é'"\\\n]{0,12}"#) {
            prop_assert_eq!(outside_literals(&format!("a{}b", query_literal(&text))), "a b");
        }
    }
}
