//! Finding things in a `Page`.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Value, json};

pub const EMU_PER_POINT: f64 = 12700.0;

pub fn id(object: &Value) -> &str {
    text(&object["objectId"])
}

/// From back to front, which is also the order in which a screen reader takes them.
pub fn elements(page: &Value) -> &[Value] {
    items(&page["pageElements"])
}

/// The same with the members of each group in its place.
pub fn leaves(elements: &[Value]) -> Vec<&Value> {
    let open = |element| match Value::get(element, "elementGroup") {
        Some(group) => leaves(items(&group["children"])),
        None => vec![element],
    };
    elements.iter().flat_map(open).collect()
}

/// The type of placeholder that a shape is, or "".
pub fn role(element: &Value) -> &str {
    text(&element["shape"]["placeholder"]["type"])
}

pub fn is_title(element: &Value) -> bool {
    matches!(role(element), "TITLE" | "CENTERED_TITLE")
}

pub fn is_body(element: &Value) -> bool {
    matches!(role(element), "BODY" | "SUBTITLE")
}

/// A whole number, which Google leaves out if it is zero.
pub fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

/// Each cell of a table with its row and column. Those that a merged cell covers are missing.
pub fn cells(element: &Value) -> impl Iterator<Item = ((usize, usize), &Value)> {
    let all = items(&element["table"]["tableRows"]).iter().flat_map(|row| items(&row["tableCells"]));
    all.map(|cell| ((index(&cell["location"]["rowIndex"]), index(&cell["location"]["columnIndex"])), cell))
}

pub fn has_merged_cells(element: &Value) -> bool {
    cells(element).any(|(_, cell)| index(&cell["rowSpan"]) > 1 || index(&cell["columnSpan"]) > 1)
}

/// Completes `request` so that it sets those of `keys` that the old `properties` had of their own.
pub fn update(schema: &str, mut request: Value, properties: &Value, keys: &[&str]) -> Option<Value> {
    let is_own = |key: &&str| !properties[key].is_null() && properties[key]["propertyState"] != "INHERIT";
    let keys: Vec<_> = keys.iter().copied().filter(is_own).collect();
    request[schema[..1].to_lowercase() + &schema[1..]] =
        keys.iter().map(|key| (*key, properties[key].clone())).collect();
    request["fields"] = keys.join(",").into();
    (!keys.is_empty()).then(|| json!({format!("update{schema}"): request}))
}

/// The request that gives a cell of the table `id` the look of `model`.
pub fn dress_cell(id: &str, (row, column): (usize, usize), model: &Value) -> Option<Value> {
    let range = json!({"location": {"rowIndex": row, "columnIndex": column}, "rowSpan": 1, "columnSpan": 1});
    let look = ["tableCellBackgroundFill", "contentAlignment"];
    update(
        "TableCellProperties",
        json!({"objectId": id, "tableRange": range}),
        &model["tableCellProperties"],
        &look,
    )
}

/// The requests that give the table `id` the column widths of `model`.
pub fn copy_widths(id: &str, model: &Value) -> impl Iterator<Item = Value> {
    items(&model["table"]["tableColumns"]).iter().enumerate().filter_map(move |(at, column)| {
        update(
            "TableColumnProperties",
            json!({"objectId": id, "columnIndices": [at]}),
            column,
            &["columnWidth"],
        )
    })
}

/// The id that takes a slide's speaker notes, and their text. The shape need not exist yet.
pub fn notes(slide: &Value) -> (&str, &Value) {
    let page = &slide["slideProperties"]["notesPage"];
    let wanted = text(&page["notesProperties"]["speakerNotesObjectId"]);
    let shape = elements(page).iter().find(|element| id(element) == wanted);
    (wanted, shape.map_or(&Value::Null, |element| &element["shape"]["text"]))
}

pub fn points(length: &Value) -> f64 {
    length["magnitude"].as_f64().unwrap_or(0.0) / if length["unit"] == "PT" { 1.0 } else { EMU_PER_POINT }
}

pub fn length(points: f64) -> Value {
    json!({"magnitude": points, "unit": "PT"})
}

/// Requests that put these elements in this order, in front of the rest.
pub fn stack<'a>(ids: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = Value> {
    let raise = |id| json!({"updatePageElementsZOrder": {"pageElementObjectIds": [id], "operation": "BRING_TO_FRONT"}});
    ids.into_iter().map(raise)
}

pub fn delete(id: &str) -> Value {
    json!({"deleteObject": {"objectId": id}})
}
