//! An element's computed style, as far as it decides what a reader sees.

use std::rc::Rc;

use gatehouse_glyphs::Font;

use super::defaults::{self, Display};
use super::geometry::Geometry;
use super::sheet::{BEFORE, Declaration};
use super::value::{BLACK, MEDIUM, Rgba, Value, WHITE};
use super::variables::Variables;

/// Text of fewer pixels cannot be read.
const SMALLEST_TEXT: f32 = 4.0;
/// Text is lost in its background when no channel differs by more than this.
const FAINTEST: f32 = 0.08;
/// A label's colour is not followed, so one of more bytes than this, which could hide a sentence, is not shown.
const LONGEST_LABEL: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Spacing {
    #[default]
    Collapsed,
    LinesKept,
    Kept,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shift {
    Up,
    Down,
}

/// What is written around text because it changes the meaning.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Marks {
    pub struck: bool,
    pub shift: Option<Shift>,
}

/// What stands before a list's item.
#[derive(Clone, Default, PartialEq)]
pub enum Marker {
    None,
    #[default]
    Bullet,
    Decimal,
    Letter {
        upper: bool,
    },
    Roman {
        upper: bool,
    },
    /// Outlook writes out each label, such as `(a)`.
    Label(Rc<str>),
}

#[derive(Clone, Default)]
pub struct Style {
    pub display: Display,
    /// The element of a table that `display` makes it act as.
    pub table_part: Option<&'static str>,
    pub marks: Marks,
    pub spacing: Spacing,
    pub marker: Marker,
    pub font: Font,
    /// Whether it takes away its left border, as an indent made with `blockquote` does.
    pub is_borderless: bool,
    /// By `visibility`, which a child can undo.
    pub is_invisible: bool,
    is_indented_away: bool,
    /// Whether its children are flex or grid items, which never run together.
    parts_children: bool,
    /// Whether a shadow or a clipped background draws the letters, whatever their colour.
    is_outlined: bool,
    /// On a web page a reader scrolls far down, and boxes overlap and move. Mail programs allow little of that.
    is_web_page: bool,
    /// Whether something may be drawn between any text and its parents' backgrounds.
    has_backdrop: bool,
    font_size: f32,
    /// The font size of the root element, which `rem` counts in.
    root_size: f32,
    scale: f32,
    opacity: f32,
    /// `None` where it is not known.
    colour: Option<Rgba>,
    /// All that lies behind the text, or `None` over a picture.
    background: Option<Rgba>,
    variables: Variables,
}

/// What an element declares that is not simply inherited.
#[derive(Default)]
struct Own {
    geometry: Geometry,
    opacity: Option<f32>,
    fill: Option<Value>,
    background: Option<Value>,
    picture: Option<Value>,
    struck: bool,
    is_animated: bool,
    /// Whether its colours are drawn otherwise than they are declared.
    is_recoloured: bool,
    align: Option<Value>,
    /// What its `::before` draws.
    before: Option<Marker>,
}

impl Style {
    /// Black on white.
    pub fn of_page() -> Self {
        let (colour, background) = (Some(BLACK), Some(WHITE));
        let (font_size, root_size) = (MEDIUM, MEDIUM);
        Self { font_size, root_size, scale: 1.0, opacity: 1.0, colour, background, ..Self::default() }
    }

    /// A page that links a style sheet, which is not read, may have any colours.
    pub fn of_web_page(has_unknown_colours: bool, has_backdrop: bool) -> Self {
        let page = Self { is_web_page: true, has_backdrop, ..Self::of_page() };
        if has_unknown_colours { Self { colour: None, background: None, ..page } } else { page }
    }

    /// The first few keywords and numbers of a value.
    pub(super) fn words(&self, values: &[Value]) -> Vec<String> {
        let word = |value: &Value| match value {
            Value::Number(number) => Some(number.to_string()),
            other => other.word().map(str::to_owned),
        };
        self.variables.resolved(values).iter().filter_map(word).take(8).collect()
    }

    /// `declarations` are in the cascade's order, the strongest last.
    pub(super) fn of(name: &str, parent: &Self, declarations: &[&Declaration]) -> Self {
        let variables = parent.variables.with(declarations);
        let display = defaults::display(name);
        let mut style = Self {
            display,
            table_part: None,
            is_borderless: false,
            parts_children: false,
            variables,
            ..parent.clone()
        };
        let mut own = Own::default();
        for declaration in declarations {
            let values = style.variables.resolved(&declaration.values);
            style.declare(&declaration.name, &values, parent, display);
            own.declare(&declaration.name, &values);
        }
        if name == "html" {
            style.root_size = style.font_size;
        }
        (own.geometry.em, own.geometry.scrolls) = (style.font_size, style.is_web_page);
        if style.is_web_page && own.geometry.may_overlap() {
            style.background = None;
        }
        style.paint(&own);
        if style.has_backdrop || (style.is_web_page && own.is_recoloured) {
            style.background = None;
        }
        // Its declarations are only where it starts, as when a heading fades or slides in.
        if style.is_web_page && own.is_animated {
            (own.geometry, own.opacity) = (Geometry::default(), None);
            style.is_invisible &= parent.is_invisible;
        }
        style.scale *= own.geometry.scale();
        style.opacity *= own.opacity.unwrap_or(1.0).clamp(0.0, 1.0) * own.geometry.filtered_opacity();
        style.marks.struck |= own.struck;
        if name == "li" && style.marker == Marker::None {
            style.marker = own.before.take().unwrap_or(Marker::None);
        }
        style.marks.shift = style.shift(name, &own, parent).or(parent.marks.shift);
        style.is_indented_away = own.geometry.indents_away().unwrap_or(parent.is_indented_away);
        if style.opacity <= FAINTEST || style.scale <= 0.05 || own.geometry.hides(name) {
            style.display = Display::None;
        } else if style.display == Display::Inline && (parent.parts_children || own.geometry.stands_apart()) {
            style.display = Display::Apart;
        }
        style
    }

    /// Whether the element's own text can be read.
    pub fn shows_text(&self) -> bool {
        !(self.is_invisible || self.is_indented_away || self.is_tiny() || self.is_faint())
    }

    pub fn is_tiny(&self) -> bool {
        self.font_size * self.scale < SMALLEST_TEXT
    }

    fn is_faint(&self) -> bool {
        let Some(colour) = self.colour.filter(|_| !self.is_outlined) else { return false };
        let difference = |behind: Rgba| (0..3).map(|at| (colour[at] - behind[at]).abs()).fold(0.0, f32::max);
        self.background.map_or(1.0, difference) * colour[3] * self.opacity <= FAINTEST
    }

    /// A value that is not understood changes nothing, so an earlier one stays in force.
    fn declare(&mut self, property: &str, values: &[Value], parent: &Self, usual: Display) {
        let Some(first) = values.first() else { return };
        let word = first.word().unwrap_or_default();
        let inherits = matches!(word, "inherit" | "unset" | "revert");
        match (property, word) {
            ("display", "none") if values.len() == 1 => self.display = Display::None,
            ("display", _) => {
                self.display = display(word, usual).unwrap_or(self.display);
                self.table_part = match word {
                    "table" => Some("table"),
                    "table-header-group" | "table-row-group" | "table-footer-group" => Some("tbody"),
                    "table-row" => Some("tr"),
                    "table-cell" => Some("td"),
                    _ => None,
                };
                self.parts_children = word.ends_with("flex") || word.ends_with("grid");
            }
            ("visibility", "hidden" | "collapse") => self.is_invisible = true,
            ("visibility", "visible" | "initial") => self.is_invisible = false,
            ("visibility", _) if inherits => self.is_invisible = parent.is_invisible,
            ("color", "initial") => self.colour = Some(BLACK),
            ("color", _) if inherits || word == "currentcolor" => self.colour = parent.colour,
            ("color", _) => self.colour = colour(first).unwrap_or(self.colour),
            ("font-size" | "font", _) if inherits => self.font_size = parent.font_size,
            ("font-size", _) => self.font_size = font_size(first, parent).unwrap_or(self.font_size),
            ("font", _) => {
                // A bare number before the size is the weight.
                let mut sizes = values.iter().filter(|value| !matches!(value, Value::Number(1.0..)));
                self.font_size = sizes.find_map(|size| font_size(size, parent)).unwrap_or(self.font_size);
                self.font = font(values);
            }
            ("font-family", _) if !inherits => self.font = font(values),
            ("white-space", "pre" | "pre-wrap" | "break-spaces") => self.spacing = Spacing::Kept,
            ("white-space", "pre-line") => self.spacing = Spacing::LinesKept,
            ("white-space", "normal" | "nowrap") => self.spacing = Spacing::Collapsed,
            ("list-style" | "list-style-type", _) => {
                if let Some(marker) = values.iter().find_map(marker) {
                    self.marker = marker;
                }
            }
            // A border needs a style, so Safari writes `medium` alone for none.
            ("border" | "border-left" | "border-style" | "border-left-style", _) => {
                let mut words = values.iter().filter_map(Value::word);
                self.is_borderless = first.pixels(1.0, 1.0) == Some(0.0)
                    || words.all(|word| matches!(word, "none" | "medium" | "initial" | "currentcolor"));
            }
            ("background-clip" | "-webkit-background-clip", "text") => self.is_outlined = true,
            ("-webkit-text-stroke" | "-webkit-text-stroke-width", _) if self.is_web_page => {
                self.is_outlined |=
                    values.iter().any(|value| value.pixels(1.0, 1.0).is_some_and(|wide| wide > 0.0));
            }
            ("text-shadow", _) => {
                let stands_out = |value: &Value| {
                    colour(value)
                        .is_some_and(|colour| !Self { colour, is_outlined: false, ..self.clone() }.is_faint())
                };
                self.is_outlined = values.iter().any(stands_out);
            }
            _ => {}
        }
    }

    /// Lays the element's own background over what is behind it.
    fn paint(&mut self, own: &Own) {
        let picture = own.picture.as_ref().map(|picture| {
            // Mail keeps a colour in dark mode with a gradient from that colour to itself.
            let Value::Function(_, stops) = picture else { return None };
            let mut colours = stops.iter().filter(|stop| matches!(stop, Value::Colour(_))).filter_map(colour);
            colours.next().filter(|first| colours.all(|other| other == *first))?
        });
        let plain = own.background.as_ref().map(|value| colour(value).unwrap_or(self.colour));
        for layer in [plain, picture].into_iter().flatten() {
            self.background = match (layer, self.background) {
                (Some(top), Some(below)) => {
                    Some([0, 1, 2, 3].map(|at| top[at] * top[3] + below[at] * (1.0 - top[3])))
                }
                (top, _) => top.filter(|top| top[3] >= 1.0),
            };
        }
        self.colour = own.fill.as_ref().and_then(colour).unwrap_or(self.colour);
    }

    fn shift(&self, name: &str, own: &Own, parent: &Self) -> Option<Shift> {
        let word = own.align.as_ref().and_then(Value::word).unwrap_or_default();
        let lift =
            own.align.as_ref().and_then(|by| by.pixels(self.font_size, self.font_size)).unwrap_or_default();
        let is_small_text = matches!(name, "span" | "small" | "font")
            && self.display == Display::Inline
            && self.font_size < parent.font_size * 0.9;
        let is_lifted = matches!(word, "top" | "text-top") || lift >= 2.0 || own.geometry.is_raised();
        match (name, word) {
            ("td" | "th" | "tr" | "img", _) => None,
            ("sup", _) | (_, "super") => Some(Shift::Up),
            ("sub", _) | (_, "sub") => Some(Shift::Down),
            _ if is_small_text && is_lifted => Some(Shift::Up),
            _ => (is_small_text && lift <= -2.0).then_some(Shift::Down),
        }
    }
}

impl Own {
    fn declare(&mut self, property: &str, values: &[Value]) {
        let Some(first) = values.first() else { return };
        let find = |wanted: fn(&Value) -> bool| values.iter().find(|value| wanted(value)).cloned();
        let colour =
            || find(|value| matches!(value, Value::Colour(_)) || value.word() == Some("currentcolor"));
        let picture = || find(|value| matches!(value, Value::Function(..)));
        let resets = matches!(first.word(), Some("initial" | "inherit" | "unset"));
        match property {
            "opacity" if resets => self.opacity = None,
            "opacity" => self.opacity = first.ratio().or(first.pixels(0.0, 1.0)).or(self.opacity),
            "-webkit-text-fill-color" => self.fill = colour(),
            "background" => (self.background, self.picture) = (colour(), picture()),
            "background-color" if resets => self.background = None,
            "background-color" => self.background = colour().or_else(picture).or(self.background.take()),
            "background-image" => self.picture = picture(),
            "text-decoration" | "text-decoration-line" => {
                self.struck = values.iter().any(|value| value.word() == Some("line-through"));
            }
            "animation" | "animation-name" => self.is_animated = first.word() != Some("none"),
            "mix-blend-mode" => self.is_recoloured |= first.word() != Some("normal"),
            "box-shadow" => self.is_recoloured |= values.iter().any(|value| value.word() == Some("inset")),
            "filter" => {
                self.is_recoloured |= matches!(first, Value::Function(name, _) if name != "opacity");
                self.geometry.declare(property, values);
            }
            BEFORE => self.before = drawn_marker(values),
            "vertical-align" => self.align = Some(first.clone()),
            _ => self.geometry.declare(property, values),
        }
    }
}

/// `Some(None)` is a colour that cannot be worked out.
fn colour(value: &Value) -> Option<Option<Rgba>> {
    match value {
        Value::Colour(colour) => Some(*colour),
        Value::Function(..) => Some(None),
        _ => None,
    }
}

fn display(word: &str, usual: Display) -> Option<Display> {
    Some(match word {
        "inline" | "inline-block" | "inline-flex" | "inline-grid" | "contents" | "initial" | "unset" => {
            Display::Inline
        }
        "table-cell" | "inline-table" => Display::Apart,
        "inherit" | "revert" => usual,
        _ if matches!(word, "block" | "flex" | "grid" | "list-item" | "flow-root")
            || word.starts_with("table") =>
        {
            if usual == Display::Paragraph {
                usual
            } else {
                Display::Block
            }
        }
        _ => return None,
    })
}

fn font_size(value: &Value, parent: &Style) -> Option<f32> {
    let inherited = parent.font_size;
    if let Value::Rems(rems @ 0.0..) = value {
        return Some(rems * parent.root_size);
    }
    match value.word() {
        Some("smaller") => Some(inherited / 1.2),
        Some("larger") => Some(inherited * 1.2),
        Some(word) if word.ends_with("small") => Some(12.0),
        Some(word) if word.ends_with("large") => Some(24.0),
        Some("medium" | "initial") => Some(MEDIUM),
        _ => value.pixels(inherited, inherited).filter(|pixels| *pixels >= 0.0),
    }
}

/// The first family of a list, which in the `font` shorthand follows the size.
fn font(values: &[Value]) -> Font {
    let family = match values.split(|value| *value == Value::Sign(',')).next().unwrap_or_default() {
        [.., Value::Quoted(name)] => name.to_string(),
        [.., Value::Word(name), Value::Number(number)] => format!("{name} {number}"),
        // Such as Segoe UI Symbol.
        [.., Value::Word(_), Value::Word(_)] => String::new(),
        [.., Value::Word(name)] => name.clone(),
        _ => String::new(),
    };
    Font::named(&family)
}

/// Google Docs draws a list's numbers with counters, and also gives each list its `start`.
fn drawn_marker(content: &[Value]) -> Option<Marker> {
    let counter = content.iter().rev().find_map(|value| match value {
        Value::Function(name, arguments) if name.starts_with("counter") => {
            Some(arguments.iter().skip(1).find(|value| value.word().is_some()))
        }
        _ => None,
    });
    match counter {
        Some(style) => Some(style.and_then(marker).unwrap_or(Marker::Decimal)),
        None => content.first().and_then(marker),
    }
}

fn marker(value: &Value) -> Option<Marker> {
    if let Value::Quoted(label) = value {
        // Signs such as a tick carry meaning, but plain bullets and the codes of icon fonts do not.
        let is_bullet = |sign| matches!(sign, '•' | '●' | '○' | '■' | '\u{e000}'..='\u{f8ff}');
        let label = label.trim();
        let is_plain = label.len() > LONGEST_LABEL || label.chars().all(is_bullet);
        return Some(if is_plain { Marker::Bullet } else { Marker::Label(label.into()) });
    }
    let word = value.word()?;
    let upper = word.starts_with("upper");
    Some(match word {
        "none" => Marker::None,
        "disc" | "circle" | "square" => Marker::Bullet,
        "decimal" | "decimal-leading-zero" => Marker::Decimal,
        "lower-alpha" | "lower-latin" | "upper-alpha" | "upper-latin" => Marker::Letter { upper },
        "lower-roman" | "upper-roman" => Marker::Roman { upper },
        _ => return None,
    })
}
