//! Breaks, headers, footers and named ranges.

use gatehouse_sdk::{Error, Result, Value, json};

use crate::api::Target;
use crate::batch::Batch;
use crate::index::{Index, Span, Text};
use crate::model::{BODY, Tab, string};
use crate::tools::{BreakKind, CreateNamedRangeArgs, InsertBreakArgs, Part, SetHeaderFooterArgs};

const OWN_FIRST_PAGE: &str = "useFirstPageHeaderFooter";

pub fn insert_break(args: InsertBreakArgs) -> Result<Value> {
    Target::new(&args.document_id, &args.tab).at(&args.revision_id).edit(|tab, batch| {
        let index = tab.body().span().insertion_point(args.index)?;
        let location = batch.location(index);
        let section = |kind| ("insertSectionBreak", json!({"location": location, "sectionType": kind}));
        let (kind, request) = match args.kind {
            BreakKind::Page => ("insertPageBreak", json!({"location": location})),
            BreakKind::SectionNextPage => section("NEXT_PAGE"),
            BreakKind::SectionContinuous => section("CONTINUOUS"),
        };
        batch.push(kind, request);
        // Either kind comes with a newline.
        Ok(json!({"start_index": index, "end_index": index.plus(2)}))
    })
}

pub fn create_named_range(args: CreateNamedRangeArgs) -> Result<Value> {
    let target = Target::new(&args.document_id, &args.tab).at(&args.revision_id);
    let (mut result, replies) = target.edit_with_replies(|tab, batch| {
        let end = args.end_index.unwrap_or(args.start_index.saturating_add(1));
        let span = Span::within(tab.body().span(), args.start_index, end)?;
        batch.name_range(span, &args.name);
        Ok(span.to_json(BODY))
    })?;
    result["named_range_id"] = replies[0]["createNamedRange"]["namedRangeId"].clone();
    Ok(result)
}

pub fn set_header_footer(args: SetHeaderFooterArgs) -> Result<Value> {
    let target = Target::new(&args.document_id, &args.tab);
    let (part, name) = if args.part == Part::Header { ("header", "Header") } else { ("footer", "Footer") };
    let key = format!("{}{name}Id", if args.first_page { "firstPage" } else { "default" });
    let mut document = target.read()?;
    let switches_on =
        args.first_page && document.tab(target.tab)?.document_tab.document_style[OWN_FIRST_PAGE] != true;
    if switches_on {
        target.apply(own_first_page(document.tab(target.tab)?, true), &document.revision_id)?;
        document = target.read()?;
    }

    let tab = document.tab(target.tab)?;
    let mut batch = Batch::new(tab.id());
    let (id, old, revision) = match tab.document_tab.document_style[&key].as_str() {
        Some(id) => (id.to_owned(), tab.segment(id)?.span().content(), document.revision_id.clone()),
        None if args.first_page => {
            // Left on, the setting would hide the usual header and footer on the first page.
            if switches_on {
                target.apply(own_first_page(tab, false), &document.revision_id)?;
            }
            return Err(Error::failed(format!(
                "the document has no first-page {part}, and the API cannot create one"
            ))
            .with_hint(
                "In the Docs editor, tick \"Different first page\" and type in it once. Then try again.",
            ));
        }
        None => {
            let (kind, mut create) = (format!("create{name}"), Batch::new(tab.id()));
            create.push(
                &kind,
                json!({"type": "DEFAULT", "sectionBreakLocation": create.location(Index::default())}),
            );
            let applied = target.apply(create, &document.revision_id)?;
            let id = string(&applied.replies[0][kind][format!("{part}Id")]).to_owned();
            (id, Index::default().to(Index::default()), applied.revision)
        }
    };
    if let Some(text) = &args.text {
        batch.enter(&id).delete(old);
        batch.insert(old.start, &Text::new(text));
    }
    Ok(json!({"segment_id": id, "revision_id": target.apply(batch, &revision)?.revision}))
}

fn own_first_page(tab: &Tab, is_own: bool) -> Batch {
    let mut batch = Batch::new(tab.id());
    let request =
        json!({"tabId": tab.id(), "documentStyle": {OWN_FIRST_PAGE: is_own}, "fields": OWN_FIRST_PAGE});
    batch.push("updateDocumentStyle", request);
    batch
}
