//! Message and thread ids, from Gmail's links too.

use base64::alphabet::URL_SAFE;
use gatehouse_sdk::{Error, Result};

use crate::api;

/// The digits of the token that ends a link in the browser's address bar.
const CONSONANTS: &str = "BCDFGHJKLMNPQRSTVWXZbcdfghjklmnpqrstvwxz";
const TOKEN_LENGTH: usize = 32;

/// The id in a Gmail link; anything else is taken as an id already.
pub fn id(id_or_link: &str) -> Result<String> {
    let text = id_or_link.trim();
    let Some(link) = text.trim_start_matches("https://").strip_prefix("mail.google.com/") else {
        return Ok(text.to_owned());
    };
    let link = percent_encoding::percent_decode_str(link).decode_utf8_lossy();
    link.rsplit(['/', '#', '?', '&', '=']).find_map(id_in).ok_or_else(|| {
        Error::usage("this Gmail link holds no id that the API accepts")
            .with_hint("Find the message with gmail_search and pass its id.")
    })
}

fn id_in(piece: &str) -> Option<String> {
    if (15..=16).contains(&piece.len()) && piece.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Some(piece.to_ascii_lowercase());
    }
    let number: u64 = match piece.split_once("-f:") {
        Some((_, decimal)) => decimal.parse().ok()?,
        None => unpacked(piece)?.strip_prefix("f:")?.parse().ok()?,
    };
    Some(format!("{number:x}"))
}

/// A token is base64 text, read as one number and written again in base 40. The text is `f:` and the id in
/// decimal, except for a thread that the user began, whose token holds nothing that the API knows.
fn unpacked(token: &str) -> Option<String> {
    if token.len() != TOKEN_LENGTH {
        return None;
    }
    // In base 64, the lowest first.
    let mut digits: Vec<usize> = Vec::new();
    for letter in token.chars() {
        let mut carry = CONSONANTS.find(letter)?;
        for digit in &mut digits {
            carry += *digit * CONSONANTS.len();
            *digit = carry % 64;
            carry /= 64;
        }
        digits.extend((carry > 0).then_some(carry));
    }
    let letters: Vec<char> = URL_SAFE.as_str().chars().collect();
    let base64: String = digits.iter().rev().map(|digit| letters[*digit]).collect();
    String::from_utf8(api::decode(&base64).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gmail_link_stands_for_its_id() {
        for link in [
            " 18c2f0a1b2c3d4e5 ",
            "https://mail.google.com/mail/u/0/#inbox/18c2f0a1b2c3d4e5",
            "https://mail.google.com/mail/u/0/#inbox/FMfcgzGwHxsbXvPkwHGGSSPpbCtxrGzk",
            "mail.google.com/mail/u/1/#search/a+b/18C2F0A1B2C3D4E5?projector=1",
            "https://mail.google.com/mail/?view=pt&th=18c2f0a1b2c3d4e5&ik=0123456789",
            &format!(
                "https://mail.google.com/mail/u/0/?view=om&permmsgid=msg-f%3A{}",
                0x18c2f0a1b2c3d4e5_u64
            ),
        ] {
            assert_eq!(id(link).unwrap(), "18c2f0a1b2c3d4e5", "{link}");
        }
        for token in ["FMfcgzGxSbrXkqTvLmNp", "QgrcJHrhvWmQNtltrfdmhSCMPJfMnBZpWGG", &"z".repeat(32)] {
            assert!(id(&format!("https://mail.google.com/mail/u/0/#sent/{token}")).is_err(), "{token}");
        }
    }
}
