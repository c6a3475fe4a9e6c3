//! `sheets_format_cells`.

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Result, Value, args, json};

use super::color::{color, color_change};
use super::patch::Patch;
use super::{change, nothing_to_change};
use crate::api;
use crate::tools::{Border, Borders, FormatCellsArgs};

const BORDER_STYLES: [&str; 7] =
    ["SOLID", "SOLID_MEDIUM", "SOLID_THICK", "DASHED", "DOTTED", "DOUBLE", "NONE"];

pub fn run(args: FormatCellsArgs) -> Result<Value> {
    let number_format = args.number_format.as_ref().map(|format| {
        without_nulls(json!({"type": api::name(format.type_), "pattern": args::given(&format.pattern)}))
    });
    let patch = Patch::default()
        .set("userEnteredFormat.textFormat.bold", args.bold)
        .set("userEnteredFormat.textFormat.italic", args.italic)
        .set("userEnteredFormat.textFormat.underline", args.underline)
        .set("userEnteredFormat.textFormat.strikethrough", args.strikethrough)
        .set("userEnteredFormat.textFormat.fontSize", args.font_size)
        .set("userEnteredFormat.textFormat.fontFamily", args::given(&args.font_family))
        .set("userEnteredFormat.textFormat.foregroundColorStyle", color_change(&args.color)?)
        .set("userEnteredFormat.backgroundColorStyle", color_change(&args.background_color)?)
        .set("userEnteredFormat.horizontalAlignment", args.horizontal_alignment.map(api::name))
        .set("userEnteredFormat.verticalAlignment", args.vertical_alignment.map(api::name))
        .set("userEnteredFormat.wrapStrategy", args.wrap.map(api::name))
        .set("userEnteredFormat.numberFormat", number_format);
    let borders = args.borders.as_ref().map(sides).transpose()?.filter(|sides| !sides.is_null());
    change(&args.spreadsheet_id, &args.range, |place| {
        let repeat = patch.into_request("repeatCell", "cell", json!({"range": place.grid_range()}));
        let borders = borders.map(|mut sides| {
            sides["range"] = place.grid_range();
            json!({"updateBorders": sides})
        });
        let requests: Vec<_> = repeat.into_iter().chain(borders).collect();
        if requests.is_empty() { Err(nothing_to_change()) } else { Ok(requests) }
    })
}

/// The borders to draw, or null. A side that is named outranks `all`.
fn sides(borders: &Borders) -> Result<Value> {
    let mut sides = Value::Null;
    for (name, own) in [
        ("top", &borders.top),
        ("right", &borders.right),
        ("bottom", &borders.bottom),
        ("left", &borders.left),
        ("innerHorizontal", &borders.inner_horizontal),
        ("innerVertical", &borders.inner_vertical),
    ] {
        if let Some(given) = own.as_ref().or(borders.all.as_ref()) {
            sides[name] = border(given)?;
        }
    }
    Ok(sides)
}

fn border(border: &Border) -> Result<Value> {
    let style = border.style.trim().to_ascii_uppercase();
    if !BORDER_STYLES.contains(&style.as_str()) {
        return Err(Error::usage(format!("{:?} is not a border style", border.style))
            .with_hint(format!("Use one of {}.", BORDER_STYLES.join(", "))));
    }
    Ok(without_nulls(
        json!({"style": style, "colorStyle": args::given(&border.color).map(color).transpose()?}),
    ))
}
