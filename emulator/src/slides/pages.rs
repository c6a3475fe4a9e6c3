//! Requests about whole slides.

use serde_json::{Value, json};

use crate::document::request::number;
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::presentation::deck::{Deck, find, slide_from};

pub fn create(deck: &mut Deck, request: &Value) -> Result<String, Error> {
    let at = request.get("insertionIndex").map_or(Ok(deck.slides.len()), number)?;
    require(at <= deck.slides.len(), "The insertion index should be within the bounds of the presentation.")?;
    let reference = &request["slideLayoutReference"];
    let name = reference["predefinedLayout"].as_str().unwrap_or("BLANK");
    let layout = deck.layouts.iter().find(|layout| match reference.get("layoutId") {
        Some(id) => layout["objectId"] == *id,
        None => layout["layoutProperties"]["name"] == name,
    });
    let layout = layout
        .cloned()
        .ok_or_else(|| Error::bad_request("The layout is not present in the current master."))?;
    let (mappings, mut ids, mut mapped) = (items(&request["placeholderIdMappings"]), Vec::new(), 0);
    for parent in items(&layout["pageElements"]) {
        let key = |holder: &Value| (holder["type"].clone(), holder["index"].as_u64().unwrap_or(0));
        let mapping = mappings.iter().find(|mapping| {
            mapping["layoutPlaceholderObjectId"] == parent["objectId"]
                || key(&mapping["layoutPlaceholder"]) == key(&parent["shape"]["placeholder"])
        });
        mapped += usize::from(mapping.is_some());
        ids.push(deck.claim(mapping.map_or(&Value::Null, |mapping| &mapping["objectId"]))?);
    }
    require(mapped == mappings.len(), "The placeholder is not on the page.")?;
    let id = deck.claim(&request["objectId"])?;
    deck.slides.insert(at, slide_from(&id, &layout, &ids));
    Ok(id)
}

pub fn delete(deck: &mut Deck, id: &Value) -> Result<(), Error> {
    fn remove(objects: &mut Vec<Value>, id: &Value) {
        objects.retain(|object| object["objectId"] != *id);
        for object in objects {
            for path in ["/pageElements", "/elementGroup/children"] {
                if let Some(Value::Array(inner)) = object.pointer_mut(path) {
                    remove(inner, id);
                }
            }
        }
    }
    deck.object(id)?;
    remove(&mut deck.slides, id);
    require(deck.object(id).is_err(), "The operation is not allowed on a notes page element.")
}

/// The index counts the slides as they stand before the move.
pub fn reposition(deck: &mut Deck, request: &Value) -> Result<(), Error> {
    let (ids, at) = (items(&request["slideObjectIds"]), number(&request["insertionIndex"])?);
    require(at <= deck.slides.len(), "The insertion index should be within the bounds of the presentation.")?;
    let is_moved = |slide: &Value| ids.contains(&slide["objectId"]);
    let in_order = deck.slides.iter().filter(|slide| is_moved(slide)).map(|slide| &slide["objectId"]).eq(ids);
    require(in_order && !ids.is_empty(), "The slides should be in presentation order, with no duplicates.")?;
    let at = deck.slides[..at].iter().filter(|slide| !is_moved(slide)).count();
    let moved: Vec<_> = deck.slides.extract_if(.., |slide| is_moved(slide)).collect();
    deck.slides.splice(at..at, moved);
    Ok(())
}

pub fn replace_text(deck: &mut Deck, request: &Value) -> Result<Value, Error> {
    let (criteria, named) = (&request["containsText"], items(&request["pageObjectIds"]));
    require(!string(&criteria["text"]).is_empty(), "The match text should not be empty.")?;
    if criteria["searchByRegex"] == true {
        return Err(Error::not_emulated("searching by regular expression"));
    }
    let mut pages = Vec::new();
    for id in named {
        pages.push(json!({"pageElements": deck.object(id)?["pageElements"]}));
    }
    if named.is_empty() {
        pages.clone_from(&deck.slides);
    }
    let mut count = 0;
    for ((id, ..), text) in &mut deck.texts {
        if pages.iter_mut().any(|page| find(page, id).is_some()) {
            count += text.replace_all(
                string(&criteria["text"]),
                criteria["matchCase"] == true,
                string(&request["replaceText"]),
            );
        }
    }
    Ok(if count == 0 { json!({}) } else { json!({"occurrencesChanged": count}) })
}
