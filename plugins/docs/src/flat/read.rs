//! Flattening what Google sent.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result, Value, json};

use super::document::{Flat, FlatSegment, FlatTab, Named, PAGE, TAB};
use super::objects::{self, FLOATING, SUGGESTED};
use super::props::Props;
use super::unit::{Kind, Unit};
use crate::bullets;
use crate::index::Index;
use crate::look::{points, rgb};
use crate::model::{BODY, Block, CellStyle, Document, Paragraph, Tab, Table, string};

impl Flat {
    pub fn of(document: &Document) -> Result<Self> {
        Ok(Self { tabs: document.all_tabs().into_iter().map(FlatTab::of).collect::<Result<_>>()? })
    }
}

impl FlatTab {
    /// Each unit's origin is its own index.
    pub fn of(tab: &Tab) -> Result<Self> {
        let (content, about) = (&tab.document_tab, &tab.tab_properties);
        let mut flat =
            Self { parent: about.parent_tab_id.clone(), index: about.index, ..Self::blank(tab.id()) };
        flat.settings.insert(TAB.into(), Props::default().with("title", about.title.as_str()));
        flat.settings.insert(PAGE.into(), Props::of(&content.document_style));
        for style in items(&content.named_styles["styles"]) {
            for part in ["textStyle", "paragraphStyle"] {
                let name = format!("{}.{part}", string(&style["namedStyleType"]));
                flat.settings.insert(name, Props::of(&style[part]));
            }
        }
        for (role, id, segment) in tab.segments() {
            let mut reader = Reader { tab, units: Vec::new() };
            if id == BODY && !segment.content.first().is_some_and(Block::is_section_break) {
                reader.units.push(Unit::section("CONTINUOUS"));
            }
            reader.blocks(&segment.content)?;
            let mut units = reader.units;
            units.iter_mut().enumerate().for_each(|(at, unit)| unit.origin = Some(at));
            flat.segments.insert(id.to_owned(), FlatSegment { role, units, ranges: Vec::new() });
        }
        for named in content.named_ranges.values().flat_map(|same| &same.named_ranges) {
            for range in &named.ranges {
                let Some(segment) = flat.segments.get_mut(&range.segment_id) else { continue };
                let span = range.start_index.to(range.end_index).range();
                segment.ranges.push(Named {
                    id: named.named_range_id.clone(),
                    name: named.name.clone(),
                    span,
                });
            }
        }
        Ok(flat)
    }
}

struct Reader<'a> {
    tab: &'a Tab,
    units: Vec<Unit>,
}

impl Reader<'_> {
    fn blocks(&mut self, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            if let Some(paragraph) = &block.paragraph {
                self.paragraph(paragraph);
            } else if let Some(table) = &block.table {
                self.table(table)?;
            } else if let Some(contents) = &block.table_of_contents {
                self.mark(Kind::Contents, Props::default());
                self.blocks(&contents.content)?;
                self.mark(Kind::End, Props::default());
            } else {
                let style = block.section_break.as_ref().map(|section| Props::of(&section["sectionStyle"]));
                self.mark(Kind::Section, style.unwrap_or_default());
            }
            if Index::default().plus(self.units.len()) != block.end_index {
                return Err(Error::upstream(format!(
                    "the document has a part at {} whose indexes do not add up",
                    block.span()
                )));
            }
        }
        Ok(())
    }

    fn mark(&mut self, kind: Kind, own: Props) {
        self.units.push(Unit::new(kind, own));
    }

    fn paragraph(&mut self, paragraph: &Paragraph) {
        for element in &paragraph.elements {
            let state = ["insertion", "deletion"].into_iter().zip(element.suggested()).find(|(_, is)| *is);
            let style = Props::of(element.style()).with(SUGGESTED, state.map(|(state, _)| state));
            let unit = |kind, own| Unit { kind, style: style.clone(), own, origin: None };
            match &element.text_run {
                Some(run) => {
                    let codes = run.content.encode_utf16();
                    self.units.extend(codes.map(|code| unit(Kind::Text(code), Props::default())));
                }
                None => {
                    let object = unit(Kind::Object, objects::of(self.tab, element));
                    self.units.extend(std::iter::repeat_n(object, element.span().len()));
                }
            }
        }
        let bullet = paragraph.bullet.as_ref().map(|bullet| {
            let (list, level) = (bullet.list_id.as_str(), bullet.nesting_level);
            let (preset, fit) =
                (bullets::preset_of(self.tab, list, level), bullets::fit(self.tab, list, level));
            json!({"list": list, "level": level, "preset": preset, "fit": fit})
        });
        if let Some(last) = self.units.last_mut().filter(|last| last.kind == Kind::Text(b'\n'.into())) {
            last.kind = Kind::Newline;
            last.own = Props::of(&paragraph.paragraph_style)
                .with("bullet", bullet)
                .with(FLOATING, paragraph.has_floating().then_some(true));
        }
    }

    fn table(&mut self, table: &Table) -> Result<()> {
        self.mark(Kind::Table, Props::default());
        for row in &table.table_rows {
            self.mark(Kind::Row, row_style(&row.table_row_style));
            for (column, cell) in row.table_cells.iter().enumerate() {
                let width = &table.table_style["tableColumnProperties"][column];
                let width = (width["widthType"] == "FIXED_WIDTH").then(|| width["width"].clone());
                self.mark(Kind::Cell, cell_style(&cell.table_cell_style).with("width", width));
                self.blocks(&cell.content)?;
            }
        }
        self.mark(Kind::End, Props::default());
        Ok(())
    }
}

/// Without what a new row has too.
fn row_style(style: &Value) -> Props {
    let height = &style["minRowHeight"];
    let is_set = |key| (style[key] == true).then_some(true);
    Props::default()
        .with("minRowHeight", height["magnitude"].is_number().then(|| height.clone()))
        .with("preventOverflow", is_set("preventOverflow"))
        .with("tableHeader", is_set("tableHeader"))
}

fn cell_style(style: &CellStyle) -> Props {
    // The API gives transparent borders, but takes none.
    let border = |border: &Value| match border {
        Value::Object(_) if !border["color"]["color"].is_object() => {
            json!({"color": rgb([0; 3]), "width": points(0.0), "dashStyle": "SOLID"})
        }
        other => other.clone(),
    };
    Props::of(&json!({
        "rowSpan": style.row_span.max(1), "columnSpan": style.column_span.max(1),
        "backgroundColor": style.background_color, "contentAlignment": style.content_alignment,
        "borderTop": border(&style.border_top), "borderBottom": border(&style.border_bottom),
        "borderLeft": border(&style.border_left), "borderRight": border(&style.border_right),
        "paddingTop": style.padding_top, "paddingBottom": style.padding_bottom,
        "paddingLeft": style.padding_left, "paddingRight": style.padding_right,
    }))
}
