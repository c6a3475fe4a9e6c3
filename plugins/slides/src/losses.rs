//! Refusing a write that would lose something, before any of it is sent.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result, Value};
use gatehouse_text::characters::check;

use crate::content::{self, Block, Content};
use crate::markdown::render;
use crate::page;

/// Google drops some characters from new text. Text that `old` has already is not written again.
pub fn check_characters(new: &Content, old: &Content) -> Result<()> {
    let texts = |content: &Content| -> Vec<String> {
        let blocks = content.blocks.iter().filter(|block| !matches!(block, Block::Image { .. }));
        blocks.map(render::block).chain([render::one_line(&content.title), content.notes().into()]).collect()
    };
    let existing = texts(old);
    texts(new).iter().filter(|text| !existing.contains(text)).try_for_each(|text| check(text))
}

/// A table that gains or loses rows or columns is made again, and Markdown cannot say where merges and borders go.
pub fn check_resized_tables(new: &Content, slide: &Value) -> Result<()> {
    let size = |block: &Block| match block {
        Block::Table(rows) => Some((rows.len(), rows.first().map_or(0, Vec::len))),
        _ => None,
    };
    let sizes: Vec<_> = new.blocks.iter().filter_map(size).collect();
    let is_lost = |(element, block): &(&Value, Block)| {
        (page::has_merged_cells(element) || has_own_borders(element))
            && size(block).is_some_and(|size| !sizes.contains(&size))
    };
    if !sizes.is_empty() && content::parts(slide).1.iter().any(is_lost) {
        return Err(Error::usage(
            "nothing was replaced, because a table of another size would lose its merged cells or borders",
        )
        .with_hint(
            "Add or remove rows and columns in Slides, or first replace the slide without that table.",
        ));
    }
    Ok(())
}

/// Whether a table has a border other than that of a new one: solid, 0.75 pt and grey (#9E9E9E).
fn has_own_borders(element: &Value) -> bool {
    let is_usual = |cell: &Value| {
        let border = &cell["tableBorderProperties"];
        let fill = &border["tableBorderFill"]["solidFill"];
        let is_grey =
            |part| fill["color"]["rgbColor"][part].as_f64().is_some_and(|it| (it * 255.0).round() == 158.0);
        border["dashStyle"] == "SOLID"
            && border["weight"]["magnitude"].as_f64() == Some(9525.0)
            && fill["alpha"].as_f64() == Some(1.0)
            && ["red", "green", "blue"].into_iter().all(is_grey)
    };
    let rows = ["horizontalBorderRows", "verticalBorderRows"]
        .into_iter()
        .flat_map(|key| items(&element["table"][key]));
    !rows.flat_map(|row| items(&row["tableBorderCells"])).all(is_usual)
}
