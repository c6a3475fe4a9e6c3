//! Whether an element's size, place or clipping keeps it from view. No page is laid out, so only what an
//! element declares for itself counts.

use std::collections::HashMap;

use super::value::Value;

/// A percentage is taken to be of the usual width of a mail, in pixels.
const CONTAINER: f32 = 600.0;
/// So many pixels to the left or up, or to the right or down, are off the screen.
const FAR_BEFORE: f32 = -500.0;
const FAR_AFTER: f32 = 3000.0;
/// No letter shows through a box of at most this many pixels.
const SLIT: f32 = 3.0;

/// The winning declaration of each property that places or sizes a box.
#[derive(Default)]
pub struct Geometry {
    values: HashMap<&'static str, Vec<Value>>,
    /// The element's font size.
    pub em: f32,
    /// Whether a reader would scroll to a box that is placed far down.
    pub scrolls: bool,
}

#[rustfmt::skip]
const PROPERTIES: [&str; 22] = [
    "position", "float", "width", "height", "max-width", "max-height", "min-width", "min-height", "overflow-x",
    "overflow-y", "clip", "clip-path", "transform", "scale", "translate", "filter", "text-indent",
    "content-visibility", "zoom", "grid-area", "grid-row", "grid-row-start",
];
/// Each shorthand, and its sides from the top, clockwise.
const SIDES: [(&str, [&str; 4]); 3] = [
    ("inset", ["top", "right", "bottom", "left"]),
    ("margin", ["margin-top", "margin-right", "margin-bottom", "margin-left"]),
    ("padding", ["padding-top", "padding-right", "padding-bottom", "padding-left"]),
];

impl Geometry {
    pub fn declare(&mut self, name: &str, values: &[Value]) {
        if values.is_empty() {
            return;
        }
        if name == "overflow" {
            self.values.insert("overflow-x", values[..1].to_vec());
            self.values.insert("overflow-y", values[values.len() - 1..].to_vec());
        } else if let Some((_, sides)) = SIDES.iter().find(|(shorthand, _)| *shorthand == name) {
            self.values.extend(
                sides.iter().zip(clockwise(values)).map(|(side, value)| (*side, vec![value.clone()])),
            );
        } else if let Some(known) =
            PROPERTIES.iter().chain(SIDES.iter().flat_map(|(_, sides)| sides)).find(|known| **known == name)
        {
            self.values.insert(known, values.to_vec());
        }
    }

    fn all(&self, name: &str) -> &[Value] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    fn word(&self, name: &str) -> &str {
        self.all(name).first().and_then(Value::word).unwrap_or_default()
    }

    fn pixels(&self, name: &str) -> Option<f32> {
        self.all(name).first()?.pixels(self.em, CONTAINER)
    }

    /// Each function in a property, and its arguments.
    fn functions(&self, name: &str) -> impl Iterator<Item = (&str, Vec<Value>)> {
        self.all(name).iter().filter_map(|value| {
            let Value::Function(name, arguments) = value else { return None };
            Some((
                name.as_str(),
                arguments.iter().filter(|value| **value != Value::Sign(',')).cloned().collect(),
            ))
        })
    }

    /// Whether nothing inside the element called `name` shows.
    pub fn hides(&self, name: &str) -> bool {
        self.word("content-visibility") == "hidden"
            || self.is_flat(name)
            || self.is_clipped()
            || self.is_moved_away()
    }

    fn clips_overflow(&self) -> bool {
        ["overflow-x", "overflow-y"]
            .iter()
            .any(|name| matches!(self.word(name), "hidden" | "clip" | "auto" | "scroll"))
    }

    fn is_flat(&self, name: &str) -> bool {
        let is_slit = |property| self.pixels(property).is_some_and(|pixels| (0.0..=SLIT).contains(&pixels));
        // A table grows to hold its content, and padding in percent gives a box its shape.
        let grows = matches!(name, "table" | "tr" | "td" | "th")
            || ["padding-top", "padding-bottom"]
                .iter()
                .any(|side| matches!(self.all(side), [Value::Share(0.1..)]));
        let is_flat = |[size, most, least]: [&'static str; 3]| {
            ((is_slit(size) && !grows) || is_slit(most))
                && self.pixels(least).is_none_or(|least| least <= SLIT)
        };
        (name == "img" || self.clips_overflow())
            && (is_flat(["width", "max-width", "min-width"])
                || is_flat(["height", "max-height", "min-height"]))
    }

    fn is_clipped(&self) -> bool {
        let is_empty = |(shape, arguments): (&str, Vec<Value>)| {
            let lengths: Vec<f32> =
                arguments.iter().map_while(|value| value.pixels(self.em, CONTAINER)).collect();
            match (shape, lengths.as_slice()) {
                ("rect", [top, right, bottom, left]) => bottom - top <= SLIT || right - left <= SLIT,
                ("inset", [_, ..]) => {
                    let [top, right, bottom, left] = clockwise(&lengths);
                    top + bottom >= CONTAINER - SLIT || left + right >= CONTAINER - SLIT
                }
                ("circle" | "ellipse", [radius, ..]) => *radius <= SLIT,
                ("polygon", [x, y, ..]) => {
                    lengths.chunks(2).all(|point| point[0] == *x)
                        || lengths.chunks(2).all(|point| point.last() == Some(y))
                }
                _ => false,
            }
        };
        self.functions("clip").chain(self.functions("clip-path")).any(is_empty)
    }

    fn is_moved_away(&self) -> bool {
        let offset = |name| self.pixels(name).unwrap_or_default();
        let is_placed = matches!(self.word("position"), "absolute" | "fixed" | "relative");
        // A box in the flow of a page is pulled up to lie over a picture before it.
        let highest = if self.word("position") == "absolute" { 0.0 } else { -FAR_AFTER / 3.0 * 2.0 };
        let is_scrolled_to =
            |name| self.scrolls && self.word("position") != "fixed" && offset(name) > highest;
        // A negative margin also centres a placed box, and pulls a floating column up beside another.
        let is_margin_far =
            |margin, side| is_far(offset(margin)) && (!is_placed || is_far(offset(margin) + offset(side)));
        let is_column =
            self.word("float") == "left" && matches!(self.all("margin-left"), [Value::Share(-1.0..=0.0)]);
        // An offset from the right or the bottom starts up to a screen further on.
        let is_placed_away = is_far(offset("left"))
            || (is_far(offset("top")) && !is_scrolled_to("top"))
            || [offset("right"), offset("bottom")].iter().any(|offset| offset.abs() >= FAR_AFTER / 3.0 * 2.0);
        let is_translated = |arguments: &[Value]| {
            // A percentage is of the element's own size, which is how boxes are centred.
            arguments.iter().any(|value| value.pixels(self.em, CONTAINER / 2.0).is_some_and(is_far))
        };
        (is_placed && is_placed_away)
            || (is_margin_far("margin-left", "left") && !is_column)
            || (is_margin_far("margin-top", "top") && !is_scrolled_to("margin-top"))
            || (self.clips_overflow() && offset("text-indent") >= CONTAINER)
            || is_translated(self.all("translate"))
            || self
                .functions("transform")
                .any(|(name, by)| name.starts_with("translate") && is_translated(&by))
    }

    /// Whether the text is indented off the screen, if the element sets an indent.
    pub fn indents_away(&self) -> Option<bool> {
        self.pixels("text-indent")
            .map(|indent| is_far(indent + self.pixels("padding-left").unwrap_or_default()))
    }

    /// The factor by which the element is drawn smaller.
    pub fn scale(&self) -> f32 {
        let least = |by: &[Value]| by.iter().take(2).filter_map(Value::ratio).map(f32::abs).reduce(f32::min);
        let transforms = self.functions("transform").filter_map(|(name, by)| match (name, by.as_slice()) {
            ("scale" | "scalex" | "scaley" | "scale3d", _) => least(&by),
            ("matrix", [Value::Number(a), Value::Number(b), Value::Number(c), Value::Number(d), ..]) => {
                Some((a * d - b * c).abs().sqrt())
            }
            _ => None,
        });
        // A browser takes a zoom of 0 for 1.
        let zoom = self.all("zoom").first().and_then(Value::ratio).filter(|zoom| *zoom > 0.0);
        transforms.chain(least(self.all("scale"))).chain(zoom).product()
    }

    /// The opacity that a filter leaves.
    pub fn filtered_opacity(&self) -> f32 {
        let filters = self.functions("filter").filter(|(name, _)| *name == "opacity");
        filters.filter_map(|(_, by)| by.first()?.ratio()).product()
    }

    /// Whether it may lie over another box than its parent, such as a picture.
    pub fn may_overlap(&self) -> bool {
        let moves = ["transform", "translate", "grid-area", "grid-row", "grid-row-start"];
        matches!(self.word("position"), "absolute" | "fixed" | "relative" | "sticky")
            || moves.iter().any(|name| !self.all(name).is_empty())
            || ["margin-top", "margin-left"].iter().any(|name| self.pixels(name).is_some_and(|by| by < 0.0))
    }

    /// Whether it is lifted above the line, as the cents of a price are.
    pub fn is_raised(&self) -> bool {
        self.word("position") == "relative" && self.pixels("top").is_some_and(|top| top <= -2.0)
    }

    /// Whether space parts it from the words beside it.
    pub fn stands_apart(&self) -> bool {
        let room = ["margin-left", "margin-right", "padding-left", "padding-right", "width", "min-width"];
        matches!(self.word("float"), "left" | "right")
            || matches!(self.word("position"), "absolute" | "fixed")
            || room.into_iter().any(|name| self.pixels(name).is_some_and(|pixels| pixels > SLIT))
    }
}

fn is_far(offset: f32) -> bool {
    offset <= FAR_BEFORE || offset >= FAR_AFTER
}

/// The four sides that one to four values stand for.
fn clockwise<T>(values: &[T]) -> [&T; 4] {
    let (top, right) = (&values[0], values.get(1).unwrap_or(&values[0]));
    [top, right, values.get(2).unwrap_or(top), values.get(3).unwrap_or(right)]
}
