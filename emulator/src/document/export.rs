//! Drive's exports. Word and PDF files hold the text alone.

use html_escape::{encode_double_quoted_attribute, encode_text};
use serde_json::Value;

use super::model::Document;
use super::{lists, render};
use crate::error::Error;
use crate::json::{items, string};
use crate::text_files::{docx, pdf};

impl Document {
    /// Converts to a file, for Drive.
    pub fn export(&self, mime_type: &str) -> Result<Vec<u8>, Error> {
        let tabs: Vec<Value> = self.tabs.iter().map(|tab| render::tab(self, tab)).collect();
        let write = |format: Format| -> String {
            tabs.iter().map(|tab| Export { tab, format }.content(&tab["body"]["content"])).collect()
        };
        Ok(match mime_type {
            "text/plain" => {
                format!("\u{FEFF}{}", write(Format::Text).trim_end().replace('\n', "\r\n")).into()
            }
            "text/markdown" | "text/x-markdown" => format!("{}\n", write(Format::Markdown).trim()).into(),
            "text/html" => format!(
                "<html><head><meta charset=\"UTF-8\"></head><body>{}</body></html>",
                write(Format::Html)
            )
            .into(),
            "application/pdf" => pdf(&write(Format::Text)),
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document" => {
                docx(&write(Format::Text)).expect("writing to memory succeeds")
            }
            "application/rtf"
            | "application/zip"
            | "application/epub+zip"
            | "application/vnd.oasis.opendocument.text" => {
                return Err(Error::not_emulated(&format!("exporting {mime_type}")));
            }
            _ => return Err(Error::bad_request("The requested conversion is not supported.").at("convertTo")),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Markdown,
    Html,
}

struct Export<'a> {
    tab: &'a Value,
    format: Format,
}

impl Export<'_> {
    fn content(&self, content: &Value) -> String {
        let mut out = String::new();
        for element in items(content) {
            let is_item = lists::level(&element["paragraph"]).is_some();
            if self.format == Format::Markdown && !is_item && !out.ends_with("\n\n") {
                out.push('\n');
            }
            out.extend(element.get("paragraph").map(|paragraph| self.paragraph(paragraph)));
            out.extend(element.get("table").map(|table| self.table(table)));
        }
        out
    }

    fn paragraph(&self, paragraph: &Value) -> String {
        let text: String = items(&paragraph["elements"]).iter().map(|element| self.inline(element)).collect();
        let heading = string(&paragraph["paragraphStyle"]["namedStyleType"]).strip_prefix("HEADING_");
        let bullet = lists::level(paragraph).map(|level| {
            let list = &self.tab["lists"][string(&paragraph["bullet"]["listId"])];
            let numbered =
                string(&list["listProperties"]["nestingLevels"][level]["glyphFormat"]).ends_with(['.', ')']);
            (level, numbered)
        });
        match (self.format, bullet, heading) {
            (Format::Html, Some((_, true)), _) => format!("<ol><li>{text}</li></ol>"),
            (Format::Html, Some((_, false)), _) => format!("<ul><li>{text}</li></ul>"),
            (Format::Html, None, Some(level)) => format!("<h{level}>{text}</h{level}>"),
            (Format::Html, None, None) => format!("<p>{text}</p>"),
            (_, Some((level, numbered)), _) => {
                format!("{}{} {text}\n", "   ".repeat(level), if numbered { "1." } else { "*" })
            }
            (Format::Markdown, None, Some(level)) => {
                format!("{} {text}\n\n", "#".repeat(level.parse().unwrap_or(1)))
            }
            (Format::Markdown, None, None) if text.is_empty() => text,
            (Format::Markdown, None, None) => text + "\n\n",
            (Format::Text, ..) => text + "\n",
        }
    }

    fn inline(&self, element: &Value) -> String {
        let object = &self.tab["inlineObjects"][string(&element["inlineObjectElement"]["inlineObjectId"])];
        let image =
            object["inlineObjectProperties"]["embeddedObject"]["imageProperties"]["contentUri"].as_str();
        let style = &element["textRun"]["textStyle"];
        let text = string(&element["textRun"]["content"]).trim_end_matches('\n');
        let mut text = match (self.format, image) {
            (Format::Html, Some(uri)) => return format!("<img src=\"{uri}\">"),
            (Format::Markdown, Some(uri)) => return format!("![]({uri})"),
            (Format::Text, _) => return text.replace('\u{B}', "\n"),
            _ if text.trim().is_empty() => return text.to_owned(),
            (Format::Html, None) => encode_text(text).replace('\u{B}', "<br>"),
            (Format::Markdown, None) => text.replace('\u{B}', "  \n"),
        };
        let html = self.format == Format::Html;
        for (key, tag, mark) in [("italic", "i", "*"), ("bold", "b", "**"), ("strikethrough", "s", "~~")] {
            if style[key] == true {
                text = if html { format!("<{tag}>{text}</{tag}>") } else { format!("{mark}{text}{mark}") };
            }
        }
        match style["link"]["url"].as_str() {
            Some(url) if html => format!("<a href=\"{}\">{text}</a>", encode_double_quoted_attribute(url)),
            Some(url) => format!("[{text}]({url})"),
            None => text,
        }
    }

    fn table(&self, table: &Value) -> String {
        let row = |(position, row): (usize, &Value)| {
            let cell = |cell: &Value| self.content(&cell["content"]).trim().replace('\n', " ");
            let cells: Vec<String> = items(&row["tableCells"]).iter().map(cell).collect();
            match self.format {
                Format::Text => cells.join("\t") + "\n",
                Format::Html => format!("<tr><td>{}</td></tr>", cells.join("</td><td>")),
                Format::Markdown if position > 0 => format!("| {} |\n", cells.join(" | ")),
                Format::Markdown => format!("| {} |\n{}|\n", cells.join(" | "), "| --- ".repeat(cells.len())),
            }
        };
        let rows: String = items(&table["tableRows"]).iter().enumerate().map(row).collect();
        if self.format == Format::Html { format!("<table>{rows}</table>") } else { rows }
    }
}
