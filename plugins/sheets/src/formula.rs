//! The references in a formula, and moving them.

use std::fmt;

use crate::a1::{self, column_name};

/// Indexes into pairs of a row and a column.
pub const ROWS: usize = 0;
pub const COLUMNS: usize = 1;

pub const LOST: &str = "#REF!";

/// A cell or a range that a formula names.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub sheet: Option<String>,
    /// One for a cell, two for a range.
    pub corners: Vec<Corner>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub index: [Option<u32>; 2],
    /// Whether a `$` stands before it.
    pub fixed: [bool; 2],
}

enum Piece<'a> {
    Code(&'a str),
    Quoted(&'a str),
    Pointer(Pointer, &'a str),
}

impl Corner {
    fn parse(text: &str) -> Option<Self> {
        let (row, column) = a1::corner(text)?;
        let before_digits = text.trim_end_matches(|sign: char| sign.is_ascii_digit());
        Some(Self { index: [row, column], fixed: [before_digits.ends_with('$'), text.starts_with('$')] })
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(sheet) = &self.sheet {
            write!(f, "{}!", a1::quote_if_needed(sheet))?;
        }
        for (number, Corner { index, fixed }) in self.corners.iter().enumerate() {
            let sign = |axis: usize| if fixed[axis] { "$" } else { "" };
            f.write_str(if number > 0 { ":" } else { "" })?;
            if let Some(column) = index[COLUMNS] {
                write!(f, "{}{}", sign(COLUMNS), column_name(column))?;
            }
            if let Some(row) = index[ROWS] {
                write!(f, "{}{}", sign(ROWS), u64::from(row) + 1)?;
            }
        }
        Ok(())
    }
}

/// The length of the text in quotes at the start of `text`, in which a doubled quote stands for one.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end = text[end + 1..].find(quote).map_or(text.len(), |at| end + at + 2);
    }
    end
}

fn word_length(text: &str) -> usize {
    text.find(|sign: char| !sign.is_alphanumeric() && !"_.$".contains(sign)).unwrap_or(text.len())
}

/// The piece that `text` starts with, and its length.
fn first_piece(text: &str) -> Option<(Piece<'_>, usize)> {
    let first = text.chars().next()?;
    let literal = match first {
        '"' => quoted_length(text, '"'),
        '[' => text.find(']').map_or(text.len(), |at| at + 1),
        _ => 0,
    };
    if literal > 0 {
        return Some((Piece::Quoted(&text[..literal]), literal));
    }
    let name = if first == '\'' { quoted_length(text, '\'') } else { word_length(text) };
    let start = if name > 0 && text[name..].starts_with('!') { name + 1 } else { 0 };
    let mut end = start + word_length(&text[start..]);
    if let Some(rest) = text[end..].strip_prefix(':').filter(|rest| end > start && word_length(rest) > 0) {
        let second = word_length(rest);
        end += if rest[second..].starts_with(['(', '!']) { 0 } else { second + 1 };
    }
    let corners: Option<Vec<_>> = text[start..end].split(':').map(Corner::parse).collect();
    let is_whole = |corners: &Vec<Corner>| corners.len() == 2 || !corners[0].index.contains(&None);
    if let Some(corners) = corners.filter(|corners| is_whole(corners) && !text[end..].starts_with(['(', '[']))
    {
        let sheet =
            (start > 0).then(|| a1::unquote(&text[..name]).unwrap_or_else(|| text[..name].to_owned()));
        return Some((Piece::Pointer(Pointer { sheet, corners }, &text[..end]), end));
    }
    if text[start..].starts_with(LOST) {
        return Some((Piece::Code(&text[..start + LOST.len()]), start + LOST.len()));
    }
    let end = end.max(name).max(first.len_utf8());
    Some((Piece::Code(&text[..end]), end))
}

fn pieces(mut formula: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = first_piece(formula)?;
        formula = &formula[length..];
        Some(piece)
    })
}

pub fn pointers(formula: &str) -> impl Iterator<Item = Pointer> {
    pieces(formula).filter_map(|piece| match piece {
        Piece::Pointer(pointer, _) => Some(pointer),
        _ => None,
    })
}

/// Whether the formula uses this named range.
pub fn mentions(formula: &str, name: &str) -> bool {
    pieces(formula).any(|piece| matches!(piece, Piece::Code(word) if word.eq_ignore_ascii_case(name)))
}

/// The functions with which a row of totals sums up the rows above it.
const TOTALS: [&str; 8] = ["SUM", "SUBTOTAL", "AVERAGE", "COUNT", "COUNTA", "SUMPRODUCT", "MIN", "MAX"];

/// Whether the formula in a cell sums up its own column from the row `top`, or a named range.
pub fn is_total(formula: &str, [row, column]: [u32; 2], top: u32) -> bool {
    let is_above = |pointer: Pointer| match pointer.corners[..] {
        [first, last] if pointer.sheet.is_none() => {
            first.index[COLUMNS] == Some(column)
                && first.index[ROWS].is_some_and(|start| start <= top)
                && last.index[ROWS].is_some_and(|bottom| bottom < row)
        }
        _ => false,
    };
    let is_named =
        || pointers(formula).next().is_none() && !formula.contains(|sign: char| sign.is_ascii_digit());
    TOTALS.iter().any(|function| mentions(formula, function))
        && (pointers(formula).any(is_above) || is_named())
}

/// Lets `change` move each reference. One for which it gives `None` becomes `#REF!`.
pub fn rewrite(formula: &str, mut change: impl FnMut(&mut Pointer) -> Option<()>) -> String {
    let mut rewritten = String::with_capacity(formula.len());
    for piece in pieces(formula) {
        match piece {
            Piece::Code(text) | Piece::Quoted(text) => rewritten += text,
            Piece::Pointer(pointer, text) => {
                let mut moved = pointer.clone();
                match change(&mut moved) {
                    None => rewritten += LOST,
                    Some(()) if moved == pointer => rewritten += text,
                    Some(()) => rewritten += &moved.to_string(),
                }
            }
        }
    }
    rewritten
}

/// A formula as it is when copied from one cell to another: what has no `$` moves with it.
pub fn carried(formula: &str, from: [u32; 2], to: [u32; 2]) -> String {
    rewrite(formula, |pointer| {
        for Corner { index, fixed } in &mut pointer.corners {
            for axis in [ROWS, COLUMNS] {
                if let (Some(index), false) = (&mut index[axis], fixed[axis]) {
                    *index = index.checked_add(to[axis])?.checked_sub(from[axis])?;
                }
            }
        }
        Some(())
    })
}

/// One spelling for all the formulas that Sheets takes for the same.
pub fn canonical(formula: &str) -> String {
    let spelling = |piece| match piece {
        Piece::Quoted(text) => text.to_owned(),
        Piece::Code(text) if text.ends_with(LOST) => LOST.to_owned(),
        Piece::Code(text) => text.trim().to_uppercase(),
        Piece::Pointer(pointer, _) => pointer.to_string().to_uppercase(),
    };
    pieces(formula).map(spelling).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_references_move_and_only_where_they_have_no_dollar() {
        for (formula, moved) in [
            ("=a1+$B$2*C$3", "=B3+$B$2*D$3"),
            ("=SUM(A2:A,3:4,B:B)", "=SUM(B4:B,5:6,C:C)"),
            (r#"=LOG10(A1)&"A1 ""B2"""&1.5E3"#, r#"=LOG10(B3)&"A1 ""B2"""&1.5E3"#),
            ("='Ann''s Q1'!A1+Plan!B2+Costs", "='Ann''s Q1'!B3+Plan!C4+Costs"),
            ("=Tab1[Q1]+A1:INDEX(B1)+Plan!#REF!", "=Tab1[Q1]+B3:INDEX(C3)+Plan!#REF!"),
        ] {
            assert_eq!(carried(formula, [0, 0], [2, 1]), moved);
        }
        assert_eq!(carried("=A1+B2", [1, 1], [0, 1]), "=#REF!+B1");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_survives_when_nothing_moves(text in "[A-Cé1-3$:!'\"(\\[\\]#+ ]{0,14}") {
            prop_assert_eq!(rewrite(&text, |_| Some(())), text);
        }
    }
}
