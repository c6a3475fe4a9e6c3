//! One cell, as far as a person or a program can set it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use gatehouse_sdk::{Value, json};

use super::parts::{self, Part};
use crate::formula;

/// The members of `CellData` that go with the value, since writing a value erases them.
pub const RUNS: [Part; 2] = [Part("textFormatRuns"), Part("chipRuns")];

pub const NOTE: Part = Part("note");
pub const PIVOT_TABLE: Part = Part("pivotTable");
pub const VALIDATION: Part = Part("dataValidation");
pub const NUMBER_FORMAT: Part = Part("userEnteredFormat.numberFormat");

/// The other members. A new line takes all but the note and the pivot table from its neighbour.
pub const PARTS: [Part; 24] = [
    NOTE,
    PIVOT_TABLE,
    VALIDATION,
    NUMBER_FORMAT,
    Part("userEnteredFormat.backgroundColor"),
    Part("userEnteredFormat.borders.top"),
    Part("userEnteredFormat.borders.bottom"),
    Part("userEnteredFormat.borders.left"),
    Part("userEnteredFormat.borders.right"),
    Part("userEnteredFormat.padding"),
    Part("userEnteredFormat.horizontalAlignment"),
    Part("userEnteredFormat.verticalAlignment"),
    Part("userEnteredFormat.wrapStrategy"),
    Part("userEnteredFormat.textDirection"),
    Part("userEnteredFormat.textRotation"),
    Part("userEnteredFormat.hyperlinkDisplayType"),
    Part("userEnteredFormat.textFormat.foregroundColor"),
    Part("userEnteredFormat.textFormat.fontFamily"),
    Part("userEnteredFormat.textFormat.fontSize"),
    Part("userEnteredFormat.textFormat.bold"),
    Part("userEnteredFormat.textFormat.italic"),
    Part("userEnteredFormat.textFormat.strikethrough"),
    Part("userEnteredFormat.textFormat.underline"),
    Part("userEnteredFormat.textFormat.link"),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Entry {
    #[default]
    Empty,
    Number(f64),
    Bool(bool),
    Text(Rc<str>),
    Formula(Rc<str>),
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub entry: Entry,
    /// The rest of its `CellData`, which neighbours usually share.
    pub rest: Option<Rc<Value>>,
    /// Whether the write reached it.
    pub is_written: bool,
    /// Whether a sort reached it.
    pub is_sorted: bool,
    /// Whether its number format is only the type that Sheets may have chosen for what was typed.
    pub has_implied_format: bool,
}

impl Entry {
    /// Reads Google's `ExtendedValue`.
    pub fn of(value: &Value) -> Self {
        match value["formulaValue"].as_str() {
            Some(text) if !text.is_empty() => Self::Formula(text.into()),
            _ => ["stringValue", "numberValue", "boolValue"]
                .iter()
                .find_map(|key| value.get(key))
                .map_or(Self::Empty, Self::plain),
        }
    }

    /// A value of a `ValueRange`, which is never a formula.
    pub fn plain(value: &Value) -> Self {
        match value {
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => Self::Number(number.as_f64().unwrap_or_default()),
            Value::String(text) if !text.is_empty() => Self::Text(text.as_str().into()),
            _ => Self::Empty,
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Empty => Value::Null,
            Self::Number(number) => json!({"numberValue": number}),
            Self::Bool(truth) => json!({"boolValue": truth}),
            Self::Text(text) => json!({"stringValue": **text}),
            Self::Formula(text) => json!({"formulaValue": **text}),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Number(number) => number.to_string(),
            Self::Bool(truth) => truth.to_string().to_uppercase(),
            Self::Text(text) | Self::Formula(text) => text.to_string(),
        }
    }

    /// What tells it from other entries wherever it stands, unless it is empty.
    pub fn token(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        match self {
            Self::Empty => return None,
            Self::Number(number) => number.to_bits().hash(&mut hasher),
            Self::Bool(truth) => truth.hash(&mut hasher),
            Self::Text(text) => text.hash(&mut hasher),
            Self::Formula(text) => formula::canonical(&formula::rewrite(text, |_| None)).hash(&mut hasher),
        }
        Some(hasher.finish())
    }

    pub fn is_alike(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self == other => true,
            (Self::Formula(one), Self::Formula(other)) => {
                formula::canonical(one) == formula::canonical(other)
            }
            _ => false,
        }
    }

    /// The entry with its formula changed, unless `change` fails.
    pub fn rewritten(&self, change: impl FnOnce(&str) -> Option<String>) -> Option<Self> {
        match self {
            Self::Formula(text) => change(text).map(|text| Self::Formula(text.into())),
            other => Some(other.clone()),
        }
    }
}

impl Cell {
    /// Reads Google's `CellData`. Where its rest is that of a `neighbour`, they share it.
    pub fn of(mut data: Value, neighbours: [&Cell; 2]) -> Self {
        let Some(members) = data.as_object_mut() else { return Self::default() };
        let entry = members.shift_remove("userEnteredValue").as_ref().map(Entry::of).unwrap_or_default();
        if !matches!(entry, Entry::Formula(_)) {
            members.shift_remove("effectiveValue");
        }
        let rest = (!members.is_empty()).then(|| {
            let shared = neighbours.iter().find_map(|cell| cell.rest.clone().filter(|rest| **rest == data));
            shared.unwrap_or_else(|| Rc::new(data))
        });
        Self { entry, rest, ..Self::default() }
    }

    pub fn rest(&self) -> &Value {
        self.rest.as_deref().unwrap_or_default()
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        let mut rest = self.rest().clone();
        change(&mut rest);
        if rest != *self.rest() {
            self.rest = Some(Rc::new(rest));
        }
        self.is_written = true;
    }

    /// Stores a value, which erases the runs.
    pub fn enter(&mut self, entry: Entry) {
        (self.entry, self.is_written) = (entry, true);
        if RUNS.iter().any(|part| self.rest().get(part.0).is_some()) {
            self.edit(|rest| RUNS.iter().for_each(|part| parts::set(rest, part.0, &Value::Null)));
        }
    }

    /// Whether it holds `entry` with the runs of `other`.
    pub fn holds(&self, entry: &Entry, other: &Self) -> bool {
        self.entry.is_alike(entry) && RUNS.iter().all(|part| part.is_alike(self.rest(), other.rest()))
    }

    /// The parts that are not alike in the two cells.
    pub fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Part> + 'a {
        let parts = if self.rest == other.rest { &[][..] } else { &PARTS[..] };
        parts.iter().copied().filter(|part| !self.has_part_of(other, *part))
    }

    /// Whether this cell, as it is now, has that part as the write left it in `left`.
    pub fn has_part_of(&self, left: &Self, part: Part) -> bool {
        if part == NUMBER_FORMAT && left.has_implied_format {
            return part.of(self.rest())["type"] == part.of(left.rest())["type"];
        }
        part.is_alike(self.rest(), left.rest())
    }

    pub fn is_blank(&self) -> bool {
        self.entry == Entry::Empty && self.rest.is_none()
    }
}
