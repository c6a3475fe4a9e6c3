//! Bullets for Markdown's lists. The API cannot set a number, so one that Slides would not show is typed.

use gatehouse_sdk::json;

use crate::page::length;
use crate::text::{Bullet, Paragraph, Run};

/// Slides has nine levels of list.
const DEEPEST: usize = 8;
const INDENT: f64 = 36.0;

struct List {
    /// The number of the next item, if it has numbers.
    next: Option<u64>,
    /// The number of the open item, until a line has shown it.
    unshown: Option<u64>,
}

#[derive(Default)]
pub struct Lists {
    open: Vec<List>,
    /// How far Slides has counted at each level.
    counts: Vec<u64>,
}

impl Lists {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn begin(&mut self, start: Option<u64>) {
        self.open.push(List { next: start, unshown: None });
    }

    pub fn end(&mut self) {
        self.open.pop();
    }

    pub fn begin_item(&mut self) {
        if let Some(list) = self.open.last_mut() {
            (list.unshown, list.next) = (list.next, list.next.map(|number| number + 1));
        }
    }

    /// Slides counts afresh after a paragraph without a bullet, and in another box.
    pub fn interrupt(&mut self) {
        self.counts.clear();
    }

    /// Gives the next line its bullet or number. True if the number had to be typed.
    pub fn mark(&mut self, line: &mut Paragraph) -> bool {
        let level = self.open.len().saturating_sub(1).min(DEEPEST);
        self.counts.resize(level + 1, 0);
        let Some(list) = self.open.last_mut() else {
            self.interrupt();
            return false;
        };
        let (is_numbered, number) = (list.next.is_some(), list.unshown.take());
        if !is_numbered || number == Some(self.counts[level] + 1) {
            (line.bullet, self.counts[level]) = (Some(Bullet { level, is_numbered }), number.unwrap_or(0));
            return false;
        }
        self.interrupt();
        line.runs.splice(..0, number.map(|number| Run { text: format!("{number}. "), style: json!({}) }));
        if level > 0 {
            let indent = length(INDENT * level as f64);
            line.style = json!({"indentStart": indent, "indentFirstLine": indent});
        }
        number.is_some()
    }
}
