//! Markdown that a parser would drop words from, rewritten so that it keeps them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

/// The text to parse, and a warning if its tables were ambiguous.
pub fn repair(markdown: &str, options: Options) -> (Cow<'_, str>, Option<String>) {
    if !markdown.contains('|') && !markdown.contains("]:") {
        return (markdown.into(), None);
    }
    let mut events = Parser::new_ext(markdown, options).into_offset_iter();
    let (mut escapes, mut labels, mut columns, mut joined) = (Vec::new(), HashSet::new(), 0, 0);
    let mut written = Vec::new();
    for (event, bytes) in events.by_ref() {
        match event {
            Event::Start(Tag::Table(alignments)) => columns = alignments.len(),
            Event::Start(Tag::TableRow) => {
                let (pipes, is_joined) = surplus_pipes(&markdown[bytes.clone()], columns);
                escapes.extend(pipes.into_iter().map(|at| bytes.start + at));
                joined += usize::from(is_joined);
            }
            // A speaker's name at the start of a line is no use of a link.
            Event::Start(Tag::Link { .. })
                if markdown[..bytes.start].ends_with('\n') && markdown[bytes.end..].starts_with(':') => {}
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => _ = labels.insert(id),
            Event::Start(_) | Event::End(_) => {}
            _ => written.push(bytes),
        }
    }
    let definitions = events.reference_definitions();
    let used: HashSet<usize> = labels.iter().filter_map(|id| Some(definitions.get(id)?.span.start)).collect();
    // `[TODO]: tomorrow` defines a link, but was written as a sentence.
    // So does `[^1]: source`, where footnotes are not parsed.
    let sentences = definitions.iter().filter(|(label, one)| {
        label.starts_with('^') || !(used.contains(&one.span.start) || is_address(&one.dest))
    });
    let mut edits: Vec<(usize, Option<usize>)> =
        sentences.map(|(_, one)| (one.span.start, Some(one.span.end))).collect();
    // The parser lists only the first definition of a label.
    let firsts: HashSet<usize> = definitions.iter().map(|(_, one)| one.span.start).collect();
    let repeats = definition_lines(markdown, &written).filter(|(bytes, label, destination)| {
        !firsts.contains(&bytes.start) && definitions.get(label).is_some() && !is_address(destination)
    });
    edits.extend(repeats.map(|(bytes, ..)| (bytes.start, Some(bytes.end))));
    edits.extend(escapes.into_iter().map(|at| (at, None)));
    edits.sort_unstable();

    let (mut repaired, mut done) = (String::new(), 0);
    for (at, end) in edits {
        if at < done {
            continue;
        }
        repaired.extend([&markdown[done..at], "\\", &markdown[at..end.unwrap_or(at)]]);
        done = end.unwrap_or(at);
        // A definition cannot follow a sentence without a blank line.
        if end.is_some() && markdown[done..].trim_start_matches(' ').starts_with("\n[") {
            repaired.push('\n');
        }
    }
    let warning = (joined > 0).then(|| {
        format!(
            "{joined} table rows had more cells than their header, so the extra ones are in the last column."
        )
    });
    ((repaired + &markdown[done..]).into(), warning)
}

/// The bytes, label and destination of each `[label]: destination` that no range in `written` holds.
fn definition_lines<'a>(
    markdown: &'a str,
    written: &'a [Range<usize>],
) -> impl Iterator<Item = (Range<usize>, &'a str, &'a str)> {
    let mut next = 0;
    markdown.split('\n').filter_map(move |line| {
        let end = next + line.len();
        next = end + 1;
        let line = line.trim_start_matches([' ', '>', '-', '*']);
        let (label, destination) = line.strip_prefix('[')?.split_once("]:")?;
        let colon = end - destination.len() - 1;
        let holder = written.get(written.partition_point(|bytes| bytes.end <= colon));
        let is_written = holder.is_some_and(|bytes| bytes.contains(&colon));
        (!is_written).then(|| (end - line.len()..end, label, destination.trim()))
    })
}

/// `10:30` and `N/A` are valid addresses, but are not meant as such.
fn is_address(destination: &str) -> bool {
    destination.is_empty()
        || destination.contains("://")
        || ["#", "/", "./", "../", "<", "data:", "mailto:"].iter().any(|start| destination.starts_with(start))
}

/// The pipes to escape so that a row has no more cells than `columns`: those in code, and then the last.
/// The flag says that code did not explain them all.
fn surplus_pipes(row: &str, columns: usize) -> (Vec<usize>, bool) {
    let (start, end) =
        (row.len() - row.trim_start().len(), row.trim_end_matches([' ', '\t', '\n', '|']).len());
    let parts = |at: &usize| *at > start && *at < end && !row[..*at].ends_with('\\');
    let pipes: Vec<usize> = row.match_indices('|').map(|(at, _)| at).filter(parts).collect();
    if pipes.len() < columns {
        return (Vec::new(), false);
    }
    let spans = Parser::new(row).into_offset_iter().filter(|(event, _)| matches!(event, Event::Code(_)));
    let spans: Vec<Range<usize>> = spans.map(|(_, bytes)| bytes).collect();
    let in_code = |at: &usize| {
        spans.get(spans.partition_point(|span| span.end <= *at)).is_some_and(|span| span.contains(at))
    };
    let (mut surplus, others): (Vec<usize>, Vec<usize>) = pipes.into_iter().partition(in_code);
    surplus.extend(others.iter().skip(columns.saturating_sub(1)));
    (surplus, others.len() >= columns)
}
