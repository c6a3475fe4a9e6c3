//! The styles of a table's rows and columns. A table has a list for either only once one has been styled.

use std::ops::Range;

use serde_json::{Value, json};

use super::request::number;
use super::style;
use crate::error::{Error, require};
use crate::mask::Mask;

const LISTS: [&str; 2] = ["rows", "columns"];

fn usual(axis: usize) -> Value {
    [json!({}), json!({"widthType": "EVENLY_DISTRIBUTED"})][axis].clone()
}

/// Puts `added` unstyled rows or columns in place of those in `gone`.
pub fn splice(styles: &mut Value, axis: usize, gone: Range<usize>, added: usize) {
    if let Some(Value::Array(all)) = styles.get_mut(LISTS[axis]) {
        all.splice(gone, vec![usual(axis); added]);
    }
}

pub fn update(styles: &mut Value, size: [usize; 2], kind: &str, request: &Value) -> Result<(), Error> {
    let axis = usize::from(kind == "updateTableColumnProperties");
    let mut all = styles[LISTS[axis]].as_array().cloned().unwrap_or_else(|| vec![usual(axis); size[axis]]);
    if kind == "pinTableHeaderRows" {
        let count = number(&request["pinnedHeaderRowsCount"])?;
        require(count <= all.len(), "The table has fewer rows than that.")?;
        all.iter_mut().enumerate().for_each(|(row, style)| style["tableHeader"] = (row < count).into());
    } else {
        let [schema, key, picked] = [
            ["TableRowStyle", "tableRowStyle", "rowIndices"],
            ["TableColumnProperties", "tableColumnProperties", "columnIndices"],
        ][axis];
        let (mask, given) = (Mask::of_request("docs", schema, request)?, &request[key]);
        let is_wide = given["width"].is_null() || given["width"]["magnitude"].as_f64() >= Some(5.0);
        require(is_wide, "The column width must be at least 5 points.")?;
        let picked =
            request[picked].as_array().into_iter().flatten().map(number).collect::<Result<Vec<_>, _>>()?;
        require(picked.iter().all(|line| *line < all.len()), "The index is outside the table.")?;
        for (_, own) in
            all.iter_mut().enumerate().filter(|(line, _)| picked.is_empty() || picked.contains(line))
        {
            style::update(&mask, own, given);
            if own["widthType"] == "EVENLY_DISTRIBUTED" {
                *own = usual(axis);
            }
        }
    }
    all.iter_mut()
        .filter_map(Value::as_object_mut)
        .for_each(|style| style.retain(|_, value| *value != false));
    styles[LISTS[axis]] =
        if all.iter().all(|style| *style == usual(axis)) { Value::Null } else { all.into() };
    Ok(())
}

/// Adds them to a `Table`.
pub fn describe(mut table: Value, styles: &Value) -> Value {
    for (row, style) in styles["rows"].as_array().into_iter().flatten().enumerate() {
        table["tableRows"][row]["tableRowStyle"] = style.clone();
    }
    if styles["columns"].is_array() {
        table["tableStyle"]["tableColumnProperties"] = styles["columns"].clone();
    }
    table
}
