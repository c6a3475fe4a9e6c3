//! Which fields of a CSV file are numbers.

use crate::write::rows::{EXACT_DIGITS, is_rounded};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    /// Digits alone, or with an exponent.
    Number,
    /// A number whose point can only be a decimal point.
    Decimal,
    /// Such as `1.200`, which is 1200 in much of the world.
    DecimalOrThousands,
    /// Such as `12,5` or `1.234,5`.
    DecimalComma,
    /// Such as `1,234` or `1,234.5`.
    Grouped,
    /// A number with more digits than Sheets keeps.
    Long,
    /// A number as it is displayed, such as `$14.50`, `5%`, `(7.75)`, `7.75-` or `１２`.
    Formatted,
}

pub fn kind(field: &str) -> Kind {
    let kind = bare_kind(field);
    if kind != Kind::Text || field == "-0" {
        return kind;
    }
    let bare = field.trim_matches(|sign| "$€£¥₹%()-− \u{a0}".contains(sign));
    let is_full_width =
        !bare.is_empty() && bare.chars().all(|sign| matches!(sign, '０'..='９' | '．' | '，' | '－'));
    if is_full_width || bare_kind(bare) != Kind::Text { Kind::Formatted } else { Kind::Text }
}

fn bare_kind(field: &str) -> Kind {
    let unsigned = field.strip_prefix('-').unwrap_or(field);
    if !unsigned.starts_with(|sign: char| sign.is_ascii_digit()) || field == "-0" {
        return Kind::Text;
    }
    let (mantissa, exponent) =
        unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(m, e)| (m, Some(e)));
    let (whole, fraction) = split(mantissa, '.');
    if !is_whole(whole) || !fraction.is_none_or(is_digits) {
        return with_separators(unsigned);
    }
    match (exponent, fraction) {
        (Some(exponent), _) if !is_scientific(whole, fraction, exponent) => Kind::Text,
        // A double may hold such an id, but Sheets would show only its first digits.
        (None, None) if whole.len() > EXACT_DIGITS => Kind::Long,
        _ if is_rounded(unsigned) => Kind::Long,
        (Some(_), _) | (None, None) => Kind::Number,
        (None, Some(fraction)) if fraction.len() == 3 && whole.len() <= 3 && whole != "0" => {
            Kind::DecimalOrThousands
        }
        (None, Some(_)) => Kind::Decimal,
    }
}

/// `1.5e3` and `1E+3` are numbers; `1E3` and `2310009E13` are as likely codes.
fn is_scientific(whole: &str, fraction: Option<&str>, exponent: &str) -> bool {
    let power = exponent.strip_prefix(['+', '-']);
    let magnitude = power.unwrap_or(exponent);
    whole.len() == 1
        && (fraction.is_some() || power.is_some())
        && is_digits(magnitude)
        && magnitude.len() <= 2
}

fn with_separators(text: &str) -> Kind {
    const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];
    let is_grouped = |whole: &str, by: char| {
        let mut groups = whole.split(|sign| sign == by || SPACES.contains(&sign));
        groups.next().is_some_and(|first| is_whole(first) && first != "0" && first.len() <= 3)
            && groups.all(|group| is_digits(group) && group.len() == 3)
    };
    let ((before_point, after_point), (before_comma, after_comma)) = (split(text, '.'), split(text, ','));
    if is_grouped(before_point, ',') && after_point.is_none_or(is_digits) {
        Kind::Grouped
    } else if (is_whole(before_comma) || is_grouped(before_comma, '.')) && after_comma.is_some_and(is_digits)
    {
        Kind::DecimalComma
    } else {
        Kind::Text
    }
}

fn split(text: &str, sign: char) -> (&str, Option<&str>) {
    text.split_once(sign).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A leading zero marks a code, not a quantity.
fn is_whole(text: &str) -> bool {
    is_digits(text) && (text == "0" || !text.starts_with('0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_plainly_a_number_is_one() {
        for (expected, fields) in [
            (Kind::Number, &["0", "-12", "123456789012345", "1.5e3", "1E+3", "2.5E-07"][..]),
            (Kind::Decimal, &["0.125", "-7.50", "1234.567", "0.000000000000000012", "0.30000000000000004"]),
            (Kind::DecimalOrThousands, &["1.200", "-999.999"]),
            (Kind::DecimalComma, &["12,5", "0,125", "1.234,5", "1\u{a0}234,5"]),
            (Kind::Grouped, &["1,234", "1,234,567.5", "1 200"]),
            (Kind::Long, &["4111111111111111", "0.12345678901234567891", "1000000000000000000"]),
            (
                Kind::Text,
                &["", "-", "-0", "00123", "+15550100", "=1", "1E3", "2310009E13", "1.5e999", "1.", ".5"],
            ),
            (Kind::Text, &["NaN", "1.2.3", "2026-03-02", "10.0.0.1", "12 kg", "$", "1,2,3"]),
            (Kind::Formatted, &["$14.5", "1,200.50 €", "5%", "(7.75)", "7.75-", "−7.75", "１４．５"]),
        ] {
            fields.iter().for_each(|field| assert_eq!(kind(field), expected, "{field}"));
        }
    }
}
