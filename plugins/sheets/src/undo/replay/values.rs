//! The methods of `spreadsheets.values`.

use std::collections::HashMap;

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Result, Value, json};
use gatehouse_undo::Record;

use super::cells::within;
use super::request::{misfit, unanswered};
use super::structure::{grow, insert_lines};
use crate::a1::{Area, Reference};
use crate::formula::{COLUMNS, ROWS};
use crate::layout::area_of;
use crate::numbers::{self, Kind};
use crate::undo::book::Book;
use crate::undo::cell::{Cell, Entry, NUMBER_FORMAT};
use crate::undo::objects::NAME;
use crate::undo::parts;

/// The strings that Sheets read as if they were typed, by sheet and cell.
type Typed<'a> = HashMap<(u32, [u32; 2]), &'a str>;

pub fn replay(book: &mut Book, method: &str, record: &Record) -> Result<()> {
    let (body, answer) = (&record.body, record.answer());
    let option = |name: &str| record.param(name).or(body[name].as_str()).unwrap_or_default();
    // Each `ValueRange` with the text of its range and Google's answer for it.
    let writes: Vec<(&Value, &str, &Value)> = match method {
        "values.batchClear" => return clear(book, answer.get("clearedRanges").unwrap_or(&body["ranges"])),
        "values.update" => vec![(body, option("range"), answer)],
        "values.append" => {
            vec![(
                body,
                answer["updates"]["updatedRange"].as_str().ok_or_else(unanswered)?,
                &answer["updates"],
            )]
        }
        _ => {
            let data = items(&body["data"]).iter().enumerate();
            data.map(|(number, data)| (data, text(&data["range"]), &answer["responses"][number])).collect()
        }
    };
    let (mut typed, is_typed) = (Typed::new(), option("valueInputOption") == "USER_ENTERED");
    for (data, range, response) in &writes {
        let (id, Area { rows, columns }) = locate(book, range)?;
        let start = [rows.start, columns.start];
        let height = placed(data, [0, 0]).map(|([down, _], _)| down + 1).max().unwrap_or(0);
        if let Some(updated) = response["updatedRange"].as_str() {
            let (tab, area) = locate(book, updated)?;
            if tab != id || area.rows.start < rows.start || area.rows.start - rows.start > height {
                return Err(misfit());
            }
        }
        if method == "values.append" && option("insertDataOption") == "INSERT_ROWS" {
            insert_lines(book, id, ROWS, rows.start..rows.start.saturating_add(height))?;
        }
        let tab = book.tab_mut(id).ok_or_else(misfit)?;
        for (at, value) in placed(data, start).filter(|(_, value)| !value.is_null()) {
            for axis in [ROWS, COLUMNS] {
                grow(tab, axis, at[axis].saturating_add(1))?;
            }
            let cell = tab.cell_mut(at);
            cell.enter(Entry::plain(value));
            typed.remove(&(id, at));
            if let Some(text) = value.as_str().filter(|text| is_typed && !text.is_empty()) {
                cell.entry = guess(text);
                typed.insert((id, at), text);
            }
        }
    }
    let echoed = writes.iter().map(|(.., response)| &response["updatedData"]);
    let echoed = echoed.filter(|_| option("responseValueRenderOption") == "FORMULA");
    for echo in echoed.chain(record.after.values().flat_map(|answer| items(&answer["valueRanges"]))) {
        let Ok((id, area)) = locate(book, text(&echo["range"])) else { continue };
        let tab = book.tab_mut(id).ok_or_else(misfit)?;
        for (at, stored) in placed(echo, [area.rows.start, area.columns.start]) {
            if let Some(text) = typed.get(&(id, at)) {
                settle(tab.cell_mut(at), text, stored);
            }
        }
    }
    Ok(())
}

/// The sheet and the area of a range as Google reads it.
fn locate(book: &Book, range: &str) -> Result<(u32, Area)> {
    let found = match Reference::parse(range) {
        Reference::Cells { sheet: Some(title), area } => book.titled(&title).map(|tab| (tab.id, area)),
        Reference::Cells { sheet: None, area } => {
            book.tabs.iter().find(|tab| tab.properties["hidden"] != true).map(|tab| (tab.id, area))
        }
        Reference::Name(name) => {
            let is_named = |text: &Value| text.as_str().is_some_and(|text| text.eq_ignore_ascii_case(&name));
            let named =
                book.objects.iter().find(|object| *object.kind == NAME && is_named(&object.json["name"]));
            let named = named.map(|named| (named.tab, area_of(&named.json["range"])));
            named.or_else(|| book.titled(&name).map(|tab| (tab.id, Area::default())))
        }
    };
    found.ok_or_else(misfit)
}

/// Each value of a `ValueRange` with its cell.
fn placed(data: &Value, [top, left]: [u32; 2]) -> impl Iterator<Item = ([u32; 2], &Value)> {
    let by_columns = data["majorDimension"] == "COLUMNS";
    (0..).zip(items(&data["values"])).flat_map(move |(major, line)| {
        (0..).zip(items(line)).map(move |(minor, value)| {
            let (down, across) = if by_columns { (minor, major) } else { (major, minor) };
            ([top.saturating_add(down), left.saturating_add(across)], value)
        })
    })
}

fn clear(book: &mut Book, ranges: &Value) -> Result<()> {
    for range in items(ranges) {
        let (id, area) = locate(book, range.as_str().unwrap_or_default())?;
        let tab = book.tab_mut(id).ok_or_else(misfit)?;
        let [rows, columns] = tab.clip(area);
        if [[rows.start, columns.start], [rows.end, columns.end].map(|end| end.saturating_sub(1))]
            .iter()
            .any(|at| !tab.was_read(*at))
        {
            return Err(misfit());
        }
        for at in within(&[rows.start..rows.end.min(tab.rows.len() as u32), columns]) {
            if !tab.cell(at).is_blank() {
                tab.cell_mut(at).enter(Entry::Empty);
            }
        }
    }
    Ok(())
}

/// What typing `text` stores, as far as that is clear without Google's answer.
fn guess(text: &str) -> Entry {
    match (text.strip_prefix('\''), text.parse::<f64>()) {
        (Some(literal), _) => Entry::plain(&literal.into()),
        (_, Ok(number)) if number.is_finite() => Entry::Number(number),
        _ if text.starts_with(['=', '+']) => Entry::Formula(text.into()),
        _ => Entry::Text(text.into()),
    }
}

/// Takes what Google `stored` for the typed `text`, and the number format that may have come with it.
fn settle(cell: &mut Cell, text: &str, stored: &Value) {
    let format = NUMBER_FORMAT.of(cell.rest());
    cell.entry = match (stored.as_str(), &cell.entry) {
        (Some(stored), Entry::Formula(_)) if format["type"] != "TEXT" => Entry::Formula(stored.into()),
        _ => Entry::plain(stored),
    };
    if let Some(kind) =
        implied_format(text.trim()).filter(|kind| stored.is_number() && format["type"] != *kind)
    {
        cell.edit(|rest| parts::set(rest, NUMBER_FORMAT.0, &json!({"type": kind})));
        cell.has_implied_format = true;
    }
}

fn implied_format(text: &str) -> Option<&'static str> {
    let unsigned = text.trim_matches(['+', '-', '(', ')']);
    Some(match unsigned.parse::<f64>() {
        Ok(_) if unsigned.contains(['e', 'E']) => "SCIENTIFIC",
        Ok(_) => return None,
        _ if text.contains('%') => "PERCENT",
        _ if text.contains(':') && text.contains(['/', '-', '.']) => "DATE_TIME",
        _ if text.contains(':') => "TIME",
        _ => match numbers::kind(unsigned) {
            Kind::Text => "DATE",
            Kind::Formatted => "CURRENCY",
            _ => "NUMBER",
        },
    })
}
