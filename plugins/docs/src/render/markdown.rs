//! A tab as GitHub-flavoured Markdown.

use std::collections::HashMap;

use super::inline::{Inlines, Mark, fence};
use crate::bullets::{self, CHECKBOX, DEEPEST_LEVEL, NUMBERED};
use crate::convention::{self, LANGUAGE_RANGE, LINE_BREAK};
use crate::index::Index;
use crate::model::{Block, Bullet, Cell, Paragraph, Tab, Table, string};

/// A list item that later paragraphs can continue or nest under.
struct Item<'a> {
    list: &'a str,
    level: usize,
    /// Of its marker, and so of its content's indent.
    width: usize,
    /// What follows its number, if it has one.
    delimiter: Option<char>,
}

struct Writer<'a> {
    inlines: Inlines<'a>,
    languages: HashMap<Index, &'a str>,
    text: String,
    items: Vec<Item<'a>>,
    /// How deep in quotes the open items are, and the last paragraph was.
    item_quotes: usize,
    last_quotes: usize,
    /// How many items each level of a list has had since the last shallower one.
    counts: HashMap<&'a str, [u64; DEEPEST_LEVEL + 1]>,
}

pub fn render(tab: &Tab) -> String {
    let languages = convention::named(tab, LANGUAGE_RANGE);
    let languages = languages.filter(|(_, language)| !language.contains(['`', '\n'])).collect();
    let mut writer = Writer {
        inlines: Inlines {
            tab,
            anchors: convention::anchors(tab).into_iter().collect(),
            alts: convention::alts(tab),
            footnotes: Vec::new(),
        },
        languages,
        text: String::new(),
        items: Vec::new(),
        item_quotes: 0,
        last_quotes: 0,
        counts: HashMap::new(),
    };
    writer.blocks(&tab.body().content);
    // A footnote counts its indexes anew.
    writer.inlines.alts.clear();
    for (number, id) in std::mem::take(&mut writer.inlines.footnotes) {
        let note = tab.document_tab.footnotes.get(id).map(|note| writer.one_line(&note.content, false));
        writer.top_level(&format!("[^{number}]: {}", note.unwrap_or_default()));
    }
    writer.text
}

impl<'a> Writer<'a> {
    fn blocks(&mut self, blocks: &'a [Block]) {
        for block in blocks {
            if let Some(paragraph) = &block.paragraph {
                self.paragraph(block.start_index, paragraph);
            } else if let Some(table) = &block.table {
                let table = self.table(table);
                self.top_level(&table);
            } else if let Some(contents) = &block.table_of_contents {
                self.blocks(&contents.content);
            }
        }
    }

    fn top_level(&mut self, body: &str) {
        self.items.clear();
        self.emit(0, false, "", body);
    }

    fn paragraph(&mut self, start: Index, paragraph: &'a Paragraph) {
        let quotes = convention::quote_depth(paragraph);
        if let Some(bullet) = &paragraph.bullet {
            return self.item(start, paragraph, bullet, quotes);
        }
        let body = self.body(start, paragraph, None);
        if !body.is_empty() {
            let depth = convention::indent_steps(paragraph).saturating_sub(quotes);
            self.items.retain(|item| item.level < depth && quotes >= self.item_quotes);
            self.emit(quotes, false, "", &body);
        }
    }

    fn item(&mut self, start: Index, paragraph: &'a Paragraph, bullet: &'a Bullet, quotes: usize) {
        let (list, level) = (bullet.list_id.as_str(), bullet.nesting_level.min(DEEPEST_LEVEL));
        let glyph = self.inlines.tab.glyph(list, level);
        let family = bullets::family(glyph);
        let is_done = family == CHECKBOX && paragraph.is_all(|style| style["strikethrough"] == true);
        let mut body = self.body(start, paragraph, is_done.then_some(Mark::Struck));
        if family == CHECKBOX {
            body.insert_str(0, if is_done { "[x] " } else { "[ ] " });
        }

        let counts = self.counts.entry(list).or_default();
        let number = glyph["startNumber"].as_u64().unwrap_or(1) + counts[level];
        counts[level] += 1;
        counts[level + 1..].fill(0);

        if quotes != std::mem::replace(&mut self.item_quotes, quotes) {
            self.items.clear();
        }
        let above = self.items.iter().take_while(|item| item.level < level).count();
        let sibling = self.items.drain(above..).next();
        // Only a change of delimiter starts the numbering afresh.
        let delimiter = (family == NUMBERED).then(|| match &sibling {
            Some(Item { list: same, delimiter: Some(delimiter), .. }) if *same == list => *delimiter,
            Some(Item { delimiter: Some('.'), .. }) => ')',
            _ => '.',
        });
        let is_tight = match sibling {
            Some(sibling) => sibling.delimiter == delimiter,
            None => above > 0 && !body.is_empty() && (delimiter.is_none() || number == 1),
        };
        let marker = delimiter.map_or_else(|| "- ".to_owned(), |delimiter| format!("{number}{delimiter} "));
        self.emit(quotes, is_tight, &marker, &body);
        self.items.push(Item { list, level, width: marker.len(), delimiter });
    }

    fn body(&mut self, start: Index, paragraph: &'a Paragraph, implied: Option<Mark>) -> String {
        if convention::is_rule(paragraph) {
            return "---".to_owned();
        }
        if convention::is_code_block(paragraph) {
            let code = paragraph.text().replace(LINE_BREAK, "\n");
            let (fence, language) = (fence(&code, 3), self.languages.get(&start).unwrap_or(&""));
            return format!("{fence}{language}\n{code}{fence}");
        }
        let mut text = self.inlines.render(paragraph, implied);
        let level = match paragraph.named_style() {
            "TITLE" => 1,
            "SUBTITLE" => 2,
            other => other.strip_prefix("HEADING_").and_then(|level| level.parse().ok()).unwrap_or(0),
        };
        if level > 0 && !text.is_empty() {
            let words = text.trim_end_matches('#');
            if words.len() < text.len() && (words.is_empty() || words.ends_with(' ')) {
                text.insert(words.len(), '\\');
            }
            return format!("{} {text}", "#".repeat(level));
        }
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let starts_block = match text.as_bytes()[digits..] {
            [b'#' | b'>' | b'-' | b'+', ..] => digits == 0,
            [b'.' | b')'] | [b'.' | b')', b' ' | b'\t', ..] => digits > 0,
            _ => false,
        };
        if starts_block {
            text.insert(digits, '\\');
        }
        text
    }

    fn emit(&mut self, quotes: usize, is_tight: bool, marker: &str, body: &str) {
        let prefix = |quotes: usize| {
            let outer = if self.items.is_empty() { quotes } else { self.item_quotes.min(quotes) };
            let indent = self.items.iter().map(|item| item.width).sum();
            ["> ".repeat(outer), " ".repeat(indent), "> ".repeat(quotes - outer)].concat()
        };
        let (blank, prefix) = (prefix(quotes.min(self.last_quotes)), prefix(quotes));
        if !is_tight && !self.text.is_empty() {
            self.text.extend([blank.trim_end(), "\n"]);
        }
        for (position, line) in body.split('\n').enumerate() {
            let lead = if position == 0 {
                format!("{prefix}{marker}")
            } else {
                prefix.clone() + &" ".repeat(marker.len())
            };
            self.text.extend([if line.is_empty() { lead.trim_end() } else { &lead }, line, "\n"]);
        }
        self.last_quotes = quotes;
    }

    fn table(&mut self, table: &'a Table) -> String {
        let columns = table.table_rows.iter().map(|row| row.table_cells.len()).max().unwrap_or(0);
        let line = |mut cells: Vec<String>, filler: &str| {
            cells.resize(columns, filler.to_owned());
            format!("| {} |", cells.join(" | "))
        };
        let mut lines = Vec::new();
        for (position, row) in table.table_rows.iter().enumerate() {
            let cells = row.table_cells.iter().map(|cell| self.one_line(&cell.content, position == 0));
            lines.push(line(cells.map(|cell| cell.replace('|', "\\|")).collect(), ""));
            if position == 0 {
                lines.push(line(
                    row.table_cells.iter().map(|cell| alignment(cell).to_owned()).collect(),
                    "---",
                ));
            }
        }
        lines.join("\n")
    }

    /// The content of a cell or footnote. A table within it has no form in Markdown, and becomes HTML.
    fn one_line(&mut self, blocks: &'a [Block], is_header: bool) -> String {
        let mut parts = Vec::new();
        for block in blocks {
            if let Some(paragraph) = &block.paragraph {
                let implied =
                    (is_header && paragraph.is_all(|style| style["bold"] == true)).then_some(Mark::Bold);
                let bullet = if paragraph.bullet.is_some() { "• " } else { "" };
                parts.push(format!("{bullet}{}", self.inlines.render(paragraph, implied)));
            } else if let Some(table) = &block.table {
                let mut html = "<table>".to_owned();
                for row in &table.table_rows {
                    let cells = row.table_cells.iter().map(|cell| self.one_line(&cell.content, false));
                    html += &format!("<tr><td>{}</td></tr>", cells.collect::<Vec<_>>().join("</td><td>"));
                }
                parts.push(html + "</table>");
            }
        }
        parts.retain(|part| !part.is_empty());
        parts.join("<br>")
    }
}

fn alignment(cell: &Cell) -> &'static str {
    let first = cell.content.first().and_then(|block| block.paragraph.as_ref());
    match first.map(|paragraph| string(&paragraph.paragraph_style["alignment"])) {
        Some("CENTER") => ":-:",
        Some("END") => "--:",
        _ => "---",
    }
}
