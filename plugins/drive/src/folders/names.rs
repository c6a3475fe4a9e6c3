//! Local names for Drive's files, whose own names can hold anything and need not be unique.

use gatehouse_sdk::output::prefix;
use unicode_normalization::UnicodeNormalization;

use crate::upload::stem;

/// Leaves room for a [`tagged`] suffix within the usual limit of 255 bytes.
const MAX_BYTES: usize = 220;
const MAX_EXTENSION_BYTES: usize = 16;

/// `name` as one plain file name on Linux, macOS and Windows alike.
pub fn safe(name: &str) -> String {
    let turns_text = |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut name = name.replace(
        |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter) || turns_text(letter),
        "_",
    );
    if name.len() > MAX_BYTES {
        let (stem, extension) = split(&name);
        name = format!("{}{extension}", prefix(stem, MAX_BYTES - extension.len()));
    }
    // Windows drops a final dot or space. This also covers `.` and `..`.
    if name.is_empty() || name.ends_with(['.', ' ']) {
        name.push('_');
    }
    if is_device(&name) {
        name.insert(0, '_');
    }
    name
}

/// `name` with `tag` in brackets before its extension.
pub fn tagged(name: &str, tag: &str) -> String {
    let (stem, extension) = split(name);
    format!("{stem} ({tag}){extension}")
}

/// What is left of `name` where case and the encoding of accents are ignored, as on macOS.
pub fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// Whether two names differ at most in the encoding of their accents.
pub fn look_equal(a: &str, b: &str) -> bool {
    a.nfc().eq(b.nfc())
}

/// Whether `name` is a dot-file, such as `.env` or `.git`. What [`safe`] makes of `..` and `../` is none.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && !name.starts_with(".._")
}

/// What file managers and office programs leave behind.
pub fn is_system_file(name: &str) -> bool {
    let litter = [
        ".DS_Store",
        ".localized",
        ".Spotlight-V100",
        ".Trashes",
        ".fseventsd",
        "__MACOSX",
        "Thumbs.db",
        "desktop.ini",
    ];
    litter.iter().any(|known| known.eq_ignore_ascii_case(name))
        || ["._", "~$", ".~lock."].iter().any(|start| name.starts_with(start))
}

fn split(name: &str) -> (&str, &str) {
    let (stem, extension) = name.split_at(stem(name).len());
    if extension.len() > MAX_EXTENSION_BYTES { (name, "") } else { (stem, extension) }
}

/// Windows reserves these names, with any extension.
fn is_device(name: &str) -> bool {
    let first = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = first.strip_prefix("COM").or_else(|| first.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&first.as_str())
        || port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_an_unsafe_name_changes() {
        let names =
            ["../x", r"a\b", "..", "", "con.txt", "LPT1", "a: b ", "Console é.tar.gz", ".env", "COM10"];
        let expected =
            [".._x", "a_b", ".._", "_", "_con.txt", "_LPT1", "a_ b _", "Console é.tar.gz", ".env", "COM10"];
        assert_eq!(names.map(safe), expected);
    }

    #[test]
    fn a_long_name_keeps_its_extension() {
        assert_eq!(safe(&format!("{}.pdf", "é".repeat(300))), format!("{}.pdf", "é".repeat(108)));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn any_name_becomes_one_plain_component(name in r"(CON|nul|[./\\: \x00a😀]){0,5}|[./a😀]{0,300}") {
            for name in [safe(&name), tagged(&safe(&name), "12345678")] {
                prop_assert!((1..=255).contains(&name.len()));
                prop_assert!(!name.contains(['/', '\\', ':', '\0']) && !name.ends_with(['.', ' ']));
                prop_assert!(!is_device(&name));
            }
        }
    }
}
