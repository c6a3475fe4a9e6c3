//! `docs_set_header_footer`.

use gatehouse_sdk::{Error, Reply, Result, Value, args, context, json};
use gatehouse_text::characters::storable;

use crate::api::{self, Target};
use crate::batch::Batch;
use crate::fields::Fields;
use crate::index::{Index, Text};
use crate::model::{Document, Element, Segment, Tab, string};
use crate::render::{Chip, plain};
use crate::tools::{Part, SetHeaderFooterArgs};
use crate::view::margins::{self, Margin, OWN_FIRST_PAGE, Pages};

struct Job<'a> {
    target: Target<'a>,
    /// `header` or `footer`.
    part: &'static str,
    is_first_page: bool,
    text: Option<&'a str>,
    /// What has been changed on the way, for a failure to tell.
    done: Option<String>,
}

pub fn set(args: SetHeaderFooterArgs) -> Result<Reply> {
    let text = args::given(&args.text).and(args.text.as_deref()).map(storable).transpose()?;
    let mut job = Job {
        target: Target::new(&args.document_id, &args.tab),
        part: if args.part == Part::Header { "header" } else { "footer" },
        is_first_page: args.first_page,
        text: text.as_deref(),
        done: None,
    };
    api::repeat_on_conflict(true, || job.attempt()).map_err(|error| match &job.done {
        Some(done) => api::half_done(error, done),
        None => error,
    })
}

impl Job<'_> {
    fn attempt(&mut self) -> Result<Reply> {
        let mut document = self.target.read()?;
        let tab = document.tab(self.target.tab)?;
        if margins::is_pageless(tab) {
            return Err(Error::failed(format!("the document is pageless, so it shows no {}", self.part))
                .with_hint("In the Docs editor, choose Pages under File > Page setup. Then try again."));
        }
        let mut created = None;
        if !self.chosen(tab).iter().any(|margin| margin.section == 1 && margin.pages != Pages::Even) {
            if self.is_first_page {
                document = self.switch_on_first_page(&document)?;
            } else {
                created = Some(self.create(&document)?);
            }
        }

        let tab = document.tab(self.target.tab)?;
        let (chosen, mut batch) = (self.chosen(tab), Batch::new(tab.id()));
        let mut ids: Vec<&str> = created.iter().map(|(id, _)| id.as_str()).collect();
        ids.extend(chosen.iter().map(|margin| margin.id));
        let mut replaced = Vec::new();
        if let Some(text) = self.text.map(Text::new) {
            if let Some((id, _)) = &created {
                batch.enter(id).insert(Index::default(), &text);
            }
            for Margin { id, content, .. } in &chosen {
                replace_words(batch.enter(id), content, &text);
                if !content.span().content().is_empty() {
                    let old = content.paragraphs().map(|(_, paragraph)| plain::line(tab, paragraph) + "\n");
                    replaced.push(json!({"segment_id": id, "text": old.collect::<String>()}));
                }
            }
        }
        let revision = created.as_ref().map_or(&document.revision_id, |(_, revision)| revision);
        let result = Fields::default()
            .with("segment_id", ids.first().copied())
            .with("segment_ids", (ids.len() > 1).then_some(ids))
            .with("replaced", (!replaced.is_empty()).then_some(replaced))
            .with("revision_id", Some(self.target.apply(batch, revision)?.revision));
        let is_other = |margin: &Margin| margin.part == self.part && margin.pages == Pages::First;
        let others = (!self.is_first_page && margins::in_use(tab).iter().any(is_other)).then(|| {
            format!(
                "Some first pages have their own {}, which was left as it is. docs_get_structure lists them.",
                self.part
            )
        });
        Ok(Reply::new(result.values()).warn(others))
    }

    /// That of the document's first page, or else those of every section's other pages.
    fn chosen<'t>(&self, tab: &'t Tab) -> Vec<Margin<'t>> {
        let mut margins = margins::in_use(tab);
        margins.retain(|margin| {
            margin.part == self.part && (margin.pages == Pages::First) == self.is_first_page
        });
        margins.retain(|margin| !self.is_first_page || margin.section == 1);
        margins
    }

    /// Gives the new id and revision.
    fn create(&mut self, document: &Document) -> Result<(String, String)> {
        let tab = document.tab(self.target.tab)?;
        let kind = if self.part == "header" { "createHeader" } else { "createFooter" };
        let (mut batch, mut request) = (Batch::new(tab.id()), json!({"type": "DEFAULT"}));
        // Google has answered this field with status 500, so it is sent only where it must name the tab.
        if tab.id() != document.tab(None)?.id() {
            request["sectionBreakLocation"] = batch.location(Index::default());
        }
        if self.text.is_some() {
            context::begin_steps();
        }
        batch.push(kind, request);
        let applied = self.target.apply(batch, &document.revision_id)?;
        self.done = Some(format!("an empty {} was created", self.part));
        Ok((string(&applied.replies[0][kind][format!("{}Id", self.part)]).to_owned(), applied.revision))
    }

    /// Gives the document as it then is.
    fn switch_on_first_page(&mut self, document: &Document) -> Result<Document> {
        let tab = document.tab(self.target.tab)?;
        let own = margins::sections(tab)[0].get(OWN_FIRST_PAGE);
        if own.unwrap_or(&tab.document_tab.document_style[OWN_FIRST_PAGE]) != true {
            context::begin_steps();
            self.target.apply(own_first_page(tab, true), &document.revision_id)?;
            self.done = Some("\"Different first page\" was switched on".to_owned());
            let document = self.target.read()?;
            let tab = document.tab(self.target.tab)?;
            if !self.chosen(tab).is_empty() {
                return Ok(document);
            }
            // Left on, the setting would hide the usual header and footer on the first page. It has no
            // index to go stale, so no revision is required.
            self.target.apply(own_first_page(tab, false), "")?;
            self.done = None;
        }
        Err(Error::failed(format!(
            "the document has no first-page {}, and the API cannot create one",
            self.part
        ))
        .with_hint("In the Docs editor, tick \"Different first page\" and type in it once. Then try again."))
    }
}

/// Page numbers, images and drawings stay where they are, since the API cannot make them again.
fn replace_words(batch: &mut Batch, segment: &Segment, text: &Text) {
    let is_object = |element: &Element| element.text_run.is_none() && Chip::of(element).is_none();
    let paragraphs = || segment.paragraphs().map(|(_, paragraph)| paragraph);
    if !paragraphs().any(|one| one.has_floating() || one.elements.iter().any(is_object)) {
        let old = segment.span().content();
        batch.delete(old);
        batch.insert(old.start, text);
        return;
    }
    let (mut words, mut objects) = (Vec::new(), Vec::new());
    for paragraph in paragraphs() {
        let parts: Vec<&[Element]> =
            paragraph.elements.chunk_by(|a, b| !is_object(a) && !is_object(b)).collect();
        for (position, part) in parts.iter().enumerate() {
            let (start, old) = (part[0].start_index, part.iter().map(Element::text).collect::<String>());
            // The `of` in `3 of 9` belongs to the numbers.
            let joins_numbers = position > 0
                && parts[position - 1][0].auto_text.is_some()
                && parts.get(position + 1).is_some_and(|next| next[0].auto_text.is_some());
            if is_object(&part[0]) {
                objects.push(start);
            } else if !joins_numbers && !old.trim().is_empty() {
                let space = &old[..old.len() - old.trim_start().len()];
                words.push(start.after(space).to(start.after(old.trim_end())));
            }
        }
    }
    for span in words.iter().rev() {
        batch.delete(*span);
    }
    let start = segment.paragraphs().next().map(|(span, _)| span.start).unwrap_or_default();
    let place = words.first().copied().unwrap_or(start.to(start));
    let gap = |is_needed| if is_needed { " " } else { "" };
    let before = gap(objects.iter().any(|object| object.plus(1) == place.start));
    batch.insert(place.start, &Text::new(&[before, text, gap(objects.contains(&place.end))].concat()));
}

/// The first section's own setting, where it has one, overrides the document's.
fn own_first_page(tab: &Tab, is_own: bool) -> Batch {
    let (mut batch, style): (_, Value) = (Batch::new(tab.id()), json!({OWN_FIRST_PAGE: is_own}));
    if margins::sections(tab)[0].get(OWN_FIRST_PAGE).is_some() {
        let range = batch.range(tab.body().span().start.unit());
        batch.push(
            "updateSectionStyle",
            json!({"range": range, "sectionStyle": style, "fields": OWN_FIRST_PAGE}),
        );
    } else {
        batch.push(
            "updateDocumentStyle",
            json!({"tabId": tab.id(), "documentStyle": style, "fields": OWN_FIRST_PAGE}),
        );
    }
    batch
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A line after its words are replaced, in which `#` is a page number.
    fn replaced(line: &str) -> String {
        let elements = line.chars().enumerate().map(|(at, letter)| match letter {
            '#' => json!({"startIndex": at, "endIndex": at + 1, "autoText": {}}),
            _ => json!({"startIndex": at, "endIndex": at + 1, "textRun": {"content": letter.to_string()}}),
        });
        let block = json!({"endIndex": line.len(), "paragraph": {"elements": elements.collect::<Value>()}});
        let (mut batch, mut line) = (Batch::new("t.0"), line.to_owned());
        replace_words(
            &mut batch,
            &serde_json::from_value(json!({"content": [block]})).unwrap(),
            &Text::new("New"),
        );
        let body: Value = serde_json::from_str(&batch.into_body(None).unwrap()).unwrap();
        let index = |value: &Value| value.as_u64().unwrap() as usize;
        for request in body["requests"].as_array().unwrap() {
            if let Some(insert) = request.get("insertText") {
                line.insert_str(index(&insert["location"]["index"]), string(&insert["text"]));
            } else {
                let range = &request["deleteContentRange"]["range"];
                line.drain(index(&range["startIndex"])..index(&range["endIndex"]));
            }
        }
        line
    }

    #[test]
    fn new_words_leave_page_numbers_in_place() {
        for (old, new) in [
            (" Old words \n", "New\n"),
            ("#\n", "New #\n"),
            ("A-#\n", "New #\n"),
            ("Old\t# of #\n", "New\t# of #\n"),
            ("#: Old\n", "# New\n"),
            ("Old # too\n", "New # \n"),
        ] {
            assert_eq!(replaced(old), new);
        }
    }
}
