//! The requests that make a slide say what is wanted, while what it says already stays as it is.

use std::collections::BTreeMap;
use std::mem::discriminant;

use gatehouse_sdk::{Error, Result, Value, context, json};

use crate::content::{self, Block, CODE_FONT, Content, Kind, OBJECT};
use crate::layout::Area;
use crate::markdown::render;
use crate::page;
use crate::text::{self, Holder, Paragraph};

const LONGEST_URL: usize = 2048;

type Row = Vec<Vec<Paragraph>>;

pub struct Batch<'a> {
    deck: &'a Value,
    pub requests: Vec<Value>,
    pub warnings: Vec<String>,
    seed: u64,
    made: usize,
}

/// Refuses an image that Google cannot fetch and that is not among the `existing` blocks.
pub fn check_images(content: &Content, existing: &[Block]) -> Result<()> {
    for block in &content.blocks {
        let Block::Image { url, .. } = block else { continue };
        let is_web = (url.starts_with("https://") || url.starts_with("http://")) && url.len() <= LONGEST_URL;
        if !is_web && !existing.iter().any(|old| is_reusable(old, block)) {
            let hint = match url.starts_with(OBJECT) {
                true => {
                    "An object: address holds only on the slide that it was read from. Leave the image out."
                }
                false => "Google fetches each image from a public http or https address of at most 2 KB.",
            };
            return Err(Error::usage("an image has no address that Google can fetch")
                .quoting(url.chars().take(200).collect::<String>())
                .with_hint(hint));
        }
    }
    Ok(())
}

/// Whether the element that holds `old` can be made to hold `new`.
fn is_reusable(old: &Block, new: &Block) -> bool {
    match (old, new) {
        (Block::Text(_), Block::Text(_)) => true,
        (Block::Table(old), Block::Table(new)) => old.iter().map(Vec::len).eq(new.iter().map(Vec::len)),
        (Block::Image { url: old, .. }, Block::Image { url: new, .. }) => old == new,
        _ => false,
    }
}

/// For each new block, the old one that it succeeds: one that is the same, or else can be reused, or else is of its kind.
fn pair(old: &[(&Value, Block)], new: &[Block]) -> Vec<Option<usize>> {
    let (was, is): (Vec<_>, Vec<_>) =
        (old.iter().map(|old| render::block(&old.1)).collect(), new.iter().map(render::block).collect());
    let (mut pairs, mut taken) = (vec![None; new.len()], vec![false; old.len()]);
    for round in 0..3 {
        for (at, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
            *pair = (0..old.len()).filter(|other| !taken[*other]).find(|&other| match round {
                0 => was[other] == is[at],
                1 => is_reusable(&old[other].1, &new[at]),
                _ => discriminant(&old[other].1) == discriminant(&new[at]),
            });
            if let Some(other) = *pair {
                taken[other] = true;
            }
        }
    }
    pairs
}

/// `new`, in which an unchanged paragraph keeps all of its styles and any other takes the look of the one in its place.
fn restyled(new: &[Paragraph], old: &[Paragraph]) -> Vec<Paragraph> {
    let old: Vec<_> = old.iter().filter(|paragraph| !paragraph.is_blank()).collect();
    let key = |paragraph: &Paragraph| (paragraph.bullet, render::paragraph(paragraph));
    let known: BTreeMap<_, _> = old.iter().map(|paragraph| (key(paragraph), *paragraph)).collect();
    let restyle = |(at, paragraph): (usize, &Paragraph)| {
        let mut paragraph = paragraph.clone();
        let Some(model) = old.get(at).or(old.last()) else { return paragraph };
        if let Some(same) = known.get(&key(&paragraph)) {
            return (*same).clone();
        }
        if Kind::of(model) == Kind::Plain && Kind::of(&paragraph) == Kind::Plain {
            let plain = model
                .runs
                .iter()
                .filter(|run| run.style["link"].is_null() && run.style["fontFamily"] != CODE_FONT);
            let look = plain.max_by_key(|run| run.text.len()).map_or(&Value::Null, |run| &run.style);
            for run in &mut paragraph.runs {
                let keys = if run.style["link"].is_null() { 3 } else { 2 };
                inherit(&mut run.style, look, &["fontFamily", "fontSize", "foregroundColor"][..keys]);
            }
            inherit(&mut paragraph.style, &model.style, &["alignment", "direction", "lineSpacing"]);
        }
        paragraph
    };
    new.iter().enumerate().map(restyle).collect()
}

/// For each new row or column, the old one with the same first cell, or else the one in its place.
fn models(old: Vec<String>, new: Vec<String>) -> Vec<usize> {
    let model = |(at, name): (usize, &String)| {
        let own = at.min(old.len().saturating_sub(1));
        if old.get(own) == Some(name) {
            own
        } else {
            old.iter().position(|other| other == name).unwrap_or(own)
        }
    };
    new.iter().enumerate().map(model).collect()
}

fn inherit(style: &mut Value, model: &Value, keys: &[&str]) {
    for key in keys {
        if style.get(key).is_none() && !model[key].is_null() {
            style[key] = model[key].clone();
        }
    }
}

impl<'a> Batch<'a> {
    pub fn new(deck: &'a Value) -> Self {
        Self { deck, requests: Vec::new(), warnings: Vec::new(), seed: context::random_seed(), made: 0 }
    }

    pub fn new_id(&mut self) -> String {
        self.made += 1;
        format!("s{:012x}_{}", self.seed >> 16, self.made)
    }

    /// Everything but the notes, which a slide takes only once it exists.
    pub fn fill(&mut self, slide: &Value, content: &Content, number: usize) {
        let (title, old) = content::parts(slide);
        self.title(slide, title, content);
        let (pairs, top_level) = (pair(&old, &content.blocks), page::elements(slide));
        let is_grouped = |element: &Value| top_level.iter().all(|other| page::id(other) != page::id(element));
        let mut spare =
            top_level.iter().filter(|element| page::is_body(element) && Block::of(element).is_none());
        let holders: Vec<_> = (pairs.iter().zip(&content.blocks))
            .map(|(pair, block)| {
                pair.map(|at| old[at].0)
                    .or_else(|| if matches!(block, Block::Text(_)) { spare.next() } else { None })
            })
            .collect();
        let is_rearranged = holders.iter().any(Option::is_none);
        let slots = Area::body(self.deck, slide).share(&content.blocks);

        let (mut kept, mut order, mut is_crowded) = (vec![false; old.len()], Vec::new(), false);
        for (at, block) in content.blocks.iter().enumerate() {
            let was = pairs[at].map(|other| &old[other].1);
            let mut area =
                holders[at].filter(|element| !is_grouped(element)).and_then(Area::of).unwrap_or(slots[at]);
            match holders[at].filter(|_| was.is_none_or(|was| is_reusable(was, block))) {
                Some(element) => {
                    if is_rearranged && page::is_body(element) {
                        area = slots[at];
                        self.requests.extend(area.fit(element));
                    } else {
                        is_crowded |= is_rearranged;
                    }
                    if was.is_none_or(|was| render::block(was) != render::block(block)) {
                        self.rewrite(element, block);
                        is_crowded |= page::role(element) != "SUBTITLE" && area.is_too_small_for(block);
                    }
                    if let Some(other) = pairs[at] {
                        kept[other] = true;
                    }
                    order.extend((!is_grouped(element)).then(|| page::id(element).to_owned()));
                }
                None => {
                    is_crowded |= area.is_too_small_for(block);
                    order.push(match (holders[at], was, block) {
                        (Some(element), Some(Block::Table(was)), Block::Table(rows)) => {
                            self.resize_table(area.on(slide), element, was, rows)
                        }
                        _ => self.make(area.on(slide), block),
                    });
                }
            }
        }
        for ((element, _), _) in old.iter().zip(kept).filter(|(_, kept)| !kept) {
            // A placeholder, or a drawn shape such as an arrow, is part of the design.
            let is_box = element["shape"]["shapeType"] == "TEXT_BOX"
                && page::role(element).is_empty()
                && !is_grouped(element);
            if element["shape"].is_object() && !is_box {
                self.rewrite(element, &Block::Text(Vec::new()));
            } else {
                self.requests.push(page::delete(page::id(element)));
            }
        }
        let place =
            |id: &String| top_level.iter().position(|element| page::id(element) == id).unwrap_or(usize::MAX);
        if !order.iter().map(place).is_sorted() {
            self.requests.extend(page::stack(order.iter().map(String::as_str)));
        }
        if is_crowded {
            self.warnings.push(format!("Slide {number} may be too full. Look at it with slides_view; a line of --- starts another slide."));
        }
    }

    fn title(&mut self, slide: &Value, holder: Option<&Value>, content: &Content) {
        match holder {
            Some(element)
                if render::one_line(&text::read(&element["shape"]["text"]))
                    != render::one_line(&content.title) =>
            {
                self.rewrite(element, &Block::Text(content.title.clone()));
            }
            None if !content.title.is_empty() => {
                let mut lines = content.title.clone();
                lines.iter_mut().for_each(|line| Kind::Heading(content.level).apply(line));
                self.make(Area::heading(self.deck).on(slide), &Block::Text(lines));
            }
            _ => {}
        }
    }

    pub fn notes(&mut self, slide: &Value, notes: &str) {
        if Content::of(slide).notes() != notes {
            let ((id, old), mut lines) = (page::notes(slide), Vec::new());
            for line in notes.lines() {
                lines.push_mut(Paragraph::default()).push(line, &Value::Null);
            }
            Holder::new(id, old).write(&restyled(&lines, &text::read(old)), &mut self.requests);
        }
    }

    fn rewrite(&mut self, element: &Value, block: &Block) {
        let id = page::id(element);
        match block {
            Block::Text(new) => {
                let old = &element["shape"]["text"];
                let holder = Holder { is_body: page::is_body(element), ..Holder::new(id, old) };
                holder.write(&restyled(new, &text::read(old)), &mut self.requests);
            }
            Block::Table(rows) => {
                let Some(Block::Table(was)) = Block::of(element) else { return };
                for ((row, column), cell) in page::cells(element) {
                    let (old, new, side) =
                        (&was[row][column], &rows[row][column], render::alignment(rows, column));
                    let is_realigned = side != render::alignment(&was, column);
                    if is_realigned || render::one_line(old) != render::one_line(new) {
                        let mut paragraphs = restyled(new, old);
                        for paragraph in paragraphs.iter_mut().filter(|_| is_realigned) {
                            paragraph.style["alignment"] = side.unwrap_or("START").into();
                        }
                        let holder = Holder { cell: Some((row, column)), ..Holder::new(id, &cell["text"]) };
                        holder.write(&paragraphs, &mut self.requests);
                    }
                }
            }
            Block::Image { alt, .. } => self.describe(id, alt),
        }
    }

    /// Makes `element` again with `rows`. Each cell looks like the old one of the same row and column.
    fn resize_table(&mut self, place: Value, element: &Value, was: &[Row], rows: &[Row]) -> String {
        let tops = |rows: &[Row]| rows.iter().take(1).flatten().map(|cell| render::one_line(cell)).collect();
        let starts = |rows: &[Row]| {
            rows.iter().filter_map(|row| row.first()).map(|cell| render::one_line(cell)).collect()
        };
        let (old_rows, old_columns) = (models(starts(was), starts(rows)), models(tops(was), tops(rows)));
        let model = |row: usize, column: usize| (old_rows[row], old_columns[column]);
        let mut rows = rows.to_vec();
        for (row, cells) in rows.iter_mut().enumerate() {
            for (column, cell) in cells.iter_mut().enumerate() {
                *cell = restyled(cell, &was[old_rows[row]][old_columns[column]]);
            }
        }
        let (id, old_cells) =
            (self.make(place, &Block::Table(rows)), BTreeMap::from_iter(page::cells(element)));
        for row in 0..old_rows.len() {
            let dress = |column| page::dress_cell(&id, (row, column), old_cells.get(&model(row, column))?);
            self.requests.extend((0..old_columns.len()).filter_map(dress));
        }
        if was[0].len() == old_columns.len() {
            self.requests.extend(page::copy_widths(&id, element));
        }
        id
    }

    fn describe(&mut self, id: &str, alt: &str) {
        self.requests.push(json!({"updatePageElementAltText": {"objectId": id, "description": alt}}));
    }

    fn make(&mut self, place: Value, block: &Block) -> String {
        let id = self.new_id();
        match block {
            Block::Text(paragraphs) => {
                self.requests.push(json!({"createShape": {"objectId": id, "shapeType": "TEXT_BOX", "elementProperties": place}}));
                Holder::new(&id, &Value::Null).write(paragraphs, &mut self.requests);
            }
            Block::Table(rows) => {
                let columns = rows.first().map_or(0, Vec::len);
                self.requests.push(json!({"createTable": {"objectId": id, "rows": rows.len(), "columns": columns, "elementProperties": place}}));
                self.requests.push(json!({"updateTableCellProperties": {
                    "objectId": id,
                    "tableRange": {"location": {}, "rowSpan": 1, "columnSpan": columns},
                    "tableCellProperties": {"tableCellBackgroundFill": {"solidFill": {"color": {"themeColor": "LIGHT2"}}}},
                    "fields": "tableCellBackgroundFill.solidFill.color",
                }}));
                for (row, cells) in rows.iter().enumerate() {
                    for (column, cell) in cells.iter().enumerate() {
                        Holder { cell: Some((row, column)), ..Holder::new(&id, &Value::Null) }
                            .write(cell, &mut self.requests);
                    }
                }
            }
            Block::Image { url, alt } => {
                self.requests
                    .push(json!({"createImage": {"objectId": id, "url": url, "elementProperties": place}}));
                if !alt.is_empty() {
                    self.describe(&id, alt);
                }
            }
        }
        id
    }
}
