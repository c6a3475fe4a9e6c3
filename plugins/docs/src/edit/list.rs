//! `docs_make_list`. The API cannot move an item to another depth, so its whole list is made again.

use std::cmp::Reverse;

use gatehouse_sdk::{Error, Result, Value, args, json};

use crate::api::Target;
use crate::batch::Batch;
use crate::bullets::{self, ADJOINING, BULLET, CHECKBOX, Line, List, NUMBERED, PRESETS};
use crate::index::Span;
use crate::model::{Block, Tab};
use crate::tools::MakeListArgs;

#[derive(Clone, Copy)]
enum Style {
    Unchanged,
    Plain,
    Preset(&'static str),
}

struct Wish {
    span: Span,
    level: usize,
    style: Style,
}

/// A paragraph that is an item, or that the caller named.
struct Entry {
    line: Line,
    leading_tabs: usize,
    was_item: bool,
    is_named: bool,
}

pub fn run(args: MakeListArgs) -> Result<Value> {
    Target::new(&args.document_id, &args.tab).at(&args.revision_id).edit(|tab, batch| {
        let mut wishes = Vec::new();
        for range in &args.ranges {
            let span = Span::within(tab.body().span(), range.start_index, range.end_index)?;
            wishes.push(Wish { span, level: range.level.into(), style: style(&range.style)? });
        }
        let cells = tab.body().blocks().filter(|block| block.table.is_some()).flat_map(Block::containers);
        let mut groups: Vec<Vec<Entry>> = Vec::new();
        for blocks in cells.chain([&*tab.body().content]) {
            let mut entries = blocks.iter().map(|block| entry(tab, block, &wishes)).peekable();
            while entries.peek().is_some() {
                groups.push(entries.by_ref().map_while(|entry| entry).collect());
            }
        }
        groups.retain(|group| group.iter().any(|entry| entry.is_named));
        // Removing tabs moves what follows, so the last list goes first.
        groups.sort_by_key(|group| Reverse(group[0].line.span));
        groups.iter().for_each(|group| rebuild(batch, group));
        Ok(json!({"paragraphs": groups.iter().flatten().filter(|entry| entry.is_named).count()}))
    })
}

fn style(given: &Option<String>) -> Result<Style> {
    let Some(name) = args::given(given) else { return Ok(Style::Unchanged) };
    Ok(match name.to_uppercase().as_str() {
        "NONE" => Style::Plain,
        "BULLET" => Style::Preset(BULLET),
        "NUMBERED" => Style::Preset(NUMBERED),
        "CHECKBOX" => Style::Preset(CHECKBOX),
        other => {
            let presets = PRESETS.map(|(preset, _)| preset);
            Style::Preset(presets.into_iter().find(|preset| *preset == other).ok_or_else(|| {
                Error::usage(format!("unknown list style {name:?}")).with_hint(format!(
                    "Use bullet, numbered, checkbox, none or one of {}.",
                    presets.join(", ")
                ))
            })?)
        }
    })
}

fn entry(tab: &Tab, block: &Block, wishes: &[Wish]) -> Option<Entry> {
    let paragraph = block.paragraph.as_ref()?;
    let bullet = paragraph.bullet.as_ref();
    let current = bullet.map(|bullet| bullets::preset_of(tab, &bullet.list_id, bullet.nesting_level));
    let wish = wishes.iter().rfind(|wish| wish.span.overlaps(block.span()));
    let (preset, level) = match wish {
        None => (current, bullet?.nesting_level),
        Some(Wish { style: Style::Plain, .. }) => (None, 0),
        Some(Wish { style: Style::Unchanged, level, .. }) => (current.or(Some(BULLET)), *level),
        Some(Wish { style: Style::Preset(preset), level, .. }) => (Some(*preset), *level),
    };
    let depth = if preset.is_some() { level + 1 } else { 0 };
    Some(Entry {
        line: Line { span: block.span(), list: preset.map(|preset| List { id: ADJOINING, preset }), depth },
        leading_tabs: preset
            .map_or(0, |_| paragraph.text().bytes().take_while(|byte| *byte == b'\t').count()),
        was_item: bullet.is_some(),
        is_named: wish.is_some(),
    })
}

fn rebuild(batch: &mut Batch, group: &[Entry]) {
    let only_removes = group.iter().all(|entry| !entry.is_named || entry.line.list.is_none());
    let changing: Vec<&Entry> = group.iter().filter(|entry| entry.is_named || !only_removes).collect();
    for entry in changing.iter().filter(|entry| entry.was_item || entry.line.list.is_some()) {
        bullets::remove(batch, entry.line.span);
    }
    let (mut lines, mut removed) = (Vec::new(), 0);
    for Entry { line, leading_tabs, .. } in changing {
        let start = line.span.start.minus(removed);
        batch.delete(start.to(start.plus(*leading_tabs)));
        removed += leading_tabs;
        lines.push(Line { span: start.to(line.span.end.minus(removed)), ..*line });
    }
    bullets::apply(batch, &lines);
}
