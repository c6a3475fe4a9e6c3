//! Filling a body in one batch. Footnotes and links to headings need ids from it, and follow in another.

use std::collections::HashMap;

use gatehouse_sdk::{Error, Reply, Result, Value, context, drive, json};
use gatehouse_text::characters::without_file_marks;

use super::losses;
use super::plan::{self, Mode, Plan, Source};
use crate::api::{self, Applied, Target};
use crate::batch::Batch;
use crate::convention;
use crate::convert::{self, Format, layout};
use crate::fields::Fields;
use crate::images::stored;
use crate::index::{Index, Span};
use crate::look::Look;
use crate::patch::settle::settle;

/// Text that has been converted, and can be written anywhere.
pub struct Filling<'a>(Source<'a>);

impl<'a> Filling<'a> {
    pub fn new(text: &'a str, format: Format, autolink: bool) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let mut content = convert::source::parse(text, format, autolink, context::random_seed())?;
        if content.blocks.is_empty() || without_file_marks(text).is_empty() {
            return Err(Error::usage("the text holds nothing that a document can show")
                .with_hint("To empty a document, use docs_delete_range."));
        }
        stored::resolve(convert::images(&mut content.blocks))?;
        Ok(Self(Source { content, format, text }))
    }

    /// Checks what a write to a new document would refuse, so that no empty one is left behind.
    pub fn check_for_new_document(&self) -> Result<()> {
        losses::check_margins(&self.0.content, &[])
    }

    /// Only an insertion should be repeatable: a replacement would erase an edit that the caller has not seen.
    pub fn write(mut self, target: &Target, mode: Mode) -> Result<Reply> {
        api::repeat_on_conflict(target.is_repeatable, || self.attempt(target, mode))
    }

    fn attempt(&mut self, target: &Target, mode: Mode) -> Result<Reply> {
        let document = target.read()?;
        let tab = document.tab(target.tab)?;
        let Plan { batch, index, heading_links, footnotes, unsettled } = plan::of(&mut self.0, tab, mode)?;
        let requests = batch.len();

        let must_settle = unsettled.as_ref().is_some_and(|unsettled| unsettled.is_unfinished);
        if mode == (Mode::Replace { backup: true })
            || !heading_links.is_empty()
            || !footnotes.is_empty()
            || must_settle
        {
            context::begin_steps();
        }
        let mut backup = None;
        if mode == (Mode::Replace { backup: true }) {
            let copy = drive::on_file("drive.files.copy", target.id).param("fields", "id");
            let copy =
                copy.json(&json!({"name": format!("{} (backup)", document.title)})).send_json::<Value>();
            backup = Some(
                copy.map_err(|error| error.context("the backup failed, so nothing was replaced"))?["id"]
                    .take(),
            );
        }
        let applied = target.apply(batch, target.revision(&document)).map_err(|error| match &backup {
            Some(id) => error.with_details(json!({"backup_id": id})),
            None => error,
        })?;
        let tab_id = tab.id().to_owned();
        drop(document);

        let Source { content, format, text } = &self.0;
        let (mut warnings, Applied { mut revision, replies }, mut linked) =
            (content.warnings.clone(), applied, None);
        let unfilled = |error| {
            api::half_done(error, "the text was written with empty footnotes")
                .with_hint("Do not repeat the call. Fill them with docs_insert_text; docs_get_structure has their ids.")
                .with_details(Fields::default().with("backup_id", backup.clone()).values())
        };
        let filled = self.fill_footnotes(target, &tab_id, &footnotes, &replies).map_err(unfilled)?;
        revision = filled.unwrap_or(revision);
        if let Some(plan::Unsettled { wanted, made, has_footnotes, .. }) = unsettled {
            match settle(target, wanted, made, Applied { revision: revision.clone(), replies }) {
                Ok(settled) => {
                    revision = settled.revision;
                    let differences = settled.differences.into_iter();
                    warnings.extend(
                        differences
                            .map(|what| format!("The text was written, but {what} came out otherwise.")),
                    );
                }
                Err(error) if has_footnotes => return Err(unfilled(error)),
                Err(_) => {
                    warnings.push("The text was written, but could not be checked afterwards.".to_owned())
                }
            }
        }
        if !heading_links.is_empty() {
            let count = link_headings(target, &heading_links, &mut revision).unwrap_or(0);
            if count < heading_links.len() {
                warnings.push(format!(
                    "The text was written, but {} links to headings stay plain text: no such heading was found, \
                     or the follow-up edit failed.",
                    heading_links.len() - count
                ));
            }
            linked = Some(count);
        }
        let pending = content.pending_images.iter();
        let pending: Vec<Value> = pending
            .map(|image| json!({"marker": image.marker, "source": image.source, "alt": image.alt}))
            .collect();
        let result = Fields::default()
            .with("documentId", Some(target.id))
            .with("written", Some(text.len()))
            .with("requests", Some(requests))
            .with("append", Some(mode == Mode::Append))
            .with("replaced", matches!(mode, Mode::Replace { .. } | Mode::Section { .. }).then_some(true))
            .with("index", Some(json!(index)))
            .with("markdown", (*format == Format::Markdown).then_some(true))
            .with("tabId", target.tab.map(|_| tab_id))
            .with("headingLinks", linked)
            .with("backup_id", backup)
            .with("pending_images", (!pending.is_empty()).then_some(pending))
            .with("writeControl", Some(json!({"requiredRevisionId": revision})));
        Ok(Reply::new(result.values()).warn(warnings))
    }

    /// Gives the new revision, if there is one. New footnotes are nobody else's yet, so no revision is required.
    fn fill_footnotes(
        &self,
        target: &Target,
        tab: &str,
        notes: &[(String, usize)],
        replies: &Value,
    ) -> Result<Option<String>> {
        let mut batch = Batch::new(tab);
        for (name, request) in notes {
            let id = replies[request]["createFootnote"]["footnoteId"].as_str();
            let id = id.ok_or_else(|| Error::upstream("Google gave no id for a new footnote"))?;
            // A new footnote holds a space.
            layout::write(
                batch.enter(id),
                Index::new(1),
                self.0.content.footnotes.get(name).map_or(&[], Vec::as_slice),
            );
        }
        if batch.is_empty() { Ok(None) } else { Ok(Some(target.apply(batch, "")?.revision)) }
    }
}

/// Points links at the headings of `revision`, which it moves on. Gives how many found theirs.
fn link_headings(target: &Target, links: &[(Span, String)], revision: &mut String) -> Result<usize> {
    let document = target.read()?;
    let tab = document.tab(target.tab)?;
    let headings: HashMap<String, &str> =
        convention::anchors(tab).into_iter().map(|(id, anchor)| (anchor, id)).collect();
    let mut batch = Batch::new(tab.id());
    for (span, anchor) in links {
        let link = headings
            .get(&convention::slug(anchor))
            .map(|id| json!({"heading": {"id": id, "tabId": tab.id()}}));
        batch.style_text(*span, &Look::default().with("link", link));
    }
    let count = batch.len();
    *revision = target.apply(batch, revision)?.revision;
    Ok(count)
}
