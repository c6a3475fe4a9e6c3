//! `sheets_add_chart`.

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Reply, Result, Value, args, json};

use super::changed;
use crate::a1::{Area, Reference, Span};
use crate::api;
use crate::layout::{Layout, Place};
use crate::tools::{AddChartArgs, ChartType};

pub fn run(args: AddChartArgs) -> Result<Reply> {
    let layout = Layout::fetch(&args.spreadsheet_id)?;
    let parts = parts(&layout, &args.range)?;
    let data = parts[0];
    let anchor = if args.anchor.trim().is_empty() { "A1" } else { &args.anchor };
    let anchor = match Reference::parse(anchor) {
        Reference::Cells { sheet: None, area } if area.is_cell() => Place { area, ..data },
        Reference::Cells { area, .. } if area.is_cell() => layout.place(anchor)?,
        _ => return Err(Error::usage("anchor must be one cell").with_hint("Write it as E2, for example.")),
    };
    let position = json!({"overlayPosition": {
        "anchorCell": anchor.corner(),
        "offsetXPixels": args.offset_x,
        "offsetYPixels": args.offset_y,
        "widthPixels": args.width,
        "heightPixels": args.height,
    }});
    let chart = json!({"spec": spec(&args, &parts)?, "position": position});
    let replies = api::apply(&args.spreadsheet_id, [json!({"addChart": {"chart": chart}})])?;
    let mut result = changed(&args.spreadsheet_id, data);
    result["range"] = parts.iter().map(Place::notation).collect::<Vec<_>>().join(",").into();
    result["chartId"] = api::number(&replies[0]["addChart"]["chart"]["chartId"]).into();
    let has_labels = args::given(&args.x_label).or(args::given(&args.y_label)).is_some();
    let unlabelled = has_labels && matches!(args.type_, ChartType::Pie | ChartType::Histogram);
    Ok(Reply::new(result)
        .warn(unlabelled.then_some("This type of chart takes no axis labels, so they were left out.")))
}

/// The areas of a range such as `Plan!A1:A9,D1:E9`. One that names no sheet is on the sheet of the one before it.
fn parts<'a>(layout: &'a Layout, range: &str) -> Result<Vec<Place<'a>>> {
    if let Ok(whole) = layout.place(range) {
        return Ok(vec![whole]);
    }
    let (mut parts, mut is_quoted) = (Vec::<Place>::new(), false);
    for part in range.split(|sign| {
        is_quoted ^= sign == '\'';
        sign == ',' && !is_quoted
    }) {
        parts.push(match (Reference::parse(part), parts.last()) {
            (Reference::Cells { sheet: None, area }, Some(previous)) => Place { area, ..*previous },
            _ => layout.place(part)?,
        });
    }
    if parts.iter().any(|part| part.area.rows.count() != parts[0].area.rows.count()) {
        return Err(Error::usage("the parts of range differ in height").with_hint("Give each the same rows."));
    }
    Ok(parts)
}

fn spec(args: &AddChartArgs, parts: &[Place]) -> Result<Value> {
    let mut columns = Vec::new();
    for part in parts {
        let Span { start, end: Some(end) } = part.area.columns else {
            return Err(Error::usage("range needs an end column")
                .with_hint("Write it as Sheet1!A1:C10 or Sheet1!A:C."));
        };
        columns.extend((start..end).map(|column| (part, Span::sized(column, 1))));
    }
    let sources = |skipped: u32| -> Vec<Value> {
        let source = |&(part, columns): &(&Place, Span)| {
            let cells = Place { area: Area { rows: part.area.rows.skip(skipped), columns }, ..*part };
            json!({"sourceRange": {"sources": [cells.grid_range()]}})
        };
        columns.iter().map(source).collect()
    };
    let (kind, chart) = match (args.type_, columns.len()) {
        // A pie has no header count, and would draw the header row as a slice.
        (ChartType::Pie, 2) if parts[0].area.rows.count() != Some(1) => {
            let columns = sources(1);
            (
                "pieChart",
                json!({"domain": columns[0], "series": columns[1], "legendPosition": "RIGHT_LEGEND"}),
            )
        }
        (ChartType::Pie, _) => {
            return Err(Error::usage("PIE takes exactly two columns, labels and values, below a header row"));
        }
        (ChartType::Histogram, _) => {
            let series: Value = sources(0).into_iter().map(|data| json!({"data": data})).collect();
            ("histogramChart", json!({"series": series, "legendPosition": "BOTTOM_LEGEND"}))
        }
        (_, 1) => return Err(Error::usage("range needs a column of categories and at least one of values")),
        _ => ("basicChart", basic(args, &sources(0))),
    };
    Ok(without_nulls(json!({"title": args::given(&args.title), kind: chart})))
}

fn basic(args: &AddChartArgs, columns: &[Value]) -> Value {
    // Bars lie on their side, and Google refuses their series on any other axis.
    let value_axis = if args.type_ == ChartType::Bar { "BOTTOM_AXIS" } else { "LEFT_AXIS" };
    let series = |(number, column): (usize, &Value)| {
        // A combination is columns with the last series as a line over them.
        let kind = if number > 1 && number + 1 == columns.len() { "LINE" } else { "COLUMN" };
        let kind = (args.type_ == ChartType::Combo).then_some(kind);
        without_nulls(json!({"series": column, "targetAxis": value_axis, "type": kind}))
    };
    let labels = [("BOTTOM_AXIS", &args.x_label), ("LEFT_AXIS", &args.y_label)].into_iter();
    let axes = labels
        .filter_map(|(position, label)| Some(json!({"position": position, "title": args::given(label)?})));
    json!({
        "chartType": api::name(args.type_),
        "legendPosition": "BOTTOM_LEGEND",
        "headerCount": 1,
        "axis": axes.collect::<Value>(),
        "domains": [{"domain": columns[0]}],
        "series": columns.iter().enumerate().skip(1).map(series).collect::<Value>(),
    })
}
