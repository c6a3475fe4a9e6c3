//! Reading and applying the look of a document's named styles.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result, Value, json};
use serde::Deserialize;

use super::table::style_block;
use crate::api::Target;
use crate::batch::Batch;
use crate::look::{Look, NAMED_STYLES, describe_paragraph, describe_text};
use crate::model::{CellStyle, Tab};
use crate::tools::{ApplyThemeArgs, GetThemeArgs, ParagraphStyle, TableTheme, TextStyle, Theme, ThemeSource};

const PROPERTIES: [&str; 8] =
    ["font_family", "font_size", "bold", "italic", "color", "line_spacing", "space_above", "space_below"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Style {
    font_family: Option<String>,
    font_size: Option<f64>,
    bold: Option<bool>,
    italic: Option<bool>,
    color: Option<String>,
    line_spacing: Option<f64>,
    space_above: Option<f64>,
    space_below: Option<f64>,
}

pub fn get(args: GetThemeArgs) -> Result<Value> {
    let target = Target::new(&args.document_id, &args.tab);
    let document = target.read()?;
    let tab = document.tab(target.tab)?;
    let mut theme = json!({});
    for name in NAMED_STYLES {
        let mut stored = items(&tab.document_tab.named_styles["styles"]).iter();
        let stored = stored.find(|style| style["namedStyleType"] == name).unwrap_or(&Value::Null);
        let mut layers =
            vec![describe_text(&stored["textStyle"]), describe_paragraph(&stored["paragraphStyle"])];
        if args.source == ThemeSource::Applied {
            let mut users = tab.body().paragraphs().filter(|(_, paragraph)| paragraph.named_style() == name);
            // The longest run speaks for a paragraph, where the first might be one bold word.
            let sample = users
                .find_map(|(_, one)| Some((one, one.visible_runs().max_by_key(|run| run.content.len())?)));
            let Some((paragraph, run)) = sample else { continue };
            layers.extend([describe_text(&run.text_style), describe_paragraph(&paragraph.paragraph_style)]);
        }
        let layers: Vec<Value> = layers.iter().map(Look::values).collect();
        let topmost = |key| Some((key, layers.iter().rev().find_map(|layer| layer.get(key))?.clone()));
        theme[name] = PROPERTIES.into_iter().filter_map(topmost).collect();
    }
    Ok(json!({"theme": theme}))
}

pub fn apply(args: ApplyThemeArgs) -> Result<Value> {
    let Theme { normal_text, title, subtitle, h1, h2, h3, h4, h5, h6, table } = &args.theme;
    let mut styles = Vec::new();
    for (name, given) in NAMED_STYLES.into_iter().zip([normal_text, title, subtitle, h1, h2, h3, h4, h5, h6])
    {
        let looks = given
            .as_deref()
            .map(looks)
            .transpose()
            .map_err(|error| error.context(format!("theme.{name}")))?;
        styles.extend(looks.filter(|looks| !looks.iter().all(Look::is_empty)).map(|looks| (name, looks)));
    }
    if styles.is_empty() && table.is_none() {
        return Err(Error::invalid_arguments("theme sets nothing"));
    }
    Target::new(&args.document_id, &args.tab).repeatable(true).edit(|tab, batch| {
        for (name, looks) in &styles {
            redefine(batch, tab, name, looks);
            if args.overwrite {
                clear_direct_formatting(batch, tab, name, looks);
            }
        }
        let tables = table.as_ref().map(|table| restyle_tables(batch, tab, table)).transpose()?;
        Ok(json!({"styles": styles.iter().map(|(name, _)| *name).collect::<Value>(), "tables": tables.unwrap_or(0)}))
    })
}

/// The look of a style's text, and of its paragraphs.
fn looks(json: &str) -> Result<[Look; 2]> {
    let Style { font_family, font_size, bold, italic, color, line_spacing, space_above, space_below } =
        serde_json::from_str(json).map_err(|error| Error::usage(error.to_string()))?;
    let text = TextStyle {
        font_family,
        font_size,
        bold,
        italic,
        color,
        underline: None,
        strikethrough: None,
        background_color: None,
        link_url: None,
        baseline: None,
    };
    let paragraph = ParagraphStyle {
        line_spacing,
        space_above,
        space_below,
        named_style: None,
        alignment: None,
        indent_start: None,
        indent_first_line: None,
    };
    Ok([Look::of_text(&Some(text))?, Look::of_paragraph(&Some(paragraph))?])
}

fn redefine(batch: &mut Batch, tab: &Tab, name: &str, looks: &[Look; 2]) {
    let (mut style, mut fields) = (json!({"namedStyleType": name}), vec!["namedStyleType".to_owned()]);
    for (key, look) in
        ["textStyle", "paragraphStyle"].into_iter().zip(looks).filter(|(_, look)| !look.is_empty())
    {
        style[key] = look.values();
        // The API asks for the parent beside each of its fields.
        fields.push(key.to_owned());
        fields.extend(look.names().map(|field| format!("{key}.{field}")));
    }
    batch.push(
        "updateNamedStyle",
        json!({"tabId": tab.id(), "namedStyle": style, "fields": fields.join(",")}),
    );
}

fn clear_direct_formatting(batch: &mut Batch, tab: &Tab, name: &str, looks: &[Look; 2]) {
    let [text, paragraph] = looks.each_ref().map(|look| Look::resetting(look.names()));
    for (span, _) in tab.body().paragraphs().filter(|(_, paragraph)| paragraph.named_style() == name) {
        batch.style_paragraphs(span, &paragraph);
        batch.style_text(span, &text);
    }
}

fn restyle_tables(batch: &mut Batch, tab: &Tab, theme: &TableTheme) -> Result<usize> {
    let all = |current: &CellStyle| Look::of_cells(&None, &theme.padding, &theme.borders, current);
    let header = Look::of_cells(&theme.header_background_color, &None, &None, &CellStyle::default())?;
    let mut count = 0;
    for block in tab.body().blocks() {
        let Some(table) = &block.table else { continue };
        style_block(batch, (block.start_index, table), [[0, 0], [table.rows, table.columns]], all)?;
        batch.style_cells(block.start_index, [0, 0], [1, table.columns], &header);
        count += 1;
    }
    Ok(count)
}
