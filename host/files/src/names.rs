//! File names that come from Google or from a plugin.

use std::ffi::OsStr;

use gatehouse_base::Failure;

use crate::disk::about;

/// Leaves room for a number within the 255 bytes that filesystems allow.
const MAX_NAME_BYTES: usize = 240;
const MAX_EXTENSION_BYTES: usize = 16;

const OWN_PREFIX: &str = ".gatehouse-";
const PARTIAL_SUFFIX: &str = ".part";

/// The name of a file while it is being written.
pub fn partial() -> String {
    format!("{OWN_PREFIX}{:016x}{PARTIAL_SUFFIX}", fastrand::u64(..))
}

/// Whether `name` is that of a partial file or of a record that a tool keeps in a folder.
pub fn is_own(name: &str) -> bool {
    name.to_uppercase().starts_with(&OWN_PREFIX.to_uppercase())
}

pub fn is_partial(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| name.starts_with(OWN_PREFIX) && name.ends_with(PARTIAL_SUFFIX))
}

/// `name`, if it stands for one entry of a directory.
pub fn plain(name: &str) -> Result<&OsStr, Failure> {
    if matches!(name, "" | "." | "..")
        || name.contains(|letter: char| letter == '/' || letter.is_control())
        || is_partial(name.as_ref())
    {
        return Err(about(Failure::usage("the name is not one plain file name"), name)
            .with_hint("Rename it without slashes or control characters."));
    }
    Ok(name.as_ref())
}

/// Whether Windows would take `name` for something else: another file, a hidden stream of one, or a device.
pub fn is_odd_on_windows(name: &str) -> bool {
    name.contains(is_reserved) || name.ends_with(['.', ' ']) || is_device(name)
}

/// `name` as a visible file name that every system accepts.
pub fn safe(name: &str) -> String {
    let unsafe_letter = |letter: char| is_reserved(letter) || letter.is_control() || reorders_text(letter);
    let last = name.rsplit(['/', '\\']).next().filter(|_| name.starts_with(['.', '/', '\\']));
    let name = last.unwrap_or(name).replace(unsafe_letter, "_");
    let (stem, extension) = split(name.trim_matches(['.', ' ']));
    let stem = &stem[..stem.floor_char_boundary(MAX_NAME_BYTES - extension.len())];
    match format!("{stem}{extension}").trim_end_matches(['.', ' ']) {
        "" => "download".to_owned(),
        name if is_device(name) => format!("_{name}"),
        name => name.to_owned(),
    }
}

/// `report (2).pdf` for `report.pdf`.
pub fn numbered(name: &str, number: u32) -> String {
    let (stem, extension) = split(name);
    format!("{stem} ({number}){extension}")
}

fn split(name: &str) -> (&str, &str) {
    let dot = name.rfind('.').filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES);
    name.split_at(dot.unwrap_or(name.len()))
}

fn is_reserved(letter: char) -> bool {
    matches!(letter, '/' | '\\' | ':' | '*' | '?' | '"' | '<' | '>' | '|')
}

/// These can make `fdp.exe` read as `exe.pdf`.
fn reorders_text(letter: char) -> bool {
    matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Windows takes these for devices, whatever their extension.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|port| port.chars().count() == 1 && port.chars().all(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_name_is_changed_only_as_far_as_it_must_be() {
        for (given, made) in [
            ("Q3 résumé 日本.tar.gz", "Q3 résumé 日本.tar.gz"),
            ("../a.zip", "a.zip"),
            ("..\\..\\a.zip", "a.zip"),
            ("Budget 1/2.csv", "Budget 1_2.csv"),
            ("con.txt", "_con.txt"),
            ("COM1", "_COM1"),
            ("COMMON", "COMMON"),
            (".bashrc", "bashrc"),
            ("a\u{202e}fdp.exe", "a_fdp.exe"),
            ("..", "download"),
        ] {
            assert_eq!(safe(given), made);
        }
        assert_eq!(safe(&format!("{}.pdf", "é".repeat(300))), format!("{}.pdf", "é".repeat(118)));
        assert_eq!(numbered("report.pdf", 2), "report (2).pdf");
    }

    #[test]
    fn only_one_plain_name_is_accepted() {
        assert!(plain(".gitignore").is_ok());
        for name in ["", ".", "..", "a/b", "/a", "a\0", "a\nb", &partial()] {
            assert!(plain(name).is_err(), "{name:?}");
        }
    }

    #[test]
    fn windows_streams_devices_and_second_spellings_are_odd() {
        for name in ["a.txt:stream", "a\\b", "NUL", "con.txt", "config.json.", "config.json "] {
            assert!(is_odd_on_windows(name), "{name:?}");
        }
        assert!(!is_odd_on_windows("Q3 résumé.tar.gz") && !is_odd_on_windows(".gitignore"));
    }

    proptest! {
        #![proptest_config(gatehouse_base::seeded!())]

        #[test]
        fn every_safe_name_is_plain_visible_and_short(name in r"([./\\: \x00é]|CON|nul|a{100}){0,8}") {
            let made = safe(&name);
            prop_assert!(plain(&made).is_ok() && !is_odd_on_windows(&made));
            prop_assert!(!made.starts_with('.') && !made.ends_with(['.', ' ']));
            prop_assert!(numbered(&made, 9999).len() <= 255);
        }
    }
}
