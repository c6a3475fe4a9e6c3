//! From slides to Markdown.

use gatehouse_sdk::json;

use super::inline;
use crate::content::{Block, Content, Kind};
use crate::text::{LINE_BREAK, Paragraph};

pub fn deck(slides: &[String]) -> String {
    slides.join("\n---\n\n")
}

pub fn slide(content: &Content) -> String {
    let (mut parts, title) = (Vec::new(), one_line(&content.title));
    if !title.is_empty() {
        parts.push(format!("{} {title}", "#".repeat(content.level)));
    }
    for (at, next) in content.blocks.iter().enumerate() {
        if matches!((&content.blocks[..at], next), ([.., Block::Text(_)], Block::Text(_))) {
            parts.push("***".to_owned());
        }
        parts.push(block(next));
    }
    match content.notes().replace("-->", "--&gt;") {
        notes if notes.contains('\n') => parts.push(format!("<!--\n{notes}\n-->")),
        notes if !notes.is_empty() => parts.push(format!("<!-- {notes} -->")),
        _ if parts.is_empty() => parts.push("<!-- -->".to_owned()),
        _ => {}
    }
    parts.join("\n\n") + "\n"
}

pub fn block(block: &Block) -> String {
    match block {
        Block::Text(paragraphs) => text(paragraphs),
        Block::Table(rows) => table(rows),
        Block::Image { url, alt } => {
            let alt = alt.replace(char::is_control, " ");
            let alt =
                if alt.contains(['[', ']', '\\', '*', '`', '<']) { inline::escape(&alt, false) } else { alt };
            format!("![{alt}]({})", inline::destination(url))
        }
    }
}

/// A title or a cell.
pub fn one_line(paragraphs: &[Paragraph]) -> String {
    let mut joined = Paragraph::default();
    for paragraph in paragraphs {
        joined.runs.extend(paragraph.runs.iter().cloned());
        joined.push(&LINE_BREAK.to_string(), &json!({}));
    }
    if joined.is_blank() { String::new() } else { inline::render(&joined, true) }
}

/// A column's first text stands for all of it. The usual alignment is none.
pub fn alignment(rows: &[Vec<Vec<Paragraph>>], column: usize) -> Option<&str> {
    let first = rows.iter().flat_map(|row| &row[column]).find(|paragraph| !paragraph.is_blank())?;
    first.style["alignment"].as_str().filter(|side| matches!(*side, "CENTER" | "END"))
}

fn table(rows: &[Vec<Vec<Paragraph>>]) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let mut lines: Vec<_> = rows
        .iter()
        .map(|row| line(row.iter().map(|cell| one_line(cell).replace('|', "\\|")).collect()))
        .collect();
    let rule = |column| match alignment(rows, column) {
        Some("CENTER") => ":---:".to_owned(),
        Some(_) => "---:".to_owned(),
        None => "---".to_owned(),
    };
    if let Some(head) = rows.first() {
        lines.insert(1, line((0..head.len()).map(rule).collect()));
    }
    lines.join("\n")
}

/// An open list: its level on the slide, whether it is numbered, its items so far, and the indent of what they hold.
struct List(usize, bool, usize, usize);

fn text(paragraphs: &[Paragraph]) -> String {
    let (mut written, mut lists) = (String::new(), Vec::<List>::new());
    for next in paragraphs.iter().filter(|paragraph| !paragraph.is_blank()) {
        let Some(bullet) = next.bullet else {
            lists.clear();
            written += &format!("\n\n{}", paragraph(next));
            continue;
        };
        let was_open = lists.first().is_some_and(|top| top.0 < bullet.level || top.1 == bullet.is_numbered);
        lists
            .retain(|list| list.0 < bullet.level || (list.0 == bullet.level && list.1 == bullet.is_numbered));
        let count = lists.pop_if(|list| list.0 == bullet.level).map_or(1, |list| list.2 + 1);
        let marker = if bullet.is_numbered { format!("{count}. ") } else { "- ".to_owned() };
        let indent = lists.last().map_or(0, |list| list.3);
        lists.push(List(bullet.level, bullet.is_numbered, count, indent + marker.len()));
        let mut item = paragraph(next);
        // With its marker, a line of dashes would be a rule.
        if item.starts_with('-')
            && item.lines().next().is_some_and(|line| line.trim_matches(['-', ' ']).is_empty())
        {
            item.insert(0, '\\');
        }
        let item = item.replace('\n', &format!("\n{}", " ".repeat(indent + marker.len())));
        written += &format!("{}{}{marker}{item}", if was_open { "\n" } else { "\n\n" }, " ".repeat(indent));
    }
    written.trim_start().to_owned()
}

/// Without its bullet.
pub fn paragraph(paragraph: &Paragraph) -> String {
    match Kind::of(paragraph) {
        Kind::Plain => inline::render(paragraph, false),
        Kind::Quote => format!("> {}", inline::render(paragraph, false).replace('\n', "\n> ")),
        Kind::Heading(level) => {
            let mut unbold = paragraph.clone();
            unbold.runs.iter_mut().for_each(|run| run.style["bold"] = false.into());
            format!("{} {}", "#".repeat(level), inline::render(&unbold, true))
        }
        Kind::Code => {
            let code = paragraph.text().replace(LINE_BREAK, "\n");
            let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            format!("{fence}\n{code}\n{fence}")
        }
    }
}
