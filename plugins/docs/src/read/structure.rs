//! `docs_get_structure`.

use std::collections::HashMap;

use gatehouse_sdk::{Reply, Result, Value, context, json, output};

use super::reading::Reading;
use crate::api::Target;
use crate::bullets::{self, CHECKBOX, NUMBERED};
use crate::fields::Fields;
use crate::index::Index;
use crate::look::{describe_paragraph, describe_text};
use crate::model::{BODY, Block, Document, Element, Paragraph, Tab, string};
use crate::render::plain;
use crate::render::shown::{self, Shown};
use crate::tools::GetStructureArgs;
use crate::view::margins;

const VIEWS: [&str; 4] = [
    "DEFAULT_FOR_CURRENT_ACCESS",
    "SUGGESTIONS_INLINE",
    "PREVIEW_SUGGESTIONS_ACCEPTED",
    "PREVIEW_WITHOUT_SUGGESTIONS",
];

/// No entry of `elements` is shorter, which bounds how many can fit.
const SMALLEST_ENTRY: u64 = 32;

/// A block, with its row, column and spans if it is in a table.
type Located<'a> = (&'a Block, Option<[u32; 4]>);

pub fn run(args: GetStructureArgs) -> Result<Reply> {
    let target = Target::new(&args.document_id, &args.tab);
    let view = args.suggestions.map(|view| VIEWS[view as usize]);
    let whole = target.request().params("suggestionsViewMode", view);
    let preview = view.filter(|view| view.starts_with("PREVIEW"));
    let preview =
        preview.map(|_| "The indexes of a preview do not match the document, so do not edit by them.");
    if args.raw {
        let raw: Value = whole.send().map_err(|error| target.explain(error))?.json()?;
        let advice = (!output::fits(&raw))
            .then_some("The raw document is too large to return. Save it with dest_path.");
        return Ok(Reply::new(raw).warn(preview).warn(advice));
    }

    let from = Index::new(args.start_index.unwrap_or(0));
    let key = json!([target.id, target.tab, view]).to_string();
    let kept = (from > Index::default()).then(|| Reading::kept(&target, &key)).flatten();
    let answer = Reading::request(&target, whole.clone(), kept.as_ref()).send();
    let reading = Reading::of(&target, whole, kept, answer)?;
    let document = &reading.document;
    let tab = document.tab(target.tab)?;
    let mut blocks = flatten(&tab.body().content);
    // A table is listed once, before its cells.
    blocks.retain(
        |(block, _)| {
            if block.paragraph.is_some() { block.end_index > from } else { block.start_index >= from }
        },
    );
    let overview = overview(document, tab, from == Index::default());
    let most = blocks.len().min((context::output_budget() / SMALLEST_ENTRY) as usize);
    let result = output::largest(most, |count| {
        let count = count.max(1).min(blocks.len());
        let mut result = overview.clone();
        if let Some((next, _)) = blocks.get(count) {
            result["next_start_index"] = json!(next.start_index);
        }
        result["elements"] = blocks[..count].iter().map(|located| describe(tab, located)).collect();
        result
    });
    let advice =
        result.get("next_start_index").map(|_| "There is more: pass next_start_index as start_index.");
    reading.keep_if(advice.is_some(), &key);
    // No refusal: start_index also serves to look at a place that was just edited.
    let moved = reading.outdated.as_ref().map(|_| {
        "The document has changed since the previous part, whose indexes may have moved. To miss nothing, start \
         again without start_index."
    });
    Ok(Reply::new(result).warn(preview).warn(reading.doubt).warn(moved).warn(advice))
}

fn overview(document: &Document, tab: &Tab, is_first_page: bool) -> Value {
    let (mut segments, mut named_ranges, mut tabs) = (Vec::new(), Vec::new(), Vec::new());
    if is_first_page {
        tabs.extend(document.all_tabs().into_iter().map(Tab::summary));
        let labels: HashMap<&str, String> =
            margins::shown(tab).iter().map(|one| (one.id, one.label())).collect();
        for (kind, id, segment) in tab.segments().filter(|(_, id, _)| *id != BODY) {
            let elements: Value =
                flatten(&segment.content).iter().map(|located| describe(tab, located)).collect();
            let entry = Fields::copied(&json!({"segment_id": id, "kind": kind}))
                .with("shown_as", labels.get(id).cloned())
                .with("hidden", (kind != "footnote" && !labels.contains_key(id)).then_some(true));
            segments.push(entry.with("elements", Some(elements)).values());
        }
        for named in tab.document_tab.named_ranges.values().flat_map(|same| &same.named_ranges) {
            let ranges = named
                .ranges
                .iter()
                .map(|range| range.start_index.to(range.end_index).to_json(&range.segment_id));
            named_ranges.push(
                json!({"id": named.named_range_id, "name": named.name, "ranges": ranges.collect::<Value>()}),
            );
        }
    }
    Fields::default()
        .with("title", is_first_page.then_some(&*document.title))
        .with("revision_id", Some(&*document.revision_id).filter(|id| !id.is_empty()))
        .with("tab_id", Some(tab.id()))
        .with("end_index", Some(json!(tab.body().span().end)))
        .with("tabs", (tabs.len() > 1).then_some(tabs))
        .with("segments", (!segments.is_empty()).then_some(segments))
        .with("named_ranges", (!named_ranges.is_empty()).then_some(named_ranges))
        .values()
}

/// The paragraphs of a table follow it in the same list, so that a page can end anywhere.
fn flatten(blocks: &[Block]) -> Vec<Located<'_>> {
    let mut found = Vec::new();
    for block in blocks.iter().filter(|block| block.end_index > Index::new(1) || !block.is_section_break()) {
        found.push((block, None));
        found.extend(block.table_of_contents.iter().flat_map(|contents| flatten(&contents.content)));
        for (row, cells) in (0..).zip(block.table.iter().flat_map(|table| &table.table_rows)) {
            for (column, cell) in (0..).zip(&cells.table_cells) {
                let place = [row, column, cell.table_cell_style.row_span, cell.table_cell_style.column_span];
                found.extend(
                    flatten(&cell.content).into_iter().map(|(inner, own)| (inner, own.or(Some(place)))),
                );
            }
        }
    }
    found
}

fn describe(tab: &Tab, (block, place): &Located) -> Value {
    let mut entry = Fields::copied(&block.span().to_json(BODY));
    if let Some([row, column, row_span, column_span]) = *place {
        entry = entry
            .with("row", Some(row))
            .with("column", Some(column))
            .with("row_span", (row_span > 1).then_some(row_span))
            .with("column_span", (column_span > 1).then_some(column_span));
    }
    match (&block.paragraph, &block.table) {
        (Some(paragraph), _) => with_paragraph(entry, tab, paragraph),
        (_, Some(table)) => entry
            .with("kind", Some("table"))
            .with("rows", Some(table.rows))
            .with("columns", Some(table.columns)),
        _ => entry
            .with("kind", Some(if block.is_section_break() { "section_break" } else { "table_of_contents" })),
    }
    .values()
}

fn with_paragraph(entry: Fields, tab: &Tab, paragraph: &Paragraph) -> Fields {
    let style = describe_paragraph(&paragraph.paragraph_style);
    let list = paragraph.bullet.as_ref().map(|bullet| {
        let style = match bullets::family(tab.glyph(&bullet.list_id, bullet.nesting_level)) {
            NUMBERED => "numbered",
            CHECKBOX => "checkbox",
            _ => "bullet",
        };
        Fields::copied(&json!({"style": style, "level": bullet.nesting_level}))
            .with("number", paragraph.number.as_ref().map(|number| &*number.label))
            .with("ticked", (style == "checkbox").then_some("unknown"))
            .values()
    });
    let runs: Vec<Value> = paragraph.elements.iter().filter_map(|element| run_of(tab, element)).collect();
    let is_plain = !paragraph.has_floating() && paragraph.elements.iter().all(Element::is_plain_text);
    let reads_as = (!is_plain).then(|| plain::line(tab, paragraph));
    entry
        .with("text", Some(paragraph.visible_text()))
        .with("reads_as", reads_as)
        .with("paragraph_style", (!style.is_empty()).then(|| style.values()))
        .with("list", list)
        .with("runs", (!runs.is_empty()).then_some(runs))
}

/// An element that is more than unstyled text.
fn run_of(tab: &Tab, element: &Element) -> Option<Value> {
    let entry = Fields::copied(&element.span().to_json(BODY)).with("state", element.seen.note);
    if let Some(run) = element.text_run.as_ref().filter(|_| !element.seen.is_hidden) {
        let style = Some(describe_text(&run.text_style)).filter(|style| !style.is_empty());
        let is_listed = style.is_some() || element.seen.note.is_some();
        let entry =
            entry.with("text", Some(&*run.content)).with("text_style", style.map(|style| style.values()));
        return is_listed.then(|| entry.values());
    }
    let (kind, text) = match shown::of(tab, element).pop()? {
        Shown::Chip(chip) => (string(&chip.details["type"]).to_owned(), chip.label),
        Shown::Footnote { id, .. } => {
            return Some(entry.with("kind", Some("footnote")).with("footnote_id", Some(id)).values());
        }
        Shown::Image(_, trace) | Shown::Trace(trace) => (trace.kind.replace(' ', "_"), trace.detail),
        Shown::Rule => ("rule".to_owned(), String::new()),
        Shown::PageBreak => ("page_break".to_owned(), String::new()),
        Shown::Text(_) => return None,
    };
    Some(entry.with("kind", Some(kind)).with("text", Some(text).filter(|text| !text.is_empty())).values())
}
