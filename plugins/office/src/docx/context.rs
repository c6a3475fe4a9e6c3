//! What an element of a document inherits.

use gatehouse_glyphs::Font;

use crate::color::Fill;
use crate::drawing::Source;
use crate::line::{self, Look, Shift};
use crate::xml::Node;

/// What an element takes from those around it.
#[derive(Clone)]
pub(super) struct Context<'a> {
    pub(super) source: Source<'a>,
    /// Clear where the page shows through.
    pub(super) background: Fill,
    pub(super) table_format: Format,
    pub(super) paragraph_format: Format,
    pub(super) format: Format,
    pub(super) look: Look,
    pub(super) is_in_cell: bool,
    pub(super) is_in_text_box: bool,
    /// How many notes or comments enclose the element.
    pub(super) note_depth: u8,
}

impl<'a> Context<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        Self {
            source,
            background: Fill::Clear,
            table_format: Format::default(),
            paragraph_format: Format::default(),
            format: Format::default(),
            look: Look::default(),
            is_in_cell: false,
            is_in_text_box: false,
            note_depth: 0,
        }
    }

    /// Inside `change`, if that is a tracked change.
    pub(super) fn changed_by(&self, change: &Node) -> Option<Self> {
        let what = match change.name() {
            "ins" | "moveTo" | "cellIns" => "inserted",
            "del" | "moveFrom" | "cellDel" => "deleted",
            _ => return None,
        };
        // Word allows 52 characters. The name is repeated for each cell of a changed row.
        let author: String = change.string("author").chars().take(100).collect();
        let mut inner = self.clone();
        inner.look.change = Some(line::by(what, &author).into());
        Some(inner)
    }
}

/// A run's properties. Each is `None` where it is left to a style.
#[derive(Clone, Copy, Default)]
pub struct Format {
    pub is_hidden: Option<bool>,
    pub is_struck: Option<bool>,
    pub is_struck_twice: Option<bool>,
    pub shift: Option<Shift>,
    /// Clear where it is automatic.
    pub color: Option<Fill>,
    pub is_transparent: Option<bool>,
    pub shade: Option<Fill>,
    pub highlight: Option<Fill>,
    pub points: Option<f64>,
    pub font: Option<Font>,
}
