//! Tabs, headers, footers, footnotes and named ranges.

use serde_json::{Value, json};

use super::model::{Document, Tab, normal_paragraph};
use super::render;
use super::request::{number, object_id};
use super::segment::{Kind, NamedRange, Role, Segment, Unit};
use crate::error::{Error, require};
use crate::json::string;
use crate::mask::Mask;
use crate::patch::remove;

pub fn add_tab(document: &mut Document, request: &Value) -> Result<Value, Error> {
    let given = &request["tabProperties"];
    let title =
        given["title"].as_str().map_or_else(|| format!("Tab {}", document.tabs.len() + 1), str::to_owned);
    let mut tab = Tab::new(object_id("t"), title, &mut document.props);
    if !string(&given["parentTabId"]).is_empty() {
        tab.parent = Some(document.tab(&given["parentTabId"])?.id.clone());
    }
    let siblings: Vec<usize> =
        (0..document.tabs.len()).filter(|&i| document.tabs[i].parent == tab.parent).collect();
    let index = if given["index"].is_null() { siblings.len() } else { number(&given["index"])? };
    require(index <= siblings.len(), "The tab index is out of range.")?;
    let parent_of = |id: &&String| document.tabs.iter().find(|tab| tab.id == **id)?.parent.as_ref();
    let depth = std::iter::successors(tab.parent.as_ref(), parent_of).count();
    let properties = render::tab_properties(&tab, index, depth);
    document.tabs.insert(siblings.get(index).copied().unwrap_or(document.tabs.len()), tab);
    Ok(json!({"tabProperties": properties}))
}

pub fn delete_tab(document: &mut Document, request: &Value) -> Result<(), Error> {
    require(!string(&request["tabId"]).is_empty(), "A tab ID must be specified.")?;
    let mut gone = vec![document.tab(&request["tabId"])?.id.clone()];
    // A child is always stored after its parent.
    document.tabs.retain(|tab| {
        let goes = gone.contains(&tab.id) || tab.parent.as_ref().is_some_and(|parent| gone.contains(parent));
        gone.extend(goes.then(|| tab.id.clone()));
        !goes
    });
    require(!document.tabs.is_empty(), "The last tab of a document cannot be deleted.")
}

pub fn rename_tab(document: &mut Document, request: &Value) -> Result<(), Error> {
    Mask::of_request("docs", "TabProperties", request)?;
    if request["fields"] != "title" {
        return Err(Error::not_emulated("changing a tab's properties other than its title"));
    }
    let given = &request["tabProperties"];
    document.tab(&given["tabId"])?.title = string(&given["title"]).to_owned();
    Ok(())
}

/// The key of a header's or footer's id, and that of the default one in the document style.
fn margin_keys(role: Role) -> (&'static str, &'static str) {
    if role == Role::Header { ("headerId", "defaultHeaderId") } else { ("footerId", "defaultFooterId") }
}

/// Creates a header or a footer.
pub fn create_margin(document: &mut Document, request: &Value, role: Role) -> Result<Value, Error> {
    require(request["type"] == "DEFAULT", "A header or footer type must be specified.")?;
    let location = &request["sectionBreakLocation"];
    let (index, (id_key, style_key), id) = (number(&location["index"])?, margin_keys(role), object_id("kix"));
    let newline = Unit::plain(Kind::Newline(normal_paragraph(&mut document.props)), false);
    let exists = "A default header or footer of this kind already exists.";
    if index == 0 {
        let style = &mut document.tab(&location["tabId"])?.shared.document_style;
        require(style[style_key].is_null(), exists)?;
        style[style_key] = json!(id);
    } else {
        let place = document.place(location)?;
        let kind = (index < place.segment.units.len()).then(|| place.segment.units[index].kind);
        let Some(Kind::SectionBreak(style)) = kind else {
            return Err(Error::bad_request("The location must be that of a section break."));
        };
        require(place.props[style][style_key].is_null(), exists)?;
        let style = place.props.change(style, |style| style[style_key] = json!(id));
        place.segment.units[index].kind = Kind::SectionBreak(style);
    }
    let tab = document.tab(&location["tabId"])?;
    tab.segments.push(Segment::new(id.clone(), role, &[newline]));
    Ok(json!({id_key: id}))
}

pub fn delete_margin(document: &mut Document, request: &Value, role: Role) -> Result<(), Error> {
    let (tab, (id_key, style_key)) = (document.tab(&request["tabId"])?, margin_keys(role));
    let id = string(&request[id_key]);
    let position = tab.segments.iter().position(|segment| segment.id == id && segment.role == role);
    tab.segments
        .remove(position.ok_or_else(|| Error::bad_request(format!("Segment with ID {id} was not found.")))?);
    if tab.shared.document_style[style_key] == id {
        remove(&mut tab.shared.document_style, &[style_key]);
    }
    let body = document.place(&json!({"tabId": request["tabId"]}))?;
    for index in 0..body.segment.units.len() {
        if let Kind::SectionBreak(style) = body.segment.units[index].kind
            && body.props[style][style_key] == id
        {
            body.segment.units[index].kind =
                Kind::SectionBreak(body.props.change(style, |style| remove(style, &[style_key])));
        }
    }
    Ok(())
}

pub fn create_footnote(document: &mut Document, request: &Value) -> Result<Value, Error> {
    let (mut place, at) = document.insertion_point(request)?;
    require(place.segment.role == Role::Body, "Footnote references can only be inserted in the body.")?;
    let id = object_id("kix");
    place.insert_object(at, json!({"footnoteReference": {"footnoteId": id}}));
    let content = [Kind::Text(b' '.into()), Kind::Newline(normal_paragraph(place.props))];
    let location = request.get("location").unwrap_or(&request["endOfSegmentLocation"]);
    let footnote = Segment::new(id.clone(), Role::Footnote, &content.map(|kind| Unit::plain(kind, false)));
    document.tab(&location["tabId"])?.segments.push(footnote);
    Ok(json!({"footnoteId": id}))
}

/// A footnote goes when its reference is deleted.
pub fn drop_uncited_footnotes(document: &mut Document) {
    for tab in
        document.tabs.iter_mut().filter(|tab| tab.segments.iter().any(|one| one.role == Role::Footnote))
    {
        let body = &tab.segments[0].units;
        let cited = (0..body.len()).filter_map(|index| match body[index].kind {
            Kind::Object(element) => document.props[element]["footnoteReference"]["footnoteId"].as_str(),
            _ => None,
        });
        let cited: std::collections::HashSet<&str> = cited.collect();
        tab.segments.retain(|segment| segment.role != Role::Footnote || cited.contains(segment.id.as_str()));
    }
}

pub fn create_named_range(document: &mut Document, request: &Value) -> Result<Value, Error> {
    let name = string(&request["name"]).to_owned();
    require((1..=256).contains(&name.encode_utf16().count()), "The name must have 1 to 256 characters.")?;
    let ((place, range), id) = (document.span(&request["range"])?, object_id("kix"));
    place.segment.named_ranges.push(NamedRange { id: id.clone(), name, range });
    Ok(json!({"namedRangeId": id}))
}

pub fn delete_named_range(document: &mut Document, request: &Value) -> Result<(), Error> {
    document.each_place(&request["tabsCriteria"], |place| {
        let ranges = &mut place.segment.named_ranges;
        ranges.retain(|named| request["name"] != named.name && request["namedRangeId"] != named.id);
        Ok(())
    })
}
