//! Reading the kinds of argument that many tools take.

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::bindings::gatehouse::plugin::context;
use crate::error::{Error, Result};

/// The most that a base64 argument may hold, in decoded bytes.
pub const MAX_INLINE_BYTES: usize = 8 * 1024 * 1024;

/// An optional string, trimmed, unless it is blank.
pub fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

/// The id in a Drive, Docs or Sheets link; anything else is taken as an id already. A link's resource key is
/// [remembered](crate::drive::remember_key).
pub fn drive_id(id_or_link: &str) -> &str {
    let text = id_or_link.trim();
    let Some((host, rest)) = text.split_once('/').map(|(scheme, rest)| match scheme {
        "https:" | "http:" => rest.trim_start_matches('/').split_once('/').unwrap_or_default(),
        host => (host, rest),
    }) else {
        return text;
    };
    if !host.ends_with(".google.com") {
        return text;
    }
    let rest = rest.split('#').next().unwrap_or_default();
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let in_path = path.split('/').skip_while(|segment| !matches!(*segment, "d" | "folders")).nth(1);
    let in_query = |start: &str| query.split('&').find_map(|pair| pair.strip_prefix(start));
    let id = in_path.or_else(|| in_query("id=")).filter(|id| !id.is_empty()).unwrap_or(text);
    if let Some(key) = in_query("resourcekey=") {
        crate::resource_keys::remember_key(id, key);
    }
    id
}

/// The folder that a `parent` argument names, else the operator's default folder.
pub fn parent_folder(parent: &Option<String>) -> Option<String> {
    let folder = given(parent).map(str::to_owned).or_else(|| context::setting("drive_folder_id"))?;
    Some(drive_id(&folder).to_owned())
}

/// The red, green and blue of `#rrggbb` or `#rgb`.
pub fn color(text: &str) -> Result<[u8; 3]> {
    let digits = text.trim().trim_start_matches('#').chars().map(|sign| Some(sign.to_digit(16)? as u8));
    match digits.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[red, green, blue]) => Ok([red * 17, green * 17, blue * 17]),
        Some(&[r, red, g, green, b, blue]) => Ok([r * 16 + red, g * 16 + green, b * 16 + blue]),
        _ => Err(Error::usage(format!("{text:?} is not a colour")).with_hint("Write it as #rrggbb.")),
    }
}

/// The bytes in the base64 argument `name`: either alphabet, padded or not, on any number of lines.
pub fn base64(name: &str, text: &str) -> Result<Vec<u8>> {
    const ENGINE: GeneralPurpose = GeneralPurpose::new(
        &STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let digits: Vec<u8> = text
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace())
        .map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        })
        .collect();
    if digits.len() > MAX_INLINE_BYTES.div_ceil(3) * 4 {
        return Err(Error::usage(format!("{name} holds more than the limit of 8 MB"))
            .with_hint("Pass a larger file by its local path."));
    }
    ENGINE.decode(digits).map_err(|error| {
        Error::usage(format!("{name} is not base64: {error}")).with_hint("Pass the encoded bytes alone.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_google_link_stands_for_its_id() {
        for link in [
            " 1a-B_c ",
            "https://docs.google.com/document/d/1a-B_c/edit?tab=t.0#heading=h.1",
            "https://docs.google.com/spreadsheets/u/1/d/1a-B_c#gid=0",
            "https://drive.google.com/drive/u/0/folders/1a-B_c?usp=sharing",
            "https://drive.google.com/open?authuser=0&id=1a-B_c",
            "drive.google.com/file/d/1a-B_c/view",
        ] {
            assert_eq!(drive_id(link), "1a-B_c", "{link}");
        }
    }

    #[test]
    fn other_text_is_left_for_google_to_refuse() {
        for text in ["https://example.com/d/abc", "https://docs.google.com/", "a/d/b", "https://"] {
            assert_eq!(drive_id(text), text);
        }
    }

    #[test]
    fn a_colour_is_hex_or_refused() {
        assert_eq!(["#FF0033", "f03"].map(|text| color(text).unwrap()), [[255, 0, 51]; 2]);
        assert!(["red", "#12345", "#+12345", "#12345é", "#ééé", ""].iter().all(|text| color(text).is_err()));
    }

    #[test]
    fn base64_takes_both_alphabets_and_line_breaks() {
        for text in ["+/8=", "-_8", "+/\r\n8=\n"] {
            assert_eq!(base64("data", text).unwrap(), [0xfb, 0xff]);
        }
    }

    #[test]
    fn bad_or_oversized_base64_is_refused() {
        assert!(base64("data", "a,b").unwrap_err().to_string().starts_with("data is not base64"));
        assert!(base64("data", &"A".repeat(12 << 20)).unwrap_err().to_string().contains("8 MB"));
    }
}
