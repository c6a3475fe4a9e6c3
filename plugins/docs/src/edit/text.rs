//! Inserting and deleting text.

use std::collections::HashMap;

use gatehouse_sdk::{Error, Reply, Result, Value, json};
use gatehouse_text::characters::storable;

use super::segment_id;
use crate::api::Target;
use crate::batch::Batch;
use crate::index::{Span, Text};
use crate::look::Look;
use crate::tools::{DeleteRangeArgs, InsertTextArgs};

pub fn insert(args: InsertTextArgs) -> Result<Reply> {
    let is_at_end = args.insertions.iter().all(|insertion| insertion.index.is_none());
    let target = Target::new(&args.document_id, &args.tab).at(&args.revision_id).repeatable(is_at_end);
    let result = target.edit(|tab, batch| {
        let mut order = Vec::new();
        for (position, insertion) in args.insertions.iter().enumerate() {
            let segment = segment_id(&insertion.segment_id);
            order.push((tab.segment(segment)?.span().insertion_point(insertion.index)?, position, segment));
        }
        order.sort_unstable();

        // Front to back, each text lands where it stays.
        let mut added = HashMap::<&str, usize>::new();
        let mut placed = Vec::new();
        for (index, position, segment) in order {
            let text = Text::new(&storable(&args.insertions[position].text)?);
            if text.is_empty() {
                return Err(Error::usage(format!("insertions[{position}] has no text")));
            }
            let added = added.entry(segment).or_default();
            let span = batch.enter(segment).insert(index.plus(*added), &text);
            *added += span.len();
            // A newline at the start only ends the paragraph that was already there.
            let own = span.start.plus(usize::from(text.starts_with('\n') && span.len() > 1)).to(span.end);
            placed.push((position, segment, span, own));
        }
        placed.sort_unstable();
        for (position, segment, _, own) in &placed {
            let look = Look::of_paragraph(&args.insertions[*position].paragraph_style)?;
            batch.enter(segment).style_paragraphs(*own, &look);
        }
        for (position, segment, span, _) in &placed {
            batch.enter(segment).style_text(*span, &Look::of_text(&args.insertions[*position].text_style)?);
        }
        let ranges: Value = placed.iter().map(|(_, segment, span, _)| span.to_json(segment)).collect();
        Ok(json!({"ranges": ranges}))
    })?;
    Ok(Reply::new(result))
}

pub fn delete(args: DeleteRangeArgs) -> Result<Value> {
    Target::new(&args.document_id, &args.tab).at(&args.revision_id).edit(|tab, batch| {
        let mut cuts = Vec::new();
        for range in &args.ranges {
            let segment = segment_id(&range.segment_id);
            let whole = tab.segment(segment)?.span();
            let span = Span::within(whole, range.start_index, range.end_index)?;
            if span.end == whole.end {
                return Err(Error::usage(format!(
                    "the range {span} includes the last newline, which must stay"
                ))
                .with_hint(format!("End it at {}.", whole.content().end)));
            }
            cuts.push((segment, span));
        }
        cut_all(batch, &mut cuts)?;
        Ok(json!({"deleted": cuts.iter().map(|(_, span)| span.len()).sum::<usize>()}))
    })
}

/// Back to front, no cut moves another.
fn cut_all(batch: &mut Batch, cuts: &mut [(&str, Span)]) -> Result<()> {
    cuts.sort_unstable();
    if let Some(pair) = cuts.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1.overlaps(pair[1].1)) {
        return Err(Error::usage(format!("the ranges {} and {} overlap", pair[0].1, pair[1].1))
            .with_hint("Join them into one."));
    }
    cuts.iter().rev().for_each(|(segment, span)| batch.enter(segment).delete(*span));
    Ok(())
}
