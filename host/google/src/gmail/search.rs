//! Gmail's lists under a fence.

use serde_json::Value;

use super::view::View;
use crate::fence::bounds::Zone;
use crate::fence::listing::Listing;
use crate::fence::survey::{Refusal, Survey};
use crate::json::text;
use crate::request::GoogleRequest;

pub async fn listing(survey: &Survey<'_>, request: &GoogleRequest) -> Result<Listing, Refusal> {
    let view = survey.view(&[]).await?;
    let (key, needed) = match request.method.id {
        "gmail.users.messages.list" => ("messages", "id,threadId"),
        "gmail.users.threads.list" => ("threads", "id"),
        "gmail.users.drafts.list" => ("drafts", "id,message(id,threadId)"),
        _ => return Err(Refusal::unknown(request.method)),
    };
    let mut source = request.bare_copy();
    let barred = view.bounds.never.iter().flat_map(Zone::ids);
    let mut terms: Vec<_> = barred.filter_map(|id| Some(format!("-{}", term(&view, id)?))).collect();
    // A draft bears no label of the fence.
    for zone in view.bounds.within.iter().filter(|_| key != "drafts") {
        match zone.ids().collect::<Vec<_>>()[..] {
            [only] if request.values("labelIds").any(|id| id == only) => {}
            [only] => source.add_param("labelIds", only),
            ref several => {
                let choices: Option<Vec<_>> = several.iter().map(|id| term(&view, id)).collect();
                terms.extend(choices.map(|choices| format!("{{{}}}", choices.join(" "))));
            }
        }
    }
    if !terms.is_empty() {
        // The plugin's part goes last, where an open quote cannot take in the host's.
        terms.extend(request.param("q").map(str::to_owned));
        source.set_param("q", terms.join(" "));
    }
    Ok(Listing {
        key,
        needed: needed.to_owned(),
        default_mask: "*",
        size: ("maxResults", 100, 500),
        sources: vec![source],
        is_close: true,
        order: None,
        judge: match key {
            "threads" => |survey, rows| Box::pin(judge_threads(survey, rows)),
            _ => |survey, rows| Box::pin(judge_messages(survey, rows)),
        },
    })
}

/// The search term for a label, if its name is plain enough to be sure of Gmail's spelling.
fn term(view: &View, id: &str) -> Option<String> {
    let name = text(&view.label(id)?["name"]);
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || " /-".contains(letter));
    is_plain.then(|| format!("label:{}", name.to_lowercase().replace([' ', '/'], "-")))
}

async fn judge_threads(survey: &Survey<'_>, rows: &mut [Value]) -> Result<Vec<bool>, Refusal> {
    let ids: Vec<_> = rows.iter().map(|row| text(&row["id"])).collect();
    let (view, threads) = survey.threads(&ids).await?;
    Ok(ids.iter().map(|id| view.messages(threads[*id].as_deref()).is_ok()).collect())
}

/// A row is a message, or a draft that holds one.
async fn judge_messages(survey: &Survey<'_>, rows: &mut [Value]) -> Result<Vec<bool>, Refusal> {
    let ids: Vec<_> =
        rows.iter().map(|row| survey.learn_message(row.get("message").unwrap_or(row))).collect();
    let (view, verdicts) = survey.messages(&ids.iter().map(String::as_str).collect::<Vec<_>>()).await?;
    rows.iter_mut().for_each(|row| strip_labels(&view, row));
    Ok(verdicts.iter().map(Result::is_ok).collect())
}

/// Takes the hidden labels off a message, a draft or a thread's messages.
pub fn strip_labels(view: &View, value: &mut Value) {
    if let Some(Value::Array(ids)) = value.get_mut("labelIds") {
        ids.retain(|id| view.shows_label(text(id)));
    }
    if let Some(message) = value.get_mut("message") {
        strip_labels(view, message);
    }
    if let Some(Value::Array(messages)) = value.get_mut("messages") {
        messages.iter_mut().for_each(|message| strip_labels(view, message));
    }
}
