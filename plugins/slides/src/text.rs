//! The paragraphs of a shape or a table cell, and the requests that write them.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Value, json};
use gatehouse_text::characters::is_stripped;

use crate::page::index;

/// A new line within a paragraph.
pub const LINE_BREAK: char = '\u{b}';

const TEXT_FIELDS: &str = "backgroundColor,baselineOffset,bold,fontFamily,fontSize,foregroundColor,italic,link,\
    smallCaps,strikethrough,underline,weightedFontFamily";
const PARAGRAPH_FIELDS: &str =
    "alignment,indentEnd,indentFirstLine,indentStart,lineSpacing,spaceAbove,spaceBelow";

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub text: String,
    /// A `TextStyle`.
    pub style: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bullet {
    pub level: usize,
    pub is_numbered: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Paragraph {
    /// Without the closing newline.
    pub runs: Vec<Run>,
    pub bullet: Option<Bullet>,
    /// A `ParagraphStyle`.
    pub style: Value,
    /// The `TextStyle` of the closing newline, which gives an empty line its height.
    pub end: Value,
}

impl Paragraph {
    pub fn push(&mut self, text: &str, style: &Value) {
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == *style => last.text += text,
            _ => self.runs.push(Run { text: text.to_owned(), style: style.clone() }),
        }
    }

    pub fn text(&self) -> String {
        self.runs.iter().map(|run| run.text.as_str()).collect()
    }

    pub fn is_blank(&self) -> bool {
        self.runs.iter().all(|run| run.text.trim().is_empty())
    }
}

/// From a `TextContent`.
pub fn read(content: &Value) -> Vec<Paragraph> {
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    for element in items(&content["textElements"]) {
        if let Some(marker) = element.get("paragraphMarker") {
            let bullet = marker.get("bullet").map(|bullet| Bullet {
                level: index(&bullet["nestingLevel"]).min(8),
                is_numbered: text(&bullet["glyph"]).ends_with(['.', ')']),
            });
            paragraphs.push(Paragraph { bullet, style: marker["style"].clone(), ..Paragraph::default() });
        } else if let (Some(paragraph), Some(run)) =
            (paragraphs.last_mut(), element.get("textRun").or(element.get("autoText")))
        {
            paragraph.push(text(&run["content"]).trim_end_matches('\n'), &run["style"]);
            paragraph.end = run["style"].clone();
        }
    }
    paragraphs
}

/// One line for each paragraph.
pub fn plain(content: &Value) -> String {
    read(content).iter().map(Paragraph::text).collect::<Vec<_>>().join("\n")
}

/// A shape or a table cell, with the text that it has now.
pub struct Holder<'a> {
    pub id: &'a str,
    pub cell: Option<(usize, usize)>,
    pub old: &'a Value,
    /// Whether its layout may give it bullets.
    pub is_body: bool,
}

impl<'a> Holder<'a> {
    pub fn new(id: &'a str, old: &'a Value) -> Self {
        Self { id, cell: None, old, is_body: false }
    }

    fn request(&self, kind: &str, mut members: Value) -> Value {
        members["objectId"] = self.id.into();
        if let Some((row, column)) = self.cell {
            members["cellLocation"] = json!({"rowIndex": row, "columnIndex": column});
        }
        json!({kind: members})
    }

    /// Replaces all of its text. Google refuses to delete or to style text that is empty.
    pub fn write(&self, paragraphs: &[Paragraph], requests: &mut Vec<Value>) {
        let (all, had_text) = (json!({"type": "ALL"}), !plain(self.old).is_empty());
        if had_text {
            requests.push(self.request("deleteText", json!({"textRange": all})));
        }
        let paragraphs: Vec<_> = paragraphs.iter().map(as_stored).collect();
        let lines: Vec<_> = paragraphs.iter().map(Paragraph::text).collect();
        let whole = lines.join("\n");
        if whole.is_empty() {
            return;
        }
        requests.push(self.request("insertText", json!({"text": whole})));
        // The closing newline outlives a deletion, and hands its bullet and styles to the new text.
        if had_text || self.is_body || !self.old.is_null() {
            requests.extend([
                self.request("deleteParagraphBullets", json!({"textRange": all})),
                self.request(
                    "updateParagraphStyle",
                    json!({"textRange": all, "style": {}, "fields": PARAGRAPH_FIELDS}),
                ),
                self.request(
                    "updateTextStyle",
                    json!({"textRange": all, "style": {}, "fields": TEXT_FIELDS}),
                ),
            ]);
        }
        let mut starts = vec![0];
        for line in &lines {
            starts.push(starts[starts.len() - 1] + units(line) + 1);
        }
        self.make_lists(&paragraphs, &starts, requests);
        for (paragraph, &start) in paragraphs.iter().zip(&starts) {
            requests.extend(self.restyle("updateParagraphStyle", &paragraph.style, start, 1));
            let mut at = start;
            // Google styles a bullet only along with its whole paragraph.
            let mut closed = paragraph.clone();
            closed.push("\n", &paragraph.end);
            for run in &closed.runs {
                requests.extend(self.restyle("updateTextStyle", &run.style, at, units(&run.text)));
                at += units(&run.text);
            }
        }
    }

    fn restyle(&self, kind: &str, style: &Value, start: usize, length: usize) -> Option<Value> {
        let fields: Vec<_> = style.as_object()?.keys().map(String::as_str).collect();
        let members =
            json!({"textRange": range(start, start + length), "style": style, "fields": fields.join(",")});
        (!fields.is_empty()).then(|| self.request(kind, members))
    }

    /// A list is made whole first, so that its numbers run on past a nested list of the other kind.
    fn make_lists(&self, paragraphs: &[Paragraph], starts: &[usize], requests: &mut Vec<Value>) {
        let mut first = 0;
        while first < paragraphs.len() {
            let Some(top) = paragraphs[first].bullet else {
                first += 1;
                continue;
            };
            let bullets = paragraphs[first..].iter().map_while(|paragraph| paragraph.bullet);
            let list: Vec<_> =
                bullets.take_while(|next| next.level > 0 || next.is_numbered == top.is_numbered).collect();
            self.make_list(&list, &starts[first..], requests);
            for part in list.chunk_by(|one, next| one.is_numbered == next.is_numbered) {
                if part[0].is_numbered != top.is_numbered {
                    self.make_list(part, &starts[first..], requests);
                }
                first += part.len();
            }
        }
    }

    /// Google takes each level from leading tabs, and removes them again.
    fn make_list(&self, bullets: &[Bullet], starts: &[usize], requests: &mut Vec<Value>) {
        let mut last = starts[bullets.len() - 1];
        for (at, bullet) in bullets.iter().enumerate().rev().filter(|(_, bullet)| bullet.level > 0) {
            requests.push(self.request(
                "insertText",
                json!({"insertionIndex": starts[at], "text": "\t".repeat(bullet.level)}),
            ));
            last += bullet.level;
        }
        let preset =
            if bullets[0].is_numbered { "NUMBERED_DIGIT_ALPHA_ROMAN" } else { "BULLET_DISC_CIRCLE_SQUARE" };
        requests.push(self.request(
            "createParagraphBullets",
            json!({"textRange": range(starts[0], last + 1), "bulletPreset": preset}),
        ));
    }
}

/// Without what Google would take out.
fn as_stored(paragraph: &Paragraph) -> Paragraph {
    let mut stored = Paragraph { runs: Vec::new(), ..paragraph.clone() };
    for run in &paragraph.runs {
        let kept = run.text.replace(is_stripped, "");
        let opens_item = stored.bullet.is_some() && stored.runs.is_empty();
        stored.push(if opens_item { kept.trim_start_matches('\t') } else { &kept }, &run.style);
    }
    stored
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

fn range(start: usize, end: usize) -> Value {
    json!({"type": "FIXED_RANGE", "startIndex": start, "endIndex": end})
}
