//! The text of a shape or a table cell, counted in UTF-16 units.

use std::ops::Range;

use serde_json::{Value, json};

use crate::document::request::number;
use crate::error::{Error, require};
use crate::json::string;
use crate::mask::Mask;
use crate::stamps::new_id;

const NEWLINE: u16 = b'\n' as u16;

#[derive(Clone, Debug)]
struct Unit {
    code: u16,
    style: Value,
    /// On a newline, the `ParagraphMarker` of the paragraph that it ends.
    marker: Value,
}

/// It always ends with a newline, which cannot be deleted.
#[derive(Clone, Debug)]
pub struct Text(Vec<Unit>);

impl Default for Text {
    fn default() -> Self {
        Self(vec![Unit { code: NEWLINE, style: json!({}), marker: json!({"style": {}}) }])
    }
}

impl Text {
    pub fn apply(&mut self, kind: &str, request: &Value) -> Result<(), Error> {
        if kind == "insertText" {
            let at = number(&request["insertionIndex"])?;
            require(
                at < self.0.len(),
                "The insertion index must not be greater than the existing text length.",
            )?;
            self.insert(at, string(&request["text"]), at.saturating_sub(1));
            return Ok(());
        }
        if kind == "deleteText" {
            let range = self.range(&request["textRange"], self.0.len() - 1)?;
            self.0.drain(range);
            return Ok(());
        }
        require(self.0.len() > 1, format!("The object ({}) has no text.", string(&request["objectId"])))?;
        let range = self.range(&request["textRange"], self.0.len())?;
        let fields = string(&request["fields"]);
        require(!kind.starts_with("update") || !fields.is_empty(), "At least one field must be specified.")?;
        let mut touched = self.paragraphs();
        touched.retain(|paragraph| paragraph.start < range.end && range.start < paragraph.end);
        match kind {
            "updateTextStyle" => {
                self.restyle(range, &Mask::over("slides", "TextStyle", fields)?, &request["style"])
            }
            "updateParagraphStyle" => {
                let mask = Mask::over("slides", "ParagraphStyle", fields)?;
                for paragraph in touched {
                    mask.update(&mut self.0[paragraph.end - 1].marker["style"], &request["style"]);
                }
            }
            "createParagraphBullets" => self.make_list(&touched, string(&request["bulletPreset"])),
            _ => {
                // The indent stays, so that the nesting is still seen.
                for paragraph in touched {
                    let marker = &mut self.0[paragraph.end - 1].marker;
                    *marker = json!({"style": marker["style"]});
                }
            }
        }
        Ok(())
    }

    fn range(&self, range: &Value, length: usize) -> Result<Range<usize>, Error> {
        let (start, end) = match string(&range["type"]) {
            "FIXED_RANGE" => (number(&range["startIndex"])?, number(&range["endIndex"])?),
            "FROM_START_INDEX" => (number(&range["startIndex"])?, length),
            _ => (0, length),
        };
        require(start < end, format!("The startIndex ({start}) must be less than the endIndex ({end})."))?;
        let message =
            format!("The end index ({end}) should not be greater than the existing text length ({length}).");
        require(end <= length, &message)?;
        Ok(start..end)
    }

    fn insert(&mut self, at: usize, text: &str, styled_as: usize) {
        let kept: String = text
            .chars()
            .filter(|c| !matches!(c, '\0'..='\x08' | '\x0c'..='\x1f' | '\u{e000}'..='\u{f8ff}'))
            .collect();
        let style = self.0[styled_as].style.clone();
        let marker = self.0[at..].iter().find(|unit| unit.code == NEWLINE).map(|unit| unit.marker.clone());
        let unit = |code| Unit {
            code,
            style: style.clone(),
            marker: marker.clone().filter(|_| code == NEWLINE).into(),
        };
        self.0.splice(at..at, kept.encode_utf16().map(unit));
    }

    fn restyle(&mut self, range: Range<usize>, mask: &Mask, style: &Value) {
        for unit in &mut self.0[range] {
            if style["link"].is_object() && mask.includes("link") {
                if unit.code == NEWLINE {
                    continue;
                }
                unit.style["underline"] = true.into();
                unit.style["foregroundColor"] = json!({"opaqueColor": {"themeColor": "HYPERLINK"}});
            }
            mask.update(&mut unit.style, style);
        }
    }

    fn make_list(&mut self, paragraphs: &[Range<usize>], preset: &str) {
        let above = paragraphs[0].start.checked_sub(1).map(|end| &self.0[end].marker["bullet"]);
        let joined = above.filter(|bullet| bullet["preset"] == preset).map(|bullet| bullet["listId"].clone());
        let list = joined.unwrap_or_else(|| new_id(10).into());
        for paragraph in paragraphs.iter().rev() {
            let tabs =
                self.0[paragraph.clone()].iter().take_while(|unit| unit.code == u16::from(b'\t')).count();
            let (marker, level) = (&mut self.0[paragraph.end - 1].marker, tabs.min(8));
            marker["bullet"] = json!({"listId": list, "nestingLevel": level, "preset": preset});
            marker["style"]["indentStart"] = json!({"magnitude": 36 * level + 36, "unit": "PT"});
            marker["style"]["indentFirstLine"] = json!({"magnitude": 36 * level + 18, "unit": "PT"});
            self.0.drain(paragraph.start..paragraph.start + tabs);
        }
    }

    /// Gives how many there were.
    pub fn replace_all(&mut self, wanted: &str, match_case: bool, replacement: &str) -> usize {
        let fold = |code: u16| {
            u8::try_from(code)
                .ok()
                .filter(|_| !match_case)
                .map_or(code, |byte| byte.to_ascii_lowercase().into())
        };
        let wanted: Vec<_> = wanted.encode_utf16().map(fold).collect();
        let (mut at, mut count) = (0, 0);
        while at + wanted.len() < self.0.len() {
            if self.0[at..].iter().zip(&wanted).all(|(unit, code)| fold(unit.code) == *code) {
                let rest = self.0.len() - at - wanted.len();
                self.insert(at + wanted.len(), replacement, at);
                self.0.drain(at..at + wanted.len());
                (at, count) = (self.0.len() - rest, count + 1);
            } else {
                at += 1;
            }
        }
        count
    }

    fn paragraphs(&self) -> Vec<Range<usize>> {
        let mut start = 0;
        let ends = (1..).zip(&self.0).filter(|(_, unit)| unit.code == NEWLINE);
        ends.map(|(end, _)| std::mem::replace(&mut start, end)..end).collect()
    }

    /// A `TextContent`, unless it is empty. As in Google's answers, a zero is left out.
    pub fn render(&self) -> Option<Value> {
        let (mut elements, mut counted) = (Vec::new(), Vec::<(Value, usize)>::new());
        let mut push = |range: Range<usize>, key: &str, content: Value| {
            let element = elements.push_mut(json!({"endIndex": range.end, key: content}));
            if range.start > 0 {
                element["startIndex"] = range.start.into();
            }
        };
        for paragraph in self.paragraphs() {
            let mut marker = self.0[paragraph.end - 1].marker.clone();
            if let Some(bullet) = marker.get_mut("bullet") {
                let (list, level) = (bullet["listId"].clone(), number(&bullet["nestingLevel"]).unwrap_or(0));
                let earlier = counted
                    .iter()
                    .rev()
                    .filter(|(other, _)| *other == list)
                    .take_while(|(_, other)| *other >= level);
                let place = earlier.filter(|(_, other)| *other == level).count();
                *bullet = json!({"listId": list, "glyph": glyph(string(&bullet["preset"]), level, place)});
                if level > 0 {
                    bullet["nestingLevel"] = level.into();
                }
                counted.push((list, level));
            }
            push(paragraph.clone(), "paragraphMarker", marker);
            let mut at = paragraph.start;
            for run in self.0[paragraph].chunk_by(|one, next| one.style == next.style) {
                let content = String::from_utf16_lossy(&run.iter().map(|unit| unit.code).collect::<Vec<_>>());
                push(at..at + run.len(), "textRun", json!({"content": content, "style": run[0].style}));
                at += run.len();
            }
        }
        (self.0.len() > 1).then(|| json!({"textElements": elements}))
    }
}

/// Every preset is drawn as the default of its kind.
fn glyph(preset: &str, level: usize, place: usize) -> String {
    match (preset.starts_with("NUMBERED"), level % 3) {
        (false, turn) => ["●", "○", "■"][turn].to_owned(),
        (true, 0) => format!("{}.", place + 1),
        (true, 1) => format!("{}.", char::from(b'a' + (place % 26) as u8)),
        (true, _) => {
            let ones = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"][(place + 1) % 10];
            format!("{}{ones}.", "x".repeat((place + 1) / 10))
        }
    }
}
