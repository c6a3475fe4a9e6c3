//! Making a deleted slide or element again from its JSON.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Value, json};

use super::compare::{new_id, place};
use crate::page;
use crate::text::{self, Holder};

/// What [`Rebuilder::element`] cannot make again.
pub fn losses(element: &Value) -> Vec<&'static str> {
    let mut lost = Vec::new();
    for leaf in page::leaves(std::slice::from_ref(element)) {
        let (image, is_set) =
            (&leaf["image"], |value: &Value| value.as_object().is_some_and(|members| !members.is_empty()));
        let all = [
            (leaf["sheetsChart"].is_object(), "a chart"),
            (leaf["video"].is_object(), "a video"),
            (leaf["wordArt"].is_object(), "word art"),
            (leaf["speakerSpotlight"].is_object(), "a speaker spotlight"),
            (leaf["shape"]["shapeType"] == "CUSTOM", "a freely drawn shape"),
            (
                image.is_object() && text(&image["sourceUrl"]).is_empty(),
                "an uploaded image, once half an hour has passed",
            ),
            (is_set(&image["imageProperties"]["cropProperties"]), "an image's cropping"),
            (page::has_merged_cells(leaf), "the merging of cells"),
        ];
        lost.extend(all.into_iter().filter_map(|(applies, what)| applies.then_some(what)));
        lost.extend(text_losses(leaf));
    }
    lost
}

/// What writing an element's text again does not bring back.
pub fn text_losses(element: &Value) -> Vec<&'static str> {
    let holders = page::cells(element).map(|(_, cell)| cell).chain([&element["shape"]]);
    let loss = |part: &Value| {
        let glyph = text(&part["paragraphMarker"]["bullet"]["glyph"]);
        let is_usual = matches!(glyph, "" | "●" | "○" | "■") || glyph.ends_with('.');
        part.get("autoText")
            .map(|_| "an automatic slide number")
            .or((!is_usual).then_some("the shape of its bullets"))
    };
    holders.flat_map(|holder| items(&holder["text"]["textElements"])).filter_map(loss).collect()
}

pub struct Rebuilder {
    pub requests: Vec<Value>,
    pub with_images: bool,
}

impl Rebuilder {
    /// Everything but its notes.
    pub fn slide(&mut self, slide: &Value, deck: &Value, at: usize) {
        let (id, properties) = (new_id(slide), &slide["slideProperties"]);
        let layout =
            items(&deck["layouts"]).iter().find(|layout| layout["objectId"] == properties["layoutObjectId"]);
        let parents = layout
            .map_or(&[][..], page::elements)
            .iter()
            .filter(|parent| page::is_title(parent) || page::is_body(parent));
        let (mut mappings, mut inherited, mut unwanted) = (Vec::new(), Vec::new(), Vec::new());
        for (count, parent) in parents.enumerate() {
            let child = page::elements(slide)
                .iter()
                .find(|element| element["shape"]["placeholder"]["parentObjectId"] == parent["objectId"]);
            let child_id = child.map_or_else(|| format!("unwanted_{at}_{count}"), new_id);
            mappings.push(json!({"layoutPlaceholderObjectId": parent["objectId"], "objectId": child_id}));
            match child {
                Some(child) => inherited.push((child, parent)),
                None => unwanted.push(page::delete(&child_id)),
            }
        }
        let mut request = json!({"objectId": id, "insertionIndex": at});
        if let Some(layout) = layout {
            request["slideLayoutReference"] = json!({"layoutId": layout["objectId"]});
            request["placeholderIdMappings"] = mappings.into();
        }
        self.requests.push(json!({"createSlide": request}));
        self.requests.append(&mut unwanted);
        self.update("SlideProperties", json!({"objectId": id}), properties, &["isSkipped"]);
        if slide["pageProperties"]["pageBackgroundFill"]["solidFill"].is_object() {
            self.update(
                "PageProperties",
                json!({"objectId": id}),
                &slide["pageProperties"],
                &["pageBackgroundFill"],
            );
        }
        let mut order = Vec::new();
        for element in page::elements(slide) {
            match inherited.iter().find(|(child, _)| page::id(child) == page::id(element)) {
                Some((_, parent)) => {
                    let id = new_id(element);
                    if place(element) != place(parent) {
                        self.transform(&id, element);
                    }
                    self.dress(&id, element);
                    order.push(id);
                }
                None => order.extend(self.element(element, &id)),
            }
        }
        let made_first = inherited.iter().map(|(child, _)| new_id(child));
        if !made_first.eq(order.iter().take(inherited.len()).cloned()) {
            self.requests.extend(page::stack(order.iter().map(String::as_str)));
        }
    }

    /// Gives its id, if it can be made.
    pub fn element(&mut self, element: &Value, slide_id: &str) -> Option<String> {
        let (id, table) = (new_id(element), &element["table"]);
        if let Some(group) = element.get("elementGroup") {
            let children: Vec<_> =
                items(&group["children"]).iter().filter_map(|child| self.element(child, slide_id)).collect();
            if children.len() < 2 {
                return children.into_iter().next();
            }
            self.requests.push(json!({"groupObjects": {"groupObjectId": id, "childrenObjectIds": children}}));
            self.transform(&id, element);
            self.dress(&id, element);
            return Some(id);
        }
        let (kind, mut request) = if let Some(shape) = element.get("shape") {
            let kind = shape["shapeType"].as_str().filter(|kind| *kind != "CUSTOM").unwrap_or("TEXT_BOX");
            ("createShape", json!({"shapeType": kind}))
        } else if let Some(line) = element.get("line") {
            ("createLine", json!({"category": line["lineCategory"].as_str().unwrap_or("STRAIGHT")}))
        } else if table.is_object() {
            ("createTable", json!({"rows": table["rows"], "columns": table["columns"]}))
        } else {
            let addresses = ["sourceUrl", "contentUrl"].map(|key| text(&element["image"][key]));
            (
                "createImage",
                json!({"url": addresses.into_iter().find(|url| self.with_images && !url.is_empty())?}),
            )
        };
        request["objectId"] = json!(id);
        request["elementProperties"] =
            json!({"pageObjectId": slide_id, "size": element["size"], "transform": element["transform"]});
        self.requests.push(json!({kind: request}));
        self.dress(&id, element);
        Some(id)
    }

    pub fn transform(&mut self, id: &str, element: &Value) {
        if let Some(transform) = element.get("transform") {
            self.requests.push(json!({"updatePageElementTransform": {"objectId": id, "transform": transform, "applyMode": "ABSOLUTE"}}));
        }
    }

    pub fn describe(&mut self, id: &str, element: &Value) {
        let (title, description) = (text(&element["title"]), text(&element["description"]));
        self.requests.push(
            json!({"updatePageElementAltText": {"objectId": id, "title": title, "description": description}}),
        );
    }

    /// Gives a new element the text and the look of the old one.
    fn dress(&mut self, id: &str, element: &Value) {
        let (target, shape, table) = (json!({"objectId": id}), &element["shape"], &element["table"]);
        if element.get("title").or(element.get("description")).is_some() {
            self.describe(id, element);
        }
        self.update(
            "ShapeProperties",
            target.clone(),
            &shape["shapeProperties"],
            &["shapeBackgroundFill", "outline", "contentAlignment", "link"],
        );
        let line = ["lineFill", "weight", "dashStyle", "startArrow", "endArrow", "link"];
        self.update("LineProperties", target, &element["line"]["lineProperties"], &line);
        Holder { is_body: page::is_body(element), ..Holder::new(id, &Value::Null) }
            .write(&text::read(&shape["text"]), &mut self.requests);
        self.requests.extend(page::copy_widths(id, element));
        for (at, row) in items(&table["tableRows"]).iter().enumerate() {
            self.update(
                "TableRowProperties",
                json!({"objectId": id, "rowIndices": [at]}),
                &row["tableRowProperties"],
                &["minRowHeight"],
            );
        }
        for ((row, column), cell) in page::cells(element) {
            self.requests.extend(page::dress_cell(id, (row, column), cell));
            Holder { cell: Some((row, column)), ..Holder::new(id, &Value::Null) }
                .write(&text::read(&cell["text"]), &mut self.requests);
        }
    }

    fn update(&mut self, schema: &str, request: Value, properties: &Value, keys: &[&str]) {
        self.requests.extend(page::update(schema, request, properties, keys));
    }
}
