//! Fields, whose instructions are not shown, and the controls of forms.

use gatehouse_glyphs::Font;

use crate::line;
use crate::report::Report;
use crate::symbols;
use crate::xml::Node;

#[derive(Default)]
struct Field {
    instruction: String,
    /// Whether the instruction has ended and the stored result has begun.
    has_result: bool,
    /// Whether it is a form's box or list, whose value was given at its start.
    is_given: bool,
    /// The stored result, by which a link is told from its own address.
    result: String,
}

/// The fields that are open, the innermost last.
#[derive(Default)]
pub struct Fields {
    open: Vec<Field>,
    /// How many were open when the first one began whose content is not shown.
    hiding_from: Option<usize>,
}

impl Fields {
    pub fn instruct(&mut self, text: &str) {
        if let Some(field) = self.open.last_mut().filter(|field| !field.has_result) {
            field.instruction += text;
        }
    }

    /// Whether `text` is shown at this point.
    pub fn admit(&mut self, text: &str) -> bool {
        if self.hiding_from.is_some() {
            self.instruct(text);
        } else if let Some(field) = self.open.last_mut() {
            field.result += text;
        }
        self.hiding_from.is_none()
    }

    /// A field that is never closed must not hide the rest of the document.
    pub fn end_paragraph(&mut self) {
        self.hiding_from = None;
    }

    /// Takes a `fldChar`, and gives the text that stands in its place.
    pub fn mark(&mut self, mark: &Node, report: &Report) -> String {
        let kind = mark.string("fldCharType");
        if kind == "begin" {
            let value = form_value(mark.get("ffData"));
            let is_shown = self.hiding_from.is_none();
            self.hiding_from.get_or_insert(self.open.len());
            self.open.push(Field { is_given: value.is_some(), ..Field::default() });
            return value.filter(|_| is_shown).unwrap_or_default();
        }
        let Some(mut field) = self.open.pop() else { return String::new() };
        if self.hiding_from == Some(self.open.len()) && (kind == "end" || !field.is_given) {
            self.hiding_from = None;
        }
        if kind != "end" {
            field.has_result = true;
            self.open.push(field);
        } else if self.hiding_from.is_none() && !field.is_given {
            return ending(&field.instruction, &field.result, report);
        }
        String::new()
    }
}

fn form_value(data: &Node) -> Option<String> {
    if let Some(tick) = data.child("checkBox") {
        return Some(line::tick(tick.switch("checked").or(tick.switch("default")) == Some(true)).to_owned());
    }
    let list = data.child("ddList")?;
    let chosen = list.get("result").number("val").or(list.get("default").number("val")).unwrap_or(0);
    Some(list.all("listEntry").nth(chosen)?.string("val").to_owned())
}

/// What follows a field's stored result, or stands for one that Word computes when it opens the file.
pub fn ending(instruction: &str, result: &str, report: &Report) -> String {
    let instruction = instruction.trim();
    let (name, arguments) = instruction.split_once(' ').unwrap_or((instruction, ""));
    let (arguments, quoted) = (arguments.trim(), arguments.split('"').nth(1));
    let first = arguments.split(' ').next().unwrap_or_default();
    match name.to_ascii_uppercase().as_str() {
        "HYPERLINK" if !arguments.starts_with("\\l") => line::link(result, quoted.unwrap_or(first)),
        _ if !result.is_empty() => String::new(),
        "SEQ" if arguments.contains("\\h") => String::new(),
        "MACROBUTTON" | "GOTOBUTTON" => arguments[first.len()..].trim().to_owned(),
        "SYMBOL" => {
            let code =
                first.strip_prefix("0x").map_or_else(|| first.parse(), |hex| u32::from_str_radix(hex, 16));
            let letter = code.ok().and_then(char::from_u32).unwrap_or('\u{f0ff}');
            symbols::show(&letter.to_string(), Font::named(quoted.unwrap_or_default()), report).into_owned()
        }
        "EQ" | "LISTNUM" | "AUTONUM" | "AUTONUMLGL" | "AUTONUMOUT" | "SEQ" | "REF" | "PAGEREF" | "PAGE"
        | "NUMPAGES" | "DATE" | "TIME" | "TOC" | "MERGEFIELD" | "DOCPROPERTY" | "STYLEREF"
        | "INCLUDETEXT" => line::labelled("field", instruction),
        // The others, such as index entries, show nothing.
        _ => String::new(),
    }
}

/// Whether a content control shows something other than an ordinary text.
pub fn is_special(control: &Node) -> bool {
    let properties = control.get("sdtPr");
    properties.child("checkbox").is_some() || properties.switch("showingPlcHdr") == Some(true)
}

/// A content control, given the text in it.
pub fn control(control: &Node, content: String) -> String {
    match control.get("sdtPr").child("checkbox") {
        // Anything but a single box is left as it is shown.
        Some(tick) if content.chars().count() == 1 => {
            line::tick(tick.switch("checked") == Some(true)).to_owned()
        }
        None if is_special(control) => line::labelled("not filled in", &content),
        _ => content,
    }
}
