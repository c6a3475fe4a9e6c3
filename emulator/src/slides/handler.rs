//! Routes each Slides method, and each request of a batch, to the code that answers it.

use serde_json::{Value, json};

use super::{elements, pages};
use crate::call::{Call, Reply};
use crate::drive::{Content, Drive, Role, grey_png};
use crate::error::{Error, require};
use crate::json::{items, only_member, string};
use crate::presentation::deck::Deck;
use crate::stamps::new_id;

/// Where a thumbnail's `contentUrl` leads. It takes no token.
pub(crate) const THUMBNAILS: &str = "/slides-thumbnail/";

/// Answers a call to this service.
pub fn handle(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    if call.method == "slides.presentations.create" {
        let title = call.body["title"].as_str().filter(|title| !title.is_empty());
        let deck = Deck::default();
        let file = drive.add(title.unwrap_or("Untitled presentation"), Content::Deck(deck.clone()));
        return Ok(deck.render(&file.id, &file.name).into());
    }
    let id = call.required("presentationId");
    let file = drive.reach(call, id, Role::Reader).map_err(|_| Error::no_such_entity())?;
    let Content::Deck(deck) = &file.content else {
        return Err(Error::wrong_file_type());
    };
    let may_edit = drive.may(file, Role::Writer);
    match call.method {
        "slides.presentations.get" => {
            let mut answer = deck.render(id, &file.name);
            if !may_edit && let Some(members) = answer.as_object_mut() {
                members.shift_remove("revisionId");
            }
            Ok(answer.into())
        }
        "slides.presentations.pages.getThumbnail" => {
            if deck.slides.iter().all(|slide| slide["objectId"] != call.required("pageObjectId")) {
                return Err(Error::no_such_entity());
            }
            let width = match call.given("thumbnailProperties.thumbnailSize") {
                Some("SMALL") => 200,
                Some("MEDIUM") => 800,
                _ => 1600,
            };
            let link = format!("https://lh7-us.googleusercontent.com{THUMBNAILS}{}=s{width}", new_id(24));
            Ok(json!({"width": width, "height": width * 9 / 16, "contentUrl": link}).into())
        }
        "slides.presentations.batchUpdate" if !may_edit => Err(Error::no_permission()),
        "slides.presentations.batchUpdate" => {
            let mut draft = deck.clone();
            let replies = apply(drive, &mut draft, &call.body)?;
            let answer = json!({"presentationId": id, "replies": replies, "writeControl": {"requiredRevisionId": draft.revision}});
            drive.file_mut(id)?.content = Content::Deck(draft);
            drive.content_changed(id);
            Ok(answer.into())
        }
        other => Err(Error::not_emulated(other)),
    }
}

pub(crate) fn thumbnail(path: &str) -> Reply {
    let width =
        path.rsplit_once("=s").and_then(|(_, width)| width.parse().ok()).unwrap_or(1600).clamp(16, 1600);
    Reply::media("image/png", grey_png(width, width * 9 / 16))
}

pub(super) fn apply(drive: &Drive, deck: &mut Deck, body: &Value) -> Result<Vec<Value>, Error> {
    let required = string(&body["writeControl"]["requiredRevisionId"]);
    require(
        required.is_empty() || required == deck.revision,
        format!("The required revision ID '{required}' does not match the latest revision."),
    )?;
    require(!items(&body["requests"]).is_empty(), "Must specify at least one request.")?;
    let mut replies = Vec::new();
    for (position, request) in items(&body["requests"]).iter().enumerate() {
        let (kind, request) = only_member(request)
            .ok_or_else(|| Error::bad_request(format!("Invalid requests[{position}]: No request set.")))?;
        let reply = run(drive, deck, kind, request)
            .map_err(|error| error.context(&format!("Invalid requests[{position}].{kind}")))?;
        replies.push(reply.map_or_else(|| json!({}), |reply| json!({kind: reply})));
    }
    deck.revision = new_id(14);
    Ok(replies)
}

fn run(drive: &Drive, deck: &mut Deck, kind: &str, request: &Value) -> Result<Option<Value>, Error> {
    let made = |id: String| Some(json!({"objectId": id}));
    match kind {
        "createSlide" => return pages::create(deck, request).map(made),
        "createImage" | "createLine" | "createShape" | "createTable" => {
            return elements::create(drive, deck, kind, request).map(made);
        }
        "groupObjects" => return elements::group(deck, request).map(made),
        "replaceAllText" => return pages::replace_text(deck, request).map(Some),
        "deleteObject" => pages::delete(deck, &request["objectId"])?,
        "updateSlidesPosition" => pages::reposition(deck, request)?,
        "updatePageElementsZOrder" => elements::bring_to_front(deck, request)?,
        "createParagraphBullets"
        | "deleteParagraphBullets"
        | "deleteText"
        | "insertText"
        | "updateParagraphStyle"
        | "updateTextStyle" => deck.text(request)?.apply(kind, request)?,
        _ => elements::update(deck, kind, request)?,
    }
    Ok(None)
}
