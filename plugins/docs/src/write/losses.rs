//! Refusing a replacement that would erase something by accident.

use std::collections::HashSet;

use gatehouse_sdk::{Error, Result};

use crate::convert::{Content, Format};
use crate::look::describe_text;
use crate::model::{Paragraph, Tab};
use crate::render::{Chip, Part, markdown, plain, shown};
use crate::view::margins::{self, Margin};

pub fn check_text(tab: &Tab, text: &str, format: Format) -> Result<()> {
    if text.trim().is_empty() {
        return Err(
            Error::usage("the text is blank").with_hint("To empty a document, use docs_delete_range.")
        );
    }
    for margin in margins::shown(tab) {
        let label = margin.label();
        if shown::occurs(&label, text) {
            return Err(Error::usage(format!(
                "nothing was replaced, because the text would copy the {label} into the body"
            ))
            .with_hint("Take that line out of the text. Headers and footers stay as they are."));
        }
        let is_changed = !text.contains(&comment(tab, margin));
        if is_changed && text.contains(&format!("<!-- {label}: ")) {
            return Err(Error::usage(format!(
                "nothing was replaced, because the text changes the {label}, which is not part of the body"
            ))
            .with_hint("Take that line out of the text, and use docs_set_header_footer."));
        }
    }
    if format == Format::Plain && is_formatted_reading(tab, text) {
        check_traces(tab, text, text)?;
        return Err(Error::usage("nothing was replaced, because plain text would strip the formatting, lists or chips from paragraphs that it keeps")
            .with_hint("Read and write with markdown=true, which keeps them. To give them up, set backup=true."));
    }
    Ok(())
}

fn comment<'a>(tab: &'a Tab, margin: Margin<'a>) -> String {
    markdown::render(tab, Part { blocks: &[], margins: vec![margin], section: 1 }).trim_end().to_owned()
}

/// The tab's headers and footers, as a reading in Markdown has them.
pub fn margin_comments(tab: &Tab) -> Vec<String> {
    margins::shown(tab).into_iter().map(|margin| comment(tab, margin)).collect()
}

/// A write fills only the body, so it must not be given a header or footer but the `existing` ones.
pub fn check_margins(content: &Content, existing: &[String]) -> Result<()> {
    // Converting Markdown escapes each `<` that starts no tag, also within a comment.
    let escaped = |comment: &String| comment.replace('<', "&lt;");
    let existing: Vec<_> = existing.iter().map(escaped).collect();
    match content.margins.iter().find(|comment| !existing.contains(&escaped(comment))) {
        Some(comment) => {
            Err(Error::usage("nothing was written, because the body cannot hold this header or footer")
                .quoting(comment)
                .with_hint("Take that line out of the text, and set it with docs_set_header_footer."))
        }
        None => Ok(()),
    }
}

/// Whether plain text repeats most of the tab, and with that a paragraph that is more than its words.
fn is_formatted_reading(tab: &Tab, text: &str) -> bool {
    let parts = text.split(['\n', '\t', '¶']).map(str::trim);
    let lines: HashSet<&str> =
        parts.flat_map(|line| [line, line.split_once(' ').map_or(line, |(_, item)| item)]).collect();
    let own = tab.body().paragraphs().map(|(_, paragraph)| (paragraph, plain::line(tab, paragraph)));
    let own = own.filter(|(_, line)| !line.trim().is_empty());
    let (kept, others): (Vec<_>, Vec<_>) =
        own.partition(|(_, line)| line.split('\t').all(|part| lines.contains(part.trim())));
    let is_formatted = |paragraph: &Paragraph| {
        paragraph.bullet.is_some()
            || paragraph.named_style() != "NORMAL_TEXT"
            || paragraph.elements.iter().any(|element| Chip::of(element).is_some())
            || paragraph.visible_runs().any(|run| !describe_text(&run.text_style).is_empty())
    };
    let has_table = tab.body().content.iter().any(|block| block.table.is_some()) && text.contains('\t');
    kept.len() >= others.len() && kept.iter().any(|(paragraph, _)| has_table || is_formatted(paragraph))
}

/// Refuses to write a trace as words, in place of something that the API cannot make again.
/// `added` is the part of `text` that is not in the document yet.
pub fn check_traces(tab: &Tab, text: &str, added: &str) -> Result<()> {
    let traces =
        shown::kinds(tab).into_iter().filter(|kind| shown::occurs(kind, text) && shown::occurs(kind, added));
    let traces: Vec<String> = traces.map(|kind| format!("[{kind}]")).collect();
    if traces.is_empty() {
        return Ok(());
    }
    Err(Error::usage(format!("nothing was replaced, because the text has traces of parts that would be lost: {}", traces.join(", ")))
        .with_hint(
            "In Markdown they stay if their paragraph is kept, or only partly changed. To give them up, take their \
             traces out of the text. Write [ ] or [x] for the [?] of a new item.",
        ))
}
