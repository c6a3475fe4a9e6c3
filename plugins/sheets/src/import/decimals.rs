//! Whether the points or the commas in a file's numbers are its decimal signs.

use crate::numbers::Kind;
use crate::tools::Decimal;

/// What the fields of one column show.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    point: bool,
    comma: bool,
    /// A field such as `1,2,3`, beside which `1,2` is no number either.
    list: bool,
    /// A decimal point in a field that cannot be a day and a month, as `24.12` can.
    point_outside_date: bool,
    /// Fields with two readings that end in a zero, such as `1.200`, and that do not, such as `1.234`.
    padded: bool,
    unpadded: bool,
    /// A whole number too small to have its thousands grouped.
    small: bool,
}

impl Evidence {
    pub fn add(&mut self, field: &str, kind: Kind) {
        self.point |= kind == Kind::Separated(Decimal::Point);
        self.comma |= kind == Kind::Separated(Decimal::Comma);
        self.list |= kind == Kind::Text
            && field.matches(',').count() > 1
            && field.bytes().all(|byte| byte.is_ascii_digit() || byte == b',');
        self.point_outside_date |= kind == Kind::Separated(Decimal::Point) && !may_be_date(field);
        if kind == Kind::Ambiguous && !field.contains(',') {
            *if field.ends_with('0') { &mut self.padded } else { &mut self.unpadded } = true;
        }
        self.small |= kind == Kind::Number && field.trim_start_matches('-').len() <= 3;
    }

    /// What pads `1.200` with zeros would write `950.000`, not `950`.
    fn has_uneven_padding(&self) -> bool {
        self.padded && self.small
    }

    fn is_all_round(&self) -> bool {
        self.padded && !self.unpadded
    }
}

fn may_be_date(field: &str) -> bool {
    let is_up_to = |text: &str, most: u8| text.parse().is_ok_and(|number| (1..=most).contains(&number));
    field
        .split_once('.')
        .is_some_and(|(day, month)| is_up_to(day, 31) && month.len() == 2 && is_up_to(month, 12))
}

/// What is known of a column's decimal sign.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Shown(Decimal),
    /// Nothing shows it, but files that are split at commas have points.
    UsualPoint,
    /// Nothing shows it, and nothing speaks against the point.
    LikelyPoint,
    Unknown,
}

/// The decimal sign of each column. A column's own numbers outrank the file's.
pub fn signs(columns: &[Evidence], delimiter: u8) -> Vec<Sign> {
    // Where the comma is the decimal sign, it does not separate fields.
    let splits_at_commas = delimiter == b',' && columns.len() > 1;
    let has_point =
        columns.iter().any(|column| column.point_outside_date || (column.point && splits_at_commas));
    let has_comma = columns.iter().any(|column| column.comma && !column.list);
    let may_be_grouped = |column: &Evidence| {
        !splits_at_commas
            && (column.has_uneven_padding() || (column.is_all_round() && (delimiter == b';' || !has_point)))
    };
    let sign = |column: &Evidence| match (column.point, column.comma) {
        (true, false) => Sign::Shown(Decimal::Point),
        // In a file of commas and decimal points, 1,2 is more likely a list.
        (false, true) if !column.list && (!has_point || delimiter != b',') => Sign::Shown(Decimal::Comma),
        (false, false) if !column.list && has_comma && !has_point => Sign::Shown(Decimal::Comma),
        _ if has_comma || may_be_grouped(column) => Sign::Unknown,
        (false, false) if !column.list && has_point => Sign::Shown(Decimal::Point),
        _ if delimiter == b';' => Sign::Unknown,
        _ if splits_at_commas => Sign::UsualPoint,
        _ => Sign::LikelyPoint,
    };
    columns.iter().map(sign).collect()
}
