//! A write in a person's words.

use std::collections::BTreeSet;

use gatehouse_sdk::Value;
use gatehouse_sdk::value::items;
use gatehouse_undo::{Description, Record};

use super::written::{CREATE, Written, hunks, restyled};
use crate::flat::objects;
use crate::flat::props::Props;
use crate::flat::{self, Flat, FlatTab, Kind, PAGE, TAB, Unit};
use crate::look::{describe_paragraph, describe_text};
use crate::model::string;

/// Characters of text that a summary quotes.
const QUOTED: usize = 40;

pub fn record(record: &mut Record, with_lines: bool) -> Description {
    if record.method == CREATE {
        let title = record.answer()["title"].as_str().unwrap_or(string(&record.body["title"]));
        return Description {
            summary: format!("created the document {}", quote(title)),
            ..Description::default()
        };
    }
    let name = record.before("document")["title"].as_str().map_or_else(|| "a document".to_owned(), quote);
    let Some(written) = Written::of(record) else {
        let requests = items(&record.body["requests"]).iter().filter_map(Value::as_object);
        let kinds: BTreeSet<&str> = requests.flat_map(|request| request.keys()).map(String::as_str).collect();
        return Description {
            summary: format!("edited {name}: {}", Vec::from_iter(kinds).join(", ")),
            ..Description::default()
        };
    };
    let mut lost = BTreeSet::new();
    for (_, _, [before, after]) in written.segments() {
        for hunk in hunks(before.units.len(), &after.units) {
            lost.extend(losses(&before.units[hunk.before]));
        }
    }
    let [before, after] =
        [&written.before, &written.after].map(|flat| if with_lines { lines(flat) } else { String::new() });
    Description {
        summary: summary(&written),
        lost: lost.into_iter().collect(),
        before,
        after,
        ..Description::default()
    }
}

/// What a copy of `units` cannot have.
pub fn losses(units: &[Unit]) -> BTreeSet<String> {
    let loss = |unit| {
        objects::unmakeable(unit).map(with_article).or_else(|| objects::lacks(unit).map(str::to_owned))
    };
    units.iter().filter_map(loss).collect()
}

fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}

pub fn quote(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let shown: String = words.chars().take(QUOTED).collect();
    format!("'{shown}{}'", if shown.len() < words.len() { "…" } else { "" })
}

pub fn title(tab: &FlatTab) -> String {
    quote(string(tab.setting(TAB).get("title")))
}

pub fn setting(name: &str) -> String {
    match name.split_once('.') {
        Some((style, _)) => format!("the style {}", style.to_lowercase().replace('_', " ")),
        None if name == PAGE => "the page setup".to_owned(),
        None => "the tab's name".to_owned(),
    }
}

/// Their words, or else what they are.
pub fn name(units: &[Unit]) -> String {
    let words = flat::text(units.iter().take(100 * QUOTED)).replace('\u{fffc}', " ");
    let first = units.iter().find(|unit| !matches!(unit.kind, Kind::Text(_) | Kind::Newline));
    let opens = |first: &Unit| {
        units.iter().find(|unit| unit.kind != Kind::Newline).is_some_and(|own| std::ptr::eq(own, first))
    };
    let last = units.iter().rfind(|unit| unit.kind != Kind::Newline);
    let is_alone =
        first.is_some_and(|first| !first.starts_block()) || last.is_some_and(|last| !last.is_inline());
    let thing =
        first.filter(|first| words.trim().is_empty() || (opens(first) && !first.is_inline() && is_alone));
    let thing = thing.map(|first| match first.kind {
        Kind::Table => "a table".to_owned(),
        Kind::Row => "a table row".to_owned(),
        Kind::Cell => "a table column".to_owned(),
        Kind::Section => "a section break".to_owned(),
        _ => with_article(objects::unmakeable(first).unwrap_or(first.object())),
    });
    match thing {
        None if words.trim().is_empty() => {
            if words.contains('\n') { "a paragraph break" } else { "a space" }.to_owned()
        }
        None => quote(&words),
        Some(thing) if words.trim().is_empty() => thing,
        Some(thing) => format!("{thing} with {}", quote(&words)),
    }
}

pub fn edit(old: &[Unit], new: &[Unit]) -> String {
    match (old, new) {
        ([], _) => format!("added {}", name(new)),
        (_, []) => format!("removed {}", name(old)),
        _ => format!("{} → {}", name(old), name(new)),
    }
}

/// The first of the stretches that `positions` make up, with the paragraph or cell that a style is of.
pub fn first_of(units: &[Unit], positions: &[usize]) -> String {
    let run = positions.chunk_by(|a, b| *b <= a + 1).next().unwrap_or(&[0]);
    let (start, end) = (run[0], run[run.len() - 1] + 1);
    match units[start].kind {
        Kind::Row | Kind::Cell => "table cells".to_owned(),
        Kind::Section => "a section".to_owned(),
        Kind::Newline => name(
            &units[units[..start].iter().rposition(|unit| !unit.is_inline()).map_or(0, |at| at + 1)..end],
        ),
        _ => name(&units[start..end]),
    }
}

/// Such as `'Plan': 'cat' → 'dog' in 3 places`.
pub fn summary(written: &Written) -> String {
    let (mut edits, mut others, mut place) = (Vec::new(), Vec::new(), None);
    for (tab, _, [before, after]) in written.segments() {
        let count = edits.len() + others.len();
        let changes = hunks(before.units.len(), &after.units);
        edits.extend(
            changes.into_iter().map(|hunk| edit(&before.units[hunk.before], &after.units[hunk.after])),
        );
        let is_restyled = |(_, unit): &(usize, &Unit)| {
            unit.origin.is_some_and(|from| !restyled(&before.units[from], unit).is_empty())
        };
        let styled: Vec<usize> =
            after.units.iter().enumerate().filter(is_restyled).map(|(at, _)| at).collect();
        if !styled.is_empty() {
            others.push(format!("formatted {}", first_of(&after.units, &styled)));
        }
        for (verb, from, to) in
            [("named the range", after, before), ("removed the named range", before, after)]
        {
            let own = from.ranges.iter().find(|named| to.ranges.iter().all(|other| other.id != named.id));
            others.extend(own.map(|named| format!("{verb} {}", quote(&named.name))));
        }
        if edits.len() + others.len() > count && place.is_none() {
            let tab =
                if written.after.tabs.len() > 1 { format!(", tab {}", title(tab)) } else { String::new() };
            place = Some(if after.role == "body" { tab } else { format!("{tab}, {}", after.role) });
        }
    }
    for (verb, from, to) in
        [("added", &written.after, &written.before), ("removed", &written.before, &written.after)]
    {
        for tab in &from.tabs {
            let Some(other) = to.tab(&tab.id) else {
                edits.push(format!("{verb} the tab {}", title(tab)));
                continue;
            };
            let own = tab
                .segments
                .iter()
                .filter(|(id, own)| own.role != "footnote" && !other.segments.contains_key(*id));
            edits.extend(own.map(|(_, segment)| format!("{verb} a {}", segment.role)));
            let changed = tab
                .settings
                .iter()
                .filter(|(name, props)| verb == "added" && !props.differing(&other.setting(name)).is_empty());
            others.extend(changed.map(|(name, _)| format!("changed {}", setting(name))));
        }
    }
    others.dedup();
    let all = if edits.is_empty() { others } else { edits };
    let what = match &all[..] {
        [] => "no change".to_owned(),
        [first, rest @ ..]
            if rest.is_empty()
                || (first.contains("a table column")
                    && rest.iter().all(|one| one.contains("a table column"))) =>
        {
            first.clone()
        }
        [first, rest @ ..] if rest.iter().all(|other| other == first) => {
            format!("{first} in {} places", all.len())
        }
        [first, second] => format!("{first}; {second}"),
        [first, rest @ ..] => format!("{first}, and {} more changes", rest.len()),
    };
    format!("{}{}: {what}", quote(&written.title), place.unwrap_or_default())
}

/// The document with a line for each paragraph, row, cell and setting, and its formatting in braces.
fn lines(flat: &Flat) -> String {
    let mut text = String::new();
    for tab in &flat.tabs {
        text += &format!("[tab {}]\n", title(tab));
        for segment in tab.segments.values() {
            if segment.role != "body" {
                text += &format!("[{}]\n", segment.role);
            }
            for part in segment.units.split_inclusive(|unit| !unit.is_inline()) {
                text += &(line(part) + "\n");
            }
            text.extend(segment.ranges.iter().map(|named| format!("[named range {}]\n", quote(&named.name))));
        }
        for (name, props) in tab.settings.iter().filter(|(name, _)| *name != TAB) {
            text += &format!("[{}] {}\n", setting(name), props.to_value());
        }
    }
    text
}

fn line(units: &[Unit]) -> String {
    let braces = |look: Value| {
        look.as_object().filter(|look| !look.is_empty()).map(|_| look.to_string().replace('"', ""))
    };
    let Some((end, inline)) = units.split_last() else { return String::new() };
    if end.kind != Kind::Newline {
        let usual = flat::grid::blank_cell()[0].own.clone();
        let own = end
            .own
            .differing(&usual)
            .into_iter()
            .fold(Props::default(), |own, key| own.with(key, end.own.get(key).clone()));
        return format!("[{:?}]", end.kind).to_lowercase() + &braces(own.to_value()).unwrap_or_default();
    }
    let bullet = match string(&end.bullet()["preset"]) {
        "" => String::new(),
        preset => "  ".repeat(end.level()) + if preset.starts_with("NUMBERED") { "1. " } else { "- " },
    };
    let runs = inline.chunk_by(|a, b| {
        a.object().is_empty() && b.object().is_empty() && a.style.differing(&b.style).is_empty()
    });
    let run = |run: &[Unit]| {
        let words = if run[0].kind == Kind::Object {
            format!("[{}]", run[0].key().1.trim())
        } else {
            flat::text(run)
        };
        braces(describe_text(&run[0].style.to_value()).values())
            .map_or_else(|| words.clone(), |look| format!("[{words}]{look}"))
    };
    let look = braces(describe_paragraph(&end.own.to_value()).values()).map(|look| format!(" {look}"));
    bullet + &runs.map(run).collect::<String>() + &look.unwrap_or_default()
}
