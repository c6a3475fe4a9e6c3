//! List numbers in the numerals that Word and PowerPoint offer.

use gatehouse_glyphs::roman;

use crate::report::{Report, Warning};

/// `number` in one of Word's `numFmt` styles.
pub fn write(number: u32, style: &str, report: &Report) -> String {
    let written = match style {
        "" | "decimal" | "decimalHalfWidth" => Some(number.to_string()),
        "none" | "bullet" => Some(String::new()),
        "decimalZero" => Some(format!("{number:02}")),
        "numberInDash" => Some(format!("- {number} -")),
        "hex" => Some(format!("{number:X}")),
        "upperRoman" => roman(number),
        "lowerRoman" => roman(number).map(|text| text.to_lowercase()),
        "upperLetter" => repeated(number, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        "lowerLetter" => repeated(number, "abcdefghijklmnopqrstuvwxyz"),
        "russianUpper" => repeated(number, "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ"),
        "russianLower" => repeated(number, "абвгдежзиклмнопрстуфхцчшщыэюя"),
        "chicago" => repeated(number, "*†‡§"),
        "ordinal" => Some(format!("{number}{}", ordinal_suffix(number))),
        "cardinalText" => words(number, false),
        "ordinalText" => words(number, true),
        "decimalFullWidth" | "decimalFullWidth2" => Some(digits(number, "０１２３４５６７８９")),
        "ideographDigital" | "japaneseDigitalTenThousand" => Some(digits(number, HAN_DIGITS)),
        "thaiNumbers" => Some(digits(number, "๐๑๒๓๔๕๖๗๘๙")),
        "hindiNumbers" => Some(digits(number, "०१२३४५६७८९")),
        "chineseCounting"
        | "chineseCountingThousand"
        | "japaneseCounting"
        | "taiwaneseCounting"
        | "taiwaneseCountingThousand" => han(number),
        "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" => nth(number, "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
        "decimalEnclosedParen" => Some(format!("({number})")),
        "decimalEnclosedFullstop" => Some(format!("{number}.")),
        "ideographTraditional" => nth(number, "甲乙丙丁戊己庚辛壬癸"),
        "aiueo" | "aiueoFullWidth" => nth(number, "アイウエオカキクケコサシスセソタチツテトナニヌネノ"),
        "iroha" | "irohaFullWidth" => nth(number, "イロハニホヘトチリヌルヲワカヨタレソツネナラム"),
        "ganada" => nth(number, "가나다라마바사아자차카타파하"),
        "chosung" => nth(number, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
        "hebrew1" => nth(number, "אבגדהוזחטי"),
        "hebrew2" => nth(number, "אבגדהוזחטיכלמנסעפצקרשת"),
        "arabicAlpha" => nth(number, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
        "arabicAbjad" => nth(number, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
        // A custom style gives its first numbers, as in "001, 002, 003, ...".
        _ => match style.split_once("1,") {
            Some((zeros @ ("00" | "000" | "0000"), _)) => {
                Some(format!("{number:0width$}", width = zeros.len() + 1))
            }
            _ => None,
        },
    };
    written.unwrap_or_else(|| {
        report.warn(Warning::Numerals);
        number.to_string()
    })
}

/// `number` in one of PowerPoint's schemes, such as `alphaLcParenR`.
pub fn write_scheme(number: u32, scheme: &str, report: &Report) -> String {
    const STYLES: [(&str, &str); 11] = [
        ("alphaLc", "lowerLetter"),
        ("alphaUc", "upperLetter"),
        ("romanLc", "lowerRoman"),
        ("romanUc", "upperRoman"),
        ("arabic1", "arabicAlpha"),
        ("arabic2", "arabicAbjad"),
        ("arabic", "decimal"),
        ("circleNum", "decimalEnclosedCircle"),
        ("ea1", "chineseCounting"),
        ("hebrew2", "hebrew2"),
        ("thaiNum", "thaiNumbers"),
    ];
    let style = STYLES.iter().find(|(start, _)| scheme.starts_with(start)).map_or(scheme, |(_, style)| style);
    let numeral = write(number, style, report);
    if scheme.ends_with("ParenBoth") {
        format!("({numeral})")
    } else if scheme.ends_with("ParenR") {
        format!("{numeral})")
    } else if scheme.ends_with("Plain") {
        numeral
    } else {
        format!("{numeral}.")
    }
}

const HAN_DIGITS: &str = "〇一二三四五六七八九";

fn nth(number: u32, letters: &str) -> Option<String> {
    letters.chars().nth(number.checked_sub(1)? as usize).map(String::from)
}

/// After z come aa, bb and so on.
fn repeated(number: u32, letters: &str) -> Option<String> {
    let (index, count) = (number.checked_sub(1)?, letters.chars().count() as u32);
    Some(nth(index % count + 1, letters)?.repeat((index / count % 30 + 1) as usize))
}

fn digits(number: u32, digits: &str) -> String {
    number.to_string().bytes().filter_map(|digit| digits.chars().nth(usize::from(digit - b'0'))).collect()
}

fn han(number: u32) -> Option<String> {
    let above =
        |digit: u32, least: u32| if digit > least { digits(digit, HAN_DIGITS) } else { String::new() };
    match number {
        0..10 => Some(digits(number, HAN_DIGITS)),
        10..100 => Some(format!("{}十{}", above(number / 10, 1), above(number % 10, 0))),
        _ => None,
    }
}

fn ordinal_suffix(number: u32) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

fn words(number: u32, is_ordinal: bool) -> Option<String> {
    const CARDINALS: &str = "Zero One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen \
                             Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen";
    const ORDINALS: &str = "Zeroth First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh \
                            Twelfth Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth";
    let small = |number: u32| if is_ordinal { ORDINALS } else { CARDINALS }.split(' ').nth(number as usize);
    if number < 20 {
        return small(number).map(str::to_owned);
    }
    let tens = "Twent Thirt Fort Fift Sixt Sevent Eight Ninet".split(' ').nth(number as usize / 10 - 2)?;
    Some(match number % 10 {
        0 => format!("{tens}{}", if is_ordinal { "ieth" } else { "y" }),
        ones => format!("{tens}y-{}", small(ones)?.to_lowercase()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_has_its_numerals_and_an_unknown_one_is_reported() {
        let report = Report::new(0);
        for (number, style, written) in [
            (1994, "upperRoman", "MCMXCIV"),
            (28, "lowerLetter", "bb"),
            (7, "decimalZero", "07"),
            (7, "001, 002, 003, ...", "007"),
            (112, "ordinal", "112th"),
            (42, "ordinalText", "Forty-second"),
            (20, "cardinalText", "Twenty"),
            (21, "japaneseCounting", "二十一"),
            (10, "chineseCounting", "十"),
        ] {
            assert_eq!(write(number, style, &report), written);
        }
        assert_eq!(write_scheme(4, "romanLcParenBoth", &report), "(iv)");
        assert!(report.warnings().is_empty());
        assert_eq!(write(3, "bahtText", &report), "3");
        assert_eq!(report.warnings().len(), 1);
    }
}
