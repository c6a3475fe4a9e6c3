//! Fonts that draw other characters than their codes name.

/// The Symbol font from code 0x20, and from 0xA0.
const SYMBOL_LOW: &str =
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str =
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭";

/// Each entry is a first code and the characters from there on.
type Table = &'static [(u8, &'static str)];

const WINGDINGS: Table = &[
    (0x21, "✏✂✁"),
    (0x28, "☎✆✉✉"),
    (0x36, "⌛⌨"),
    (0x3f, "✍"),
    (0x41, "✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄"),
    (0x6c, "●○■☐☐❑❒⬧⧫◆❖⬥☒"),
    (0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    (0x9e, "·•▪○○○◉◎○▪☐"),
    (0xaa, "✦★✶✴✹✵"),
    (0xd8, "➢"),
    (0xdf, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳"),
    (0xfb, "✗✓☒☑"),
];
const WINGDINGS_2: Table = &[(0x2a, "☐"), (0x4f, "✗✓☒☑☒☒"), (0x97, "•●○"), (0xa2, "■☐")];
const WINGDINGS_3: Table = &[(0x70, "▲▼△▽◀▶◁▷")];
const WEBDINGS: Table = &[(0x33, "◀▶▲▼"), (0x61, "✓"), (0x63, "☐"), (0x67, "■"), (0x6e, "●"), (0x72, "✗")];

/// The codes of a picture font. An ordinary font has none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Font(Option<Table>);

impl Font {
    /// The font of this family, in any letter case.
    pub fn named(name: &str) -> Self {
        Self(match name.to_ascii_lowercase().as_str() {
            "symbol" => Some(&[(0x20, SYMBOL_LOW), (0xa0, SYMBOL_HIGH)]),
            "wingdings" => Some(WINGDINGS),
            "wingdings 2" => Some(WINGDINGS_2),
            "wingdings 3" => Some(WINGDINGS_3),
            "webdings" => Some(WEBDINGS),
            "marlett" => Some(&[(0x61, "✓✓"), (0x72, "✗")]),
            _ => None,
        })
    }

    /// What `letter` is drawn as, if that is known. Office stores a code either as it is or from U+F000.
    pub fn drawn(self, letter: char) -> Option<char> {
        let code = match (u32::from(letter), self.0) {
            (0xf020, _) => return Some(' '),
            (code @ 0xf021..=0xf0ff, _) | (code @ 0x21..=0xff, Some(_)) => (code & 0xff) as u8,
            _ => return Some(letter),
        };
        let (first, letters) = self.0?.iter().rfind(|(first, _)| *first <= code)?;
        letters.chars().nth(usize::from(code - first))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_drawn_as_its_font_draws_it() {
        let draw = |font, text: &str| -> Option<String> {
            text.chars().map(|letter| Font::named(font).drawn(letter)).collect()
        };
        assert_eq!(draw("Symbol", "5 m\u{f0b1}\u{f0b3}W~\u{f0d6}\u{f0e5}\u{f0f2}").unwrap(), "5 μ±≥Ω∼√∑∫");
        assert_eq!(draw("Wingdings", "JLox\u{f0a8}\u{f0e0}\u{f0f0}üþ").unwrap(), "☺☹☐☒☐→⇨✓☑");
        assert_eq!(draw("Wingdings 2", "PR£").unwrap(), "✓☑☐");
        assert_eq!(draw("Arial", "Jü").unwrap(), "Jü");
        assert_eq!(draw("Own", "\u{f041}"), None);
    }
}
