//! The content of a paragraph.

use gatehouse_glyphs::Font;

use super::context::Context;
use super::fields;
use super::reader::Reader;
use crate::color::{BLACK, Fill, SMALLEST_LEGIBLE, WHITE};
use crate::line::{self, Line, Look, Shift};
use crate::math;
use crate::report::Warning;
use crate::symbols;
use crate::xml::{ABSENT, Node};

impl Reader<'_> {
    /// The text of `node` by itself. The caller marks the tracked change that it is in.
    pub(super) fn inline_text(&mut self, node: &Node, context: &Context) -> String {
        let mut line = Line::default();
        self.inline(node, &Context { look: Look::default(), ..context.clone() }, &mut line);
        line.finish()
    }

    fn inner_text(&mut self, node: &Node, context: &Context) -> String {
        let mut line = Line::default();
        self.children(node, &Context { look: Look::default(), ..context.clone() }, &mut line);
        line.finish()
    }

    fn children(&mut self, node: &Node, context: &Context, line: &mut Line) {
        for child in &node.children {
            self.inline(child, context, line);
        }
    }

    pub(super) fn inline(&mut self, node: &Node, context: &Context, line: &mut Line) {
        let is_hidden = context.format.is_hidden == Some(true);
        // A trace keeps the run's tracked change, but is not struck out or raised with it.
        let trace = |line: &mut Line, text: &str| {
            line.push(text, &Look { change: context.look.change.clone(), ..Look::default() });
        };
        match node.name() {
            "r" => self.run(node, context, line),
            "t" | "delText" => self.write(&node.text, context.format.font.unwrap_or_default(), context, line),
            "sym" | "symEx" => {
                let letter = u32::from_str_radix(node.string("char"), 16).ok().and_then(char::from_u32);
                let letter = letter.unwrap_or('\u{f0ff}').to_string();
                self.write(&letter, Font::named(node.string("font")), context, line);
            }
            "tab" | "ptab" => self.write("\t", Font::default(), context, line),
            "br" | "cr" => self.write("\n", Font::default(), context, line),
            "noBreakHyphen" => self.write("-", Font::default(), context, line),
            "instrText" | "delInstrText" => self.fields.instruct(&node.text),
            "fldChar" => {
                let text = self.fields.mark(node, self.report);
                if self.is_seen(&text, context) {
                    trace(line, &text);
                }
            }
            "fldSimple" | "hyperlink" => {
                let before = line.end();
                self.children(node, context, line);
                let text = line.tail(before);
                let ending = match context.source.part.address(node.string("r:id")) {
                    Some(address) => line::link(&text, address),
                    None if node.words().is_empty() || !text.is_empty() => {
                        fields::ending(node.string("instr"), &text, self.report)
                    }
                    None => String::new(),
                };
                if self.report.spend(ending.len()) {
                    trace(line, &ending);
                }
            }
            "sdt" if fields::is_special(node) => {
                let content = self.inner_text(node.get("sdtContent"), context);
                trace(line, &fields::control(node, content));
            }
            "oMath" | "oMathPara" => {
                trace(line, &math::text(node, &mut |run| self.inline_text(run, context)))
            }
            "ruby" => {
                self.children(node.get("rubyBase"), context, line);
                let reading = self.inner_text(node.get("rt"), context);
                if !reading.is_empty() {
                    trace(line, &format!("({reading})"));
                }
            }
            "subDoc" => trace(line, &context.source.not_read("linked document", "")),
            "commentReference" => trace(line, &self.comment(node, context)),
            "footnoteReference" | "endnoteReference" | "drawing" | "pict" | "object" if is_hidden => {
                self.report.warn(Warning::Hidden);
            }
            "footnoteReference" | "endnoteReference" => trace(line, &self.note(node, context)),
            "drawing" | "pict" | "object" | "contentPart" => {
                let text = self.objects(node, context);
                self.fields.admit(&text);
                trace(line, &text);
            }
            name if name.ends_with("Pr") => {}
            _ => self.children(node, context.changed_by(node).as_ref().unwrap_or(context), line),
        }
    }

    fn run(&mut self, run: &Node, outer: &Context, line: &mut Line) {
        // A run in an equation has two sets of properties, and Word's come last.
        let format = self.styles.resolve(run.all("rPr").next_back().unwrap_or(&ABSENT), outer);
        let look = Look {
            change: outer.look.change.clone(),
            is_struck: format.is_struck == Some(true) || format.is_struck_twice == Some(true),
            shift: format.shift.unwrap_or(Shift::None),
        };
        self.children(run, &Context { format, look, ..outer.clone() }, line);
    }

    fn write(&mut self, text: &str, font: Font, context: &Context, line: &mut Line) {
        if self.fields.admit(text) && self.is_seen(text, context) && self.report.spend(text.len()) {
            line.push(&symbols::show(text, font, self.report), &context.look);
        }
    }

    /// Whether a person would see `text`. If not, the report is told.
    fn is_seen(&self, text: &str, context: &Context) -> bool {
        let format = context.format;
        let is_seen = format.is_hidden != Some(true) && (text.trim().is_empty() || self.is_legible(context));
        if !is_seen {
            self.report.hide(text);
        }
        is_seen
    }

    fn is_legible(&self, context: &Context) -> bool {
        let format = context.format;
        if format.is_transparent == Some(true)
            || format.points.is_some_and(|points| points < SMALLEST_LEGIBLE)
        {
            return false;
        }
        let shade = format.shade.unwrap_or(Fill::Clear).over(context.background);
        // The automatic colour turns white on dark shading, but not under a dark highlight.
        let automatic = if shade.over(self.page_color) == WHITE { BLACK } else { Fill::Unknown };
        let color = format.color.unwrap_or(Fill::Clear).over(automatic);
        let background = format.highlight.unwrap_or(Fill::Clear).over(shade);
        if !color.vanishes_on(background.over(self.page_color)) {
            return true;
        }
        let may_be_seen = background == Fill::Clear && self.cover.may_lie_behind(context.is_in_text_box);
        if may_be_seen {
            self.report.warn(Warning::MaybeHidden);
        }
        may_be_seen
    }
}
