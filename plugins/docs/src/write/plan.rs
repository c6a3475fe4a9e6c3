//! The first batch of a write: the text laid out afresh, or a patch that keeps what the text has not changed.

use gatehouse_sdk::{Error, Result};

use super::losses;
use super::merge::{self, Merged};
use crate::batch::Batch;
use crate::convention;
use crate::convert::layout::{self, Placed};
use crate::convert::{Block, Content, Format, Inline, Paragraph, Role};
use crate::flat::objects::FOOTNOTE;
use crate::flat::{Flat, FlatTab, Kind, Unit, compare};
use crate::index::{Index, Span, Text};
use crate::model::Tab;
use crate::patch::Patch;
use crate::section::{self, Section};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode<'a> {
    Append,
    Replace {
        backup: bool,
    },
    /// Replaces what stands under a heading.
    Section {
        heading: &'a str,
    },
    Insert {
        heading: &'a str,
        is_below: bool,
    },
}

pub struct Source<'a> {
    pub content: Content,
    pub format: Format,
    pub text: &'a str,
}

pub struct Plan {
    pub batch: Batch,
    /// Where the text starts.
    pub index: Index,
    pub heading_links: Vec<(Span, String)>,
    /// As in [`Placed`].
    pub footnotes: Vec<(String, usize)>,
    pub unsettled: Option<Unsettled>,
}

/// A patch that is to be checked against the document afterwards.
pub struct Unsettled {
    pub wanted: Flat,
    pub made: Vec<(String, usize)>,
    pub has_footnotes: bool,
    /// Whether it is sure to need another.
    pub is_unfinished: bool,
}

pub fn of(source: &mut Source, tab: &Tab, mode: Mode) -> Result<Plan> {
    let is_guarded = matches!(mode, Mode::Replace { backup: false } | Mode::Section { .. });
    if is_guarded {
        losses::check_text(tab, source.text, source.format)?;
    }
    if mode != (Mode::Replace { backup: true }) && !source.content.margins.is_empty() {
        losses::check_margins(&source.content, &losses::margin_comments(tab))?;
    }
    let (blocks, body) = (&tab.body().content, tab.body().span().content());
    let replaced = match mode {
        Mode::Section { heading } => {
            let section = section::find(tab, heading)?;
            fit_under(&mut source.content, &section, tab)?;
            Some(section.content(tab))
        }
        Mode::Insert { heading, is_below } => {
            let at = section::find(tab, heading)?.blocks.start + usize::from(is_below);
            Some(at..at)
        }
        Mode::Replace { .. } if source.format == Format::Markdown && !body.is_empty() => {
            Some(usize::from(blocks[0].is_section_break())..blocks.len())
        }
        _ => None,
    };
    if let Some(replaced) = replaced {
        let current = FlatTab::of(tab)?;
        let index = blocks.get(replaced.start).map_or(body.end.plus(1), |block| block.start_index);
        let merged = merge::merge(tab, &current, replaced, &source.content)?;
        if merged.keeps_any || !matches!(mode, Mode::Replace { .. }) {
            if is_guarded {
                losses::check_traces(tab, source.text, &merged.added)?;
            }
            return patched(current, merged, index);
        }
    }
    if is_guarded {
        losses::check_traces(tab, source.text, source.text)?;
    }
    let mut batch = Batch::new(tab.id());
    let (index, Placed { heading_links, footnotes, .. }) =
        afresh(source, &mut batch, tab, mode == Mode::Append);
    Ok(Plan { batch, index, heading_links, footnotes, unsettled: None })
}

fn patched(current: FlatTab, Merged { wanted, heading_links, .. }: Merged, index: Index) -> Result<Plan> {
    let adds = |test: fn(&Unit) -> bool| wanted.body().iter().any(|unit| unit.origin.is_none() && test(unit));
    let has_footnotes = adds(|unit| unit.object() == FOOTNOTE);
    // Links to a heading that has moved must follow it, and Google styles a new table in ways of its own.
    let is_unfinished = has_footnotes || adds(|unit| unit.own.get("headingId").is_string());
    let is_unsure = is_unfinished || adds(|unit| unit.kind == Kind::Table);
    let wanted = Flat { tabs: vec![wanted] };
    let Patch { batch, predicted, made, .. } = Patch::new(Flat { tabs: vec![current] }, &wanted)?;
    if !compare::is_numbered_alike(predicted.tabs[0].body(), wanted.tabs[0].body()) {
        return Err(Error::failed(
            "nothing was changed, because the Docs API can number a new or moved item only by making its list \
             again, which would reset custom numbers or the ticks within it",
        )
        .with_hint("Add an item only next to one of the same depth, or make this change in the Docs editor."));
    }
    let unsettled = is_unsure.then_some(Unsettled { wanted, made, has_footnotes, is_unfinished });
    Ok(Plan { batch, index, heading_links, footnotes: Vec::new(), unsettled })
}

/// Gives the index at which the text starts, and where its parts came to be.
fn afresh(source: &Source, batch: &mut Batch, tab: &Tab, appends: bool) -> (Index, Placed) {
    let body = tab.body().span().content();
    let last = tab.body().content.last().and_then(|block| block.paragraph.as_ref());
    let is_taken = last.is_some_and(|last| last.text() != "\n" || convention::is_rule(last));
    let start = match source.content.blocks.as_slice() {
        _ if !appends => {
            batch.delete(body);
            body.start
        }
        [Block::Paragraph(only)] if source.format == Format::Plain => {
            if let [Inline::Text(text, _)] = only.inlines.as_slice() {
                batch.insert(body.end, text);
            }
            return (body.end, Placed::default());
        }
        _ => batch.insert(body.end, &Text::new(if is_taken { "\n" } else { "" })).end,
    };
    layout::clear_paragraph(batch, start);
    (start, layout::write(batch, start, &source.content.blocks))
}

/// Drops the section's own heading from the start of the text, and puts other headings below it. One at
/// its level would end the section, and so be written a second time if the call were repeated.
fn fit_under(content: &mut Content, section: &Section, tab: &Tab) -> Result<()> {
    let words = |paragraph: &Paragraph| -> String {
        paragraph
            .inlines
            .iter()
            .map(|inline| if let Inline::Text(text, _) = inline { &**text } else { "" })
            .collect()
    };
    let own = tab.body().content[section.blocks.start].paragraph.as_ref();
    if let Some(Block::Paragraph(first)) = content.blocks.first()
        && matches!(first.setting.role, Role::Heading(_))
        && [section.text.clone(), own.map(|own| own.text()).unwrap_or_default()]
            .iter()
            .any(|text| convention::slug(text) == convention::slug(&words(first)))
    {
        content.blocks.remove(0);
    }
    let mut levels: Vec<&mut usize> = Vec::new();
    for block in &mut content.blocks {
        if let Block::Paragraph(paragraph) = block
            && let Role::Heading(level) = &mut paragraph.setting.role
        {
            levels.push(level);
        }
    }
    let Some(highest) = levels.iter().map(|level| **level).min() else { return Ok(()) };
    let step = (section.level + 1).saturating_sub(highest);
    if own.is_some_and(|own| own.named_style().ends_with("TITLE"))
        || levels.iter().any(|level| **level + step > 6)
    {
        return Err(Error::usage(
            "nothing was replaced, because the text has headings that cannot stand under this one",
        )
        .with_hint("Add further sections with docs_write and before_heading."));
    }
    levels.into_iter().for_each(|level| *level += step);
    if step > 0 {
        content.warnings.push("The text's headings were lowered to stay within the section. docs_write with before_heading adds another section.".into());
    }
    Ok(())
}
