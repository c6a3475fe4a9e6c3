//! Choosing one of the theme's layouts for a slide, and sharing its room among the blocks.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Value, json};

use crate::content::{Block, Content, title_id};
use crate::page::{self, EMU_PER_POINT, length, points};
use crate::text::LINE_BREAK;

const GAP: f64 = 10.0;
const LONGEST_SUBTITLE: usize = 100;

/// A rectangle, in points.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

impl Area {
    /// Nothing for an element that is turned or flipped.
    pub fn of(element: &Value) -> Option<Self> {
        let transform = &element["transform"];
        let at = |key: &str| transform[key].as_f64().unwrap_or(0.0);
        let unit = if transform["unit"] == "PT" { 1.0 } else { EMU_PER_POINT };
        let sum = |list: &str, key: &str| {
            items(&element["table"][list]).iter().map(|line| points(&line[key])).sum()
        };
        let (width, height) = match element.get("table") {
            Some(_) => (sum("tableColumns", "columnWidth"), sum("tableRows", "rowHeight")),
            None => (
                points(&element["size"]["width"]) * at("scaleX"),
                points(&element["size"]["height"]) * at("scaleY"),
            ),
        };
        let area = Self { left: at("translateX") / unit, top: at("translateY") / unit, width, height };
        (width > 0.0 && height > 0.0 && at("shearX") == 0.0).then_some(area)
    }

    /// For a title where the layout has none.
    pub fn heading(deck: &Value) -> Self {
        let [width, height] = ["width", "height"].map(|side| points(&deck["pageSize"][side]));
        Self { left: width * 0.035, top: height * 0.085, width: width * 0.93, height: height * 0.11 }
    }

    /// The room under the title of `slide`.
    pub fn body(deck: &Value, slide: &Value) -> Self {
        let title = page::elements(slide).iter().find(|element| page::is_title(element)).and_then(Self::of);
        let (title, height) = (title.unwrap_or(Self::heading(deck)), points(&deck["pageSize"]["height"]));
        let top = (title.top + title.height + GAP).min(height * 0.7);
        Self { top, height: height * 0.9 - top, ..Self::heading(deck) }
    }

    /// A text and an image stand side by side, as do two of either. Anything else is stacked.
    pub fn share(self, blocks: &[Block]) -> Vec<Self> {
        if blocks.len() == 2 && !blocks.iter().any(|block| matches!(block, Block::Table(_))) {
            let width = (self.width - GAP) / 2.0;
            return vec![Self { width, ..self }, Self { left: self.left + width + GAP, width, ..self }];
        }
        let needs: Vec<_> = blocks.iter().map(|block| self.needed(block)).collect();
        let (scale, mut top) = (self.height / needs.iter().sum::<f64>(), self.top);
        let next = |(block, need): (&Block, f64)| {
            let height = need * if matches!(block, Block::Table(_)) { scale.min(1.0) } else { scale };
            top += height;
            Self { top: top - height, height, ..self }
        };
        blocks.iter().zip(needs).map(next).collect()
    }

    /// A guess at the height of `block` at the default theme's sizes.
    fn needed(self, block: &Block) -> f64 {
        let lines = |text: String, letters: f64| -> f64 {
            text.split(LINE_BREAK).map(|line| (line.chars().count() as f64 / letters).ceil().max(1.0)).sum()
        };
        match block {
            Block::Image { .. } => 150.0,
            Block::Text(all) => {
                15.0 + all.iter().map(|next| lines(next.text(), self.width / 8.5) * 25.0).sum::<f64>()
            }
            Block::Table(rows) => {
                let letters = self.width / 7.0 / rows.first().map_or(1, Vec::len) as f64;
                let tallest = rows.iter().map(|row| {
                    row.iter().flatten().map(|cell| lines(cell.text(), letters)).fold(1.0, f64::max)
                });
                tallest.map(|lines| 14.0 + lines * 17.0).sum()
            }
        }
    }

    pub fn is_too_small_for(self, block: &Block) -> bool {
        !matches!(block, Block::Image { .. }) && self.needed(block) > self.height * 1.2 + GAP
    }

    /// `PageElementProperties` for a new element.
    pub fn on(self, slide: &Value) -> Value {
        json!({
            "pageObjectId": slide["objectId"],
            "size": {"width": length(self.width), "height": length(self.height)},
            "transform": {"scaleX": 1, "scaleY": 1, "translateX": self.left, "translateY": self.top, "unit": "PT"},
        })
    }

    /// The request that moves and stretches `element` to fill this area.
    pub fn fit(self, element: &Value) -> Option<Value> {
        let old = Self::of(element)?;
        let (x, y) = (self.width / old.width, self.height / old.height);
        let transform = json!({
            "scaleX": x, "scaleY": y, "translateX": self.left - x * old.left, "translateY": self.top - y * old.top, "unit": "PT",
        });
        Some(
            json!({"updatePageElementTransform": {"objectId": element["objectId"], "transform": transform, "applyMode": "RELATIVE"}}),
        )
    }
}

/// The name of the predefined layout that suits `content`, and how many bodies that has.
fn wanted(content: &Content, opens_deck: bool) -> (&'static str, usize) {
    let is_subtitle = |block: &Block| matches!(block, Block::Text(all) if matches!(&all[..], [only] if only.bullet.is_none() && only.text().chars().count() <= LONGEST_SUBTITLE));
    match &content.blocks[..] {
        [] if content.title.is_empty() => ("BLANK", 0),
        blocks
            if opens_deck
                && !content.title.is_empty()
                && blocks.len() < 2
                && blocks.iter().all(is_subtitle) =>
        {
            ("TITLE", 1)
        }
        [] => ("SECTION_HEADER", 0),
        [Block::Text(_), Block::Text(_)] => ("TITLE_AND_TWO_COLUMNS", 2),
        blocks if blocks.iter().any(|block| matches!(block, Block::Text(_))) => ("TITLE_AND_BODY", 1),
        _ => ("TITLE_ONLY", 0),
    }
}

/// The request that puts a slide for `content` at the index `at`, and the slide that it will make.
///
/// A theme can lack any predefined layout, so the deck's own are searched: by name, or else by their placeholders.
pub fn new_slide(deck: &Value, content: &Content, id: &str, at: usize, master: &Value) -> (Value, Value) {
    let (name, bodies) = wanted(content, at == 0);
    let misfit = |layout: &&Value| {
        let count = |is_kind: fn(&Value) -> bool| {
            page::elements(layout).iter().filter(|element| is_kind(element)).count()
        };
        let lacks_title = count(page::is_title) == 0 && name != "BLANK";
        let found = count(page::is_body);
        (
            lacks_title,
            found < bodies,
            layout["layoutProperties"]["name"] != name,
            found.abs_diff(bodies),
            page::elements(layout).len(),
        )
    };
    let layouts = items(&deck["layouts"])
        .iter()
        .filter(|layout| layout["layoutProperties"]["masterObjectId"] == *master);
    let mut request = json!({"objectId": id, "insertionIndex": at});
    let mut elements = Vec::new();
    if let Some(layout) = layouts.min_by_key(misfit) {
        let mut mappings = Vec::new();
        for parent in
            page::elements(layout).iter().filter(|element| page::is_title(element) || page::is_body(element))
        {
            let is_title = page::is_title(parent) && !elements.iter().any(page::is_title);
            let mut element = json!({"size": parent["size"], "transform": parent["transform"], "shape": {"placeholder": parent["shape"]["placeholder"]}});
            element["objectId"] =
                if is_title { title_id(id, content.level) } else { format!("{id}_p{}", elements.len()) }
                    .into();
            mappings.push(
                json!({"layoutPlaceholderObjectId": parent["objectId"], "objectId": element["objectId"]}),
            );
            elements.push(element);
        }
        request["slideLayoutReference"] = json!({"layoutId": layout["objectId"]});
        request["placeholderIdMappings"] = mappings.into();
    }
    (json!({"createSlide": request}), json!({"objectId": id, "pageElements": elements}))
}
