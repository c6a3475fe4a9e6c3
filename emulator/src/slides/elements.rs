//! Requests that make and change what is on a slide.

use serde_json::{Value, json};

use crate::docs::images::{fetch, unfetchable};
use crate::document::request::number;
use crate::drive::Drive;
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::mask::Mask;
use crate::presentation::deck::{Deck, emu};

/// A transform in EMU, as scale, shear and translation. What is left out is zero.
fn matrix(transform: &Value) -> [f64; 6] {
    let unit = if transform["unit"] == "PT" { 12700.0 } else { 1.0 };
    let at = |key: &str| transform[key].as_f64().unwrap_or(0.0);
    [at("scaleX"), at("scaleY"), at("shearX"), at("shearY"), at("translateX") * unit, at("translateY") * unit]
}

fn transform(matrix: [f64; 6]) -> Value {
    let keys = ["scaleX", "scaleY", "shearX", "shearY", "translateX", "translateY"];
    let mut transform: Value = keys.into_iter().zip(matrix).filter(|(_, value)| *value != 0.0).collect();
    transform["unit"] = "EMU".into();
    transform
}

const IDENTITY: [f64; 6] = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0];

pub fn create(drive: &Drive, deck: &mut Deck, kind: &str, request: &Value) -> Result<String, Error> {
    let (id, place) = (deck.claim(&request["objectId"])?, &request["elementProperties"]);
    let mut size = ["width", "height"].map(|side| {
        let length = &place["size"][side];
        length["magnitude"].as_f64().unwrap_or(3e6) * if length["unit"] == "PT" { 12700.0 } else { 1.0 }
    });
    require(size.iter().all(|side| *side > 0.0), "The size must be positive.")?;
    let mut at = place.get("transform").map_or(IDENTITY, matrix);
    let (key, content) = match kind {
        "createShape" => ("shape", json!({"shapeType": request["shapeType"]})),
        "createLine" => ("line", json!({"lineCategory": request["category"]})),
        "createTable" => {
            require(at[..4] == IDENTITY[..4], "Table transforms must have a scale of 1 and no shear.")?;
            ("table", table(number(&request["rows"])?, number(&request["columns"])?, size)?)
        }
        _ => {
            let url = string(&request["url"]);
            let pixels = fetch(drive, url).filter(|_| url.len() <= 2048).ok_or_else(unfetchable)?;
            // The image keeps its shape, in the middle of the size that was asked for.
            let scale = (size[0] / pixels[0]).min(size[1] / pixels[1]);
            for side in 0..2 {
                let fitted = (pixels[side] * scale).round();
                at[4 + side] += at[side] * (size[side] - fitted) / 2.0;
                size[side] = fitted;
            }
            ("image", json!({"sourceUrl": url}))
        }
    };
    let size = json!({"width": emu(size[0]), "height": emu(size[1])});
    let page = deck.slides.iter_mut().find(|slide| slide["objectId"] == place["pageObjectId"]);
    let elements = page.and_then(|page| page["pageElements"].as_array_mut());
    let elements = elements.ok_or_else(|| Error::bad_request("The page could not be found."))?;
    elements.push(json!({"objectId": id, "size": size, "transform": transform(at), key: content}));
    Ok(id)
}

fn table(rows: usize, columns: usize, [width, height]: [f64; 2]) -> Result<Value, Error> {
    require(rows > 0 && columns > 0, "A table must have at least one row and one column.")?;
    let row = |row: usize| {
        let cell = |column: usize| {
            let place = [("rowIndex", row), ("columnIndex", column)].into_iter().filter(|(_, at)| *at > 0);
            json!({"location": place.collect::<Value>(), "rowSpan": 1, "columnSpan": 1})
        };
        json!({"rowHeight": emu((height / rows as f64).round()), "tableCells": (0..columns).map(cell).collect::<Value>()})
    };
    Ok(json!({
        "rows": rows,
        "columns": columns,
        "tableRows": (0..rows).map(row).collect::<Value>(),
        "tableColumns": vec![json!({"columnWidth": emu((width / columns as f64).round())}); columns],
    }))
}

/// Takes the elements off their slide, and gives them with what is left on it.
fn take<'a>(deck: &'a mut Deck, ids: &[Value]) -> Result<(Vec<Value>, &'a mut Vec<Value>), Error> {
    let mut pages = deck.slides.iter_mut().filter_map(|slide| slide["pageElements"].as_array_mut());
    let page = pages.find(|page| ids.iter().all(|id| page.iter().any(|element| element["objectId"] == *id)));
    let page = page
        .ok_or_else(|| Error::bad_request("The page elements must be on the same page, and not grouped."))?;
    Ok((page.extract_if(.., |element| ids.contains(&element["objectId"])).collect(), page))
}

pub fn group(deck: &mut Deck, request: &Value) -> Result<String, Error> {
    let id = deck.claim(&request["groupObjectId"])?;
    let (children, page) = take(deck, items(&request["childrenObjectIds"]))?;
    require(children.len() > 1, "A group needs at least two page elements.")?;
    page.push(
        json!({"objectId": id, "transform": transform(IDENTITY), "elementGroup": {"children": children}}),
    );
    Ok(id)
}

pub fn bring_to_front(deck: &mut Deck, request: &Value) -> Result<(), Error> {
    if request["operation"] != "BRING_TO_FRONT" {
        return Err(Error::not_emulated("this Z-order operation"));
    }
    let (moved, page) = take(deck, items(&request["pageElementObjectIds"]))?;
    page.extend(moved);
    Ok(())
}

pub fn update(deck: &mut Deck, kind: &str, request: &Value) -> Result<(), Error> {
    let indices = |key: &str| items(&request[key]).iter().map(Value::to_string).collect::<Vec<_>>();
    let (schema, key, paths): (_, _, Vec<String>) = match kind {
        "updatePageElementTransform" => return reposition(deck.object(&request["objectId"])?, request),
        "updatePageElementAltText" => {
            let element = deck.object(&request["objectId"])?;
            for key in ["title", "description"].into_iter().filter(|key| request[key].is_string()) {
                Mask::parse(key)?.update(element, if request[key] == "" { &Value::Null } else { request });
            }
            return Ok(());
        }
        "updatePageProperties" => ("PageProperties", "pageProperties", vec![String::new()]),
        "updateSlideProperties" => ("SlideProperties", "slideProperties", vec![String::new()]),
        "updateShapeProperties" => ("ShapeProperties", "shapeProperties", vec!["/shape".into()]),
        "updateLineProperties" => ("LineProperties", "lineProperties", vec!["/line".into()]),
        "updateTableRowProperties" => (
            "TableRowProperties",
            "tableRowProperties",
            indices("rowIndices").iter().map(|row| format!("/table/tableRows/{row}")).collect(),
        ),
        "updateTableColumnProperties" => {
            let paths = indices("columnIndices")
                .iter()
                .map(|column| format!("/table/tableColumns/{column}"))
                .collect();
            ("TableColumnProperties", "tableColumnProperties", paths)
        }
        "updateTableCellProperties" => {
            let (range, mut paths) = (&request["tableRange"], Vec::new());
            let (top, left) =
                (number(&range["location"]["rowIndex"])?, number(&range["location"]["columnIndex"])?);
            for row in top..top + number(&range["rowSpan"])? {
                let columns = left..left + number(&range["columnSpan"])?;
                paths.extend(columns.map(|column| format!("/table/tableRows/{row}/tableCells/{column}")));
            }
            ("TableCellProperties", "tableCellProperties", paths)
        }
        other => return Err(Error::not_emulated(other)),
    };
    require(!string(&request["fields"]).is_empty(), "At least one field must be specified.")?;
    let (mask, object) =
        (Mask::over("slides", schema, string(&request["fields"]))?, deck.object(&request["objectId"])?);
    for path in paths {
        let holder =
            object.pointer_mut(&path).ok_or_else(|| Error::bad_request("The object has no such part."))?;
        mask.update(
            if kind == "updateTableColumnProperties" { holder } else { &mut holder[key] },
            &request[key],
        );
    }
    Ok(())
}

fn reposition(element: &mut Value, request: &Value) -> Result<(), Error> {
    let [a, d, b, c, x, y] = matrix(&request["transform"]);
    let [old_a, old_d, old_b, old_c, old_x, old_y] = match string(&request["applyMode"]) {
        "RELATIVE" => matrix(&element["transform"]),
        "ABSOLUTE" => IDENTITY,
        _ => return Err(Error::bad_request("The apply mode must be set.")),
    };
    require(a * d != b * c, "The transform must be invertible.")?;
    element["transform"] = transform([
        a * old_a + b * old_c,
        c * old_b + d * old_d,
        a * old_b + b * old_d,
        c * old_a + d * old_c,
        a * old_x + b * old_y + x,
        c * old_x + d * old_y + y,
    ]);
    Ok(())
}
