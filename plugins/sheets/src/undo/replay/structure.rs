//! Requests for sheets, whole lines, and the objects on them.

use std::ops::Range;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result, Value};

use super::request::{mask, misfit, tab_of, unanswered};
use crate::a1::{Area, Span};
use crate::api::number;
use crate::formula::{self, COLUMNS, Pointer, ROWS};
use crate::layout::area_of;
use crate::undo::book::{Book, COUNTS, DIMENSIONS, FROZEN, TAB_PARTS, Tab, check_size, reach};
use crate::undo::cell::Entry;
use crate::undo::moves::{Follow, Titles, follow_pointer, follow_ranges, rewrite_conditions};
use crate::undo::objects::{CHART, FILTER, Kind, MERGE, NAME, Object, RULE};
use crate::undo::parts;

/// Adds a sheet that Google's reply describes.
pub fn add(book: &mut Book, mut tab: Tab) -> Result<()> {
    if tab.properties.get("sheetId").is_none() {
        return Err(unanswered());
    }
    if book.tab(tab.id).is_some() {
        return Err(misfit());
    }
    (tab.is_new, tab.known) = (true, vec![Area::default()]);
    book.tabs.insert((number(&tab.properties["index"]) as usize).min(book.tabs.len()), tab);
    Ok(())
}

pub fn copy(book: &mut Book, home: &Book, source: u32, properties: &Value) -> Result<()> {
    let (original, mut tab) = (home.tab(source).ok_or_else(misfit)?, Tab::of(properties)?);
    (tab.rows, tab.lines) = (original.rows.clone(), original.lines.clone());
    let objects = home.objects.iter().filter(|object| object.tab == source && *object.kind != NAME);
    book.objects.extend(objects.map(|object| Object { tab: tab.id, origin: None, ..object.clone() }));
    add(book, tab)
}

/// Formulas that name the sheet keep their text.
pub fn delete(book: &mut Book, id: u32) -> Result<()> {
    book.tab(id).ok_or_else(misfit)?;
    book.tabs.retain(|tab| tab.id != id);
    let follow = |tab, _, span| (tab != id).then_some(span);
    book.objects
        .retain_mut(|object| object.tab != id && follow_ranges(object.kind.list, &mut object.json, &follow));
    Ok(())
}

pub fn update(book: &mut Book, request: &Value) -> Result<()> {
    let (given, mask, titles) = (&request["properties"], mask(request), Titles::of(book));
    let tab = tab_of(book, given)?;
    let (id, old_title, size) = (tab.id, tab.title().to_owned(), tab.size);
    parts::update(&mut tab.properties, given, &mask, &TAB_PARTS);
    let title = tab.title().to_owned();
    if title != old_title {
        rewrite_formulas(book, &|pointer, home| {
            if pointer.sheet.is_some() && titles.target(pointer, home) == Some(id) {
                pointer.sheet = Some(title.clone());
            }
            Some(())
        });
    }
    for axis in [ROWS, COLUMNS] {
        let path = format!("gridProperties.{}", COUNTS[axis]);
        let Some(count) =
            parts::at(given, &path).as_u64().filter(|_| mask.iter().any(|named| path.starts_with(named)))
        else {
            continue;
        };
        match u32::try_from(count).map_err(|_| misfit())? {
            count if count < size[axis] => remove_lines(book, id, axis, count..size[axis])?,
            count => grow(tab_of(book, given)?, axis, count)?,
        }
    }
    if mask.iter().any(|path| "index".starts_with(path)) {
        // The index counts the sheets as they stand before the move.
        let from = book.tabs.iter().position(|tab| tab.id == id).ok_or_else(misfit)?;
        let to = given.get("index").map_or(usize::MAX, |index| number(index) as usize).min(book.tabs.len());
        let mut tab = book.tabs.remove(from);
        tab.is_moved = true;
        book.tabs.insert(to - usize::from(to > from), tab);
    }
    Ok(())
}

/// The sheet, axis and indexes of a `DimensionRange`.
fn lines(book: &mut Book, range: &Value) -> Result<(u32, usize, Range<u32>)> {
    let axis = DIMENSIONS.iter().position(|name| range["dimension"] == *name).ok_or_else(misfit)?;
    let tab = tab_of(book, range)?;
    let (start, end) = (number(&range["startIndex"]), range.get("endIndex").map_or(tab.size[axis], number));
    if start > end.min(tab.size[axis]) { Err(misfit()) } else { Ok((tab.id, axis, start..end)) }
}

pub fn resize(book: &mut Book, kind: &str, request: &Value) -> Result<()> {
    let (id, axis, gap) = lines(book, request.get("range").unwrap_or(request))?;
    match kind {
        "insertDimension" => insert_lines(book, id, axis, gap),
        "deleteDimension" => remove_lines(book, id, axis, gap),
        _ => grow(tab_of(book, request)?, axis, gap.end.saturating_add(number(&request["length"]))),
    }
}

/// Adds lines at the end, which moves nothing.
pub fn grow(tab: &mut Tab, axis: usize, count: u32) -> Result<()> {
    tab.size[axis] = tab.size[axis].max(count);
    check_size(tab.size)?;
    tab.origins[axis].resize(tab.size[axis] as usize, None);
    Ok(())
}

/// Replaces `gap` with `count` blank lines.
fn splice(tab: &mut Tab, axis: usize, gap: &Range<u32>, count: u32) -> Result<()> {
    fn splice<T: Clone + Default>(items: &mut Vec<T>, gap: &Range<u32>, count: u32) {
        if gap.start as usize <= items.len() {
            items.splice(
                gap.start as usize..items.len().min(gap.end as usize),
                vec![T::default(); count as usize],
            );
        }
    }
    tab.size[axis] = (tab.size[axis] - gap.len() as u32).saturating_add(count);
    check_size(tab.size)?;
    if axis == ROWS {
        splice(&mut tab.rows, gap, count);
    } else {
        tab.rows.iter_mut().for_each(|cells| splice(cells, gap, count));
    }
    splice(&mut tab.lines[axis], gap, count);
    splice(&mut tab.origins[axis], gap, count);
    Ok(())
}

pub fn insert_lines(book: &mut Book, id: u32, axis: usize, gap: Range<u32>) -> Result<()> {
    let (tab, count) = (book.tab_mut(id).ok_or_else(misfit)?, gap.len() as u32);
    grow(tab, axis, gap.start)?;
    splice(tab, axis, &(gap.start..gap.start), count)?;
    shift(book, id, axis, |edge, is_end| {
        if edge >= gap.start + u32::from(is_end) { edge.saturating_add(count) } else { edge }
    });
    Ok(())
}

fn remove_lines(book: &mut Book, id: u32, axis: usize, gap: Range<u32>) -> Result<()> {
    let tab = book.tab_mut(id).ok_or_else(misfit)?;
    let gap = gap.start..gap.end.min(tab.size[axis]);
    splice(tab, axis, &gap, 0)?;
    shift(book, id, axis, |edge, _| edge - (edge.clamp(gap.start, gap.end) - gap.start));
    Ok(())
}

/// Moves the edges of whatever refers to the sheet. `moved` is told whether the edge is an end.
fn shift(book: &mut Book, id: u32, axis: usize, moved: impl Fn(u32, bool) -> u32) {
    let follow: Follow = &|tab, along, span| {
        if (tab, along) != (id, axis) {
            return Some(span);
        }
        let span = Span { start: moved(span.start, false), end: span.end.map(|end| moved(end, true)) };
        (span.count() != Some(0)).then_some(span)
    };
    let titles = Titles::of(book);
    rewrite_formulas(book, &|pointer, home| match titles.target(pointer, home) {
        Some(tab) if tab == id => follow_pointer(pointer, tab, follow),
        _ => Some(()),
    });
    book.objects.retain_mut(|object| {
        follow_ranges(object.kind.list, &mut object.json, follow)
            && !(*object.kind == MERGE && area_of(&object.json).is_cell())
    });
    if let Some(tab) = book.tab_mut(id) {
        let frozen = number(&FROZEN[axis].of(&tab.properties));
        if frozen > 0 {
            parts::set(&mut tab.properties, FROZEN[axis].0, &moved(frozen, true).into());
        }
    }
}

/// `change` is given each reference and the id of the sheet that its formula is on.
fn rewrite_formulas(book: &mut Book, change: &dyn Fn(&mut Pointer, u32) -> Option<()>) {
    for tab in &mut book.tabs {
        for cell in tab.rows.iter_mut().flatten() {
            if let Entry::Formula(text) = &mut cell.entry {
                *text = formula::rewrite(text, |pointer| change(pointer, tab.id)).into();
            }
        }
    }
    for Object { tab, json, .. } in &mut book.objects {
        rewrite_conditions(json, &mut |text| formula::rewrite(text, |pointer| change(pointer, *tab)));
    }
}

/// Sets the size and visibility of lines. A size that Google chose comes from `echo`.
pub fn update_lines(book: &mut Book, request: &Value, echo: &Book) -> Result<()> {
    let range = request.get("dimensions").unwrap_or(&request["range"]);
    let ((id, axis, span), mask, given) = (lines(book, range)?, mask(request), &request["properties"]);
    let (tab, is_named) = (tab_of(book, range)?, |key: &str| mask.iter().any(|path| key.starts_with(path)));
    for index in span.start..span.end.min(tab.size[axis]) {
        let line = reach(&mut tab.lines[axis], index);
        if request.get("dimensions").is_some() {
            let fitted = echo.tab(id).and_then(|tab| tab.line(axis, index).pixel_size);
            line.pixel_size =
                Some(fitted.ok_or_else(|| Error::failed("the sizes that Google chose are not known"))?);
        }
        if is_named("pixelSize") {
            line.pixel_size = Some(given.get("pixelSize").map_or([21, 100][axis], number));
        }
        if is_named("hiddenByUser") {
            line.hidden_by_user = given["hiddenByUser"] == true;
        }
    }
    Ok(())
}

/// Gives a `GridRange` the ends that Google stores for it.
fn close(book: &mut Book, range: &mut Value) -> Result<()> {
    let [rows, columns] = tab_of(book, range)?.clip(area_of(range));
    parts::set(range, "endRowIndex", &rows.end.into());
    parts::set(range, "endColumnIndex", &columns.end.into());
    parts::set(range, "startRowIndex", &rows.start.into());
    parts::set(range, "startColumnIndex", &columns.start.into());
    Ok(())
}

/// An object with an id is taken from Google's reply, since the request may name one that was there before.
pub fn attach(book: &mut Book, kind: &'static Kind, request: &Value, reply: &Value) -> Result<()> {
    let member = kind.add.map_or("", |[_, member]| member);
    let mut json = if kind.id.is_empty() { request[member].clone() } else { reply[member].clone() };
    if !json.is_object() || (!kind.id.is_empty() && json[kind.id].is_null()) {
        return Err(unanswered());
    }
    if *kind == FILTER {
        close(book, &mut json["range"])?;
    }
    for range in json.get_mut("ranges").and_then(Value::as_array_mut).into_iter().flatten() {
        close(book, range)?;
    }
    let place =
        if *kind == CHART { &json["position"]["overlayPosition"]["anchorCell"] } else { &json["range"] };
    let tab = number(&items(&json["ranges"]).first().unwrap_or(place)["sheetId"]);
    book.objects.retain(|object| !(*kind == FILTER && object.kind == kind && object.tab == tab));
    let later =
        book.places(kind, tab).get(number(&request["index"]) as usize).copied().filter(|_| *kind == RULE);
    book.objects.insert(later.unwrap_or(book.objects.len()), Object { kind, tab, json, origin: None });
    Ok(())
}

pub fn detach(book: &mut Book, kind: &'static Kind, request: &Value) -> Result<()> {
    let place = if kind.id.is_empty() {
        book.places(kind, number(&request["sheetId"])).get(number(&request["index"]) as usize).copied()
    } else {
        book.objects.iter().position(|object| object.kind == kind && *object.id() == request[kind.delete[1]])
    };
    match place {
        Some(place) => drop(book.objects.remove(place)),
        None if *kind == FILTER => {}
        None => return Err(Error::failed(format!("what it deleted is no {} that was read", kind.noun))),
    }
    Ok(())
}

pub fn update_name(book: &mut Book, request: &Value) -> Result<()> {
    let mut given = request["namedRange"].clone();
    let is_named = |object: &&mut Object| *object.kind == NAME && *object.id() == given[NAME.id];
    let object = book.objects.iter_mut().find(is_named).ok_or_else(misfit)?;
    parts::set(&mut given, NAME.id, &object.id().clone());
    parts::update(&mut object.json, &given, &mask(request), &[]);
    object.tab = number(&object.json["range"]["sheetId"]);
    Ok(())
}
