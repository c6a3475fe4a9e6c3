//! Making Markdown the content of a stretch of a document, and changing no more than it changes.
//!
//! Markdown shows only part of a document: no colour, font, chip or empty paragraph. So the text is written
//! into an imaginary blank document ([`draft`]), and the two are compared by what a reading shows of them
//! ([`reading`]). What reads the same stays as it is ([`blocks`], [`line`]), and `patch` does the rest.

mod blocks;
mod draft;
mod finish;
mod line;
mod pairing;
mod reading;
mod tables;
mod word;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gatehouse_sdk::{Result, Value};

use self::reading::Side;
use crate::convert::Content;
use crate::flat::{FlatTab, Unit};
use crate::index::Span;
use crate::model::{BODY, Block, Tab};

pub struct Merged {
    /// Its origins are in the present tab.
    pub wanted: FlatTab,
    /// Whether any of the old content is in the text.
    pub keeps_any: bool,
    /// The text that is not in the document yet.
    pub added: String,
    /// New links to `#anchor`.
    pub heading_links: Vec<(Span, String)>,
}

/// A wanted unit.
#[derive(Clone)]
struct Out {
    unit: Unit,
    /// Its index in the draft.
    drafted: Option<usize>,
    /// A unit that changes places is deleted and made again.
    is_moved: bool,
}

impl Out {
    fn undrafted(unit: Unit) -> Self {
        Self { unit, drafted: None, is_moved: false }
    }
}

/// Merges one segment.
struct Merger<'a> {
    old: Side<'a>,
    new: Side<'a>,
    out: Vec<Out>,
    keeps_any: bool,
    /// By list of the draft, the bullet of the existing list that it is.
    lists: HashMap<String, Value>,
    /// Existing lists that would number their items otherwise than the text does, and so are given up.
    released: &'a HashSet<String>,
    /// By index of its newline in the draft, the number that the text gives an item.
    numbers: HashMap<usize, reading::Number>,
    /// The existing id and the draft's of each footnote that stays.
    footnotes: Vec<[String; 2]>,
}

impl<'a> Merger<'a> {
    fn new(old: Side<'a>, new: Side<'a>, released: &'a HashSet<String>) -> Self {
        let (lists, numbers) = (HashMap::new(), HashMap::new());
        Self { old, new, out: Vec::new(), keeps_any: false, lists, released, numbers, footnotes: Vec::new() }
    }

    fn keep(&mut self, range: Range<usize>) {
        let units = self.old.units[range].iter().cloned();
        self.out.extend(units.map(Out::undrafted));
    }

    fn add(&mut self, range: Range<usize>) {
        let add = |at: usize| Out { unit: self.new.units[at].fresh(), drafted: Some(at), is_moved: false };
        self.out.extend(range.map(add));
    }
}

/// Puts `content` in place of the body's blocks at `replaced`. If there are none, it goes in at that place.
pub fn merge(tab: &Tab, current: &FlatTab, replaced: Range<usize>, content: &Content) -> Result<Merged> {
    let (drafted, draft) = draft::of(content)?;
    let blocks: &[Block] = &tab.body().content;
    let start =
        |block: usize| blocks.get(block).map_or(current.body().len(), |block| block.span().range().start);
    let span = start(replaced.start)..start(replaced.end);
    let sides = |ids: [&str; 2]| {
        (Side::new(tab, &current.segments[ids[0]].units), Side::new(&drafted, &draft.segments[ids[1]].units))
    };

    let mut released = HashSet::new();
    let body = loop {
        let (old, new) = sides([BODY; 2]);
        let mut body = Merger::new(old, new, &released);
        body.keep(0..span.start);
        body.blocks(&blocks[replaced.clone()], &drafted.body().content[1..]);
        body.keep_page_break(&span);
        body.keep(span.end..current.body().len());
        body.close(0);
        body.join_lists();
        let misnumbered = body.misnumbered();
        if misnumbered.is_subset(&released) {
            break (
                body.keeps_any,
                std::mem::take(&mut body.footnotes),
                body.finish(&current.segments[BODY], &draft.segments[BODY], &span),
            );
        }
        released.extend(misnumbered);
    };
    let (keeps_any, footnotes, body) = body;
    let keeps_any =
        keeps_any || body.units.iter().any(|unit| unit.origin.is_none() && unit.object().ends_with("chip"));

    let mut wanted = current.clone();
    let notes = draft.segments.iter().filter(|(id, _)| *id != BODY);
    wanted.segments.extend(notes.map(|(id, note)| (id.clone(), note.fresh())));
    wanted.segments.insert(BODY.to_owned(), body);
    for ids in footnotes.iter().filter(|ids| current.segments.contains_key(&ids[0])) {
        let (old, new) = sides([&ids[0], &ids[1]]);
        let (mut note, whole) = (Merger::new(old, new, &released), 0..usize::MAX);
        note.cell(&tab.segment(&ids[0])?.content, &drafted.segment(&ids[1])?.content);
        wanted.segments.insert(
            ids[0].clone(),
            note.finish(&current.segments[&ids[0]], &draft.segments[&ids[1]], &whole),
        );
    }
    wanted.drop_uncited_footnotes();
    let heading_links = draft::take_anchors(&mut wanted, current);
    let added =
        wanted.segments.values().flat_map(|segment| &segment.units).filter(|unit| unit.origin.is_none());
    Ok(Merged { added: crate::flat::text(added), wanted, keeps_any, heading_links })
}
