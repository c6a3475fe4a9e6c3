//! One cell, as a value and as it is displayed.

use super::styles::{self, Run};
use super::workbook::{Stored, Value, Workbook};
use crate::color::Fill;
use crate::error::Error;
use crate::line::{self, Line};
use crate::number_format::Format;
use crate::report::Warning;
use crate::symbols;

/// What a cell displays.
#[derive(Default)]
pub struct Display {
    pub text: String,
    /// The text without what its colours or size hide, where that differs.
    pub legible: Option<String>,
}

impl Workbook<'_> {
    /// Gives `read` the runs of a cell that holds a string.
    fn with_runs<T>(&self, cell: &Stored, read: impl FnOnce(&[Run]) -> T) -> Result<Option<T>, Error> {
        let (node, stored) = (cell.node, &cell.node.get("v").text);
        Ok(Some(match node.string("t") {
            "s" if !stored.is_empty() => {
                let index: usize = stored.trim().parse().or(Err(Error::Damaged))?;
                read(self.strings.get(index).ok_or(Error::Damaged)?)
            }
            _ if node.child("is").is_some() => read(&self.colors.runs(node.get("is"))),
            "str" | "inlineStr" => read(&[Run { text: styles::unescape(stored).into(), font: None }]),
            _ => return Ok(None),
        }))
    }

    pub(super) fn value(&self, cell: &Stored) -> Result<Option<Value>, Error> {
        if let Some(text) =
            self.with_runs(cell, |runs| runs.iter().map(|run| &*run.text).collect::<String>())?
        {
            return Ok((!text.is_empty()).then_some(Value::Text(text)));
        }
        let stored = cell.node.get("v").text.trim();
        Ok(Some(match (cell.node.string("t"), stored.parse::<f64>()) {
            _ if stored.is_empty() => return Ok(None),
            ("b", _) => Value::Bool(is_true(stored)),
            ("d", _) => Value::Text(iso_date(stored)),
            (_, Ok(number)) => {
                cell.style.format.moment(number, self.is_1904).map_or(Value::Number(number), Value::Text)
            }
            _ => Value::Text(stored.to_owned()),
        }))
    }

    pub(super) fn display(&self, cell: &Stored) -> Display {
        let (node, style, report) = (cell.node, cell.style, &self.package.report);
        let (stored, kind) = (node.get("v").text.trim(), node.string("t"));
        let is_missing =
            stored.is_empty() && !(kind == "str" && node.child("v").is_some()) && node.child("is").is_none();
        // Libraries that cannot calculate store 0 and ask Excel to do it.
        if let Some(formula) = node.child("f").filter(|_| is_missing || self.is_uncalculated && stored == "0")
        {
            report.warn(Warning::NoValue);
            let trace = line::labelled("formula without a value", &format!("={}", formula.text));
            return self.of_runs(cell, &[Run { text: trace.replace(": =]", "]").into(), font: None }], None);
        }
        let shown = match self.with_runs(cell, |runs| self.of_string(cell, runs)) {
            Ok(Some(display)) => return display,
            Err(_) => return Display { text: report.damaged("text"), legible: None },
            Ok(None) if stored.is_empty() => return Display::default(),
            Ok(None) => match kind {
                // A picture in a cell is stored as an error for programs that cannot show it.
                "e" if stored == "#VALUE!" && node.attribute("vm").is_some() => {
                    report.warn(Warning::Image);
                    return Display { text: "[image]".to_owned(), legible: None };
                }
                "b" => style.format.text(if is_true(stored) { "TRUE" } else { "FALSE" }),
                "d" => Format::default().text(&iso_date(stored)),
                _ => style.format.number(stored, self.is_1904),
            },
        };
        // Leaving a zero blank is a matter of taste, and hides nothing.
        if shown.text.is_empty() && stored != "0" {
            report.hide(stored);
        }
        self.of_runs(cell, &[Run { text: shown.text.into(), font: None }], shown.color)
    }

    fn of_string(&self, cell: &Stored, runs: &[Run]) -> Display {
        let color = cell.style.format.text("").color;
        let Display { text, legible } = self.of_runs(cell, runs, color);
        let format = |text: String| if text.is_empty() { text } else { cell.style.format.text(&text).text };
        let (is_blank, text) = (text.trim().is_empty(), format(text));
        if text.is_empty() && !is_blank {
            self.package.report.warn(Warning::Hidden);
        }
        Display { text, legible: legible.map(format) }
    }

    fn of_runs(&self, cell: &Stored, runs: &[Run], color: Option<Fill>) -> Display {
        let font = |run: &Run| run.font.as_deref().unwrap_or(&cell.style.font).clone();
        let is_legible = |run: &Run| run.text.trim().is_empty() || cell.style.shows(&font(run), color);
        let join = |keep: &dyn Fn(&Run) -> bool| {
            let mut line = Line::default();
            for run in runs.iter().filter(|run| keep(run)) {
                let font = font(run);
                line.push(&symbols::show(&run.text, font.symbols, &self.package.report), &font.look);
            }
            line.finish()
        };
        Display { text: join(&|_| true), legible: (!runs.iter().all(is_legible)).then(|| join(&is_legible)) }
    }
}

fn is_true(stored: &str) -> bool {
    stored == "1" || stored.eq_ignore_ascii_case("true")
}

/// Strict OOXML stores a date as ISO 8601 text.
fn iso_date(stored: &str) -> String {
    let text = stored.trim_end_matches('Z').trim_end_matches(".000").trim_end_matches("T00:00:00");
    text.replace('T', " ").trim().to_owned()
}
