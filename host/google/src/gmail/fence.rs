//! Gmail under a fence.

use gatehouse_packer::Class;
use serde_json::Value;

use super::search::{self, strip_labels};
use super::view::{View, bears};
use crate::fence::entry::Area;
use crate::fence::rule::{Fencing, Rule};
use crate::fence::survey::{Refusal, Survey, anonymous};
use crate::json::{body, items, text};
use crate::reads::object;
use crate::request::GoogleRequest;

pub const FENCE: Fencing = Fencing {
    area: Area::Gmail,
    lookup: Some("gmail.users.threads.get"),
    rules: &[
        (
            Rule::Names,
            &[
                "users.drafts.delete",
                "users.drafts.get",
                "users.drafts.send",
                "users.drafts.update",
                "users.labels.delete",
                "users.labels.get",
                "users.labels.patch",
                "users.messages.attachments.get",
                "users.messages.batchDelete",
                "users.messages.batchModify",
                "users.messages.get",
                "users.threads.get",
                "users.threads.modify",
            ],
        ),
        (Rule::Creates, &["users.drafts.create", "users.labels.create", "users.messages.send"]),
        (Rule::Lists, &["users.drafts.list", "users.messages.list", "users.threads.list"]),
        (Rule::Filtered, &["users.getProfile", "users.labels.list"]),
        (Rule::Neutral, &["users.settings.sendAs.list"]),
        (
            Rule::Unscoped,
            &[
                "users.history.list",
                "users.settings.filters.create",
                "users.settings.filters.delete",
                "users.settings.filters.get",
                "users.settings.filters.list",
                "users.settings.forwardingAddresses.list",
                "users.settings.getAutoForwarding",
                "users.settings.getVacation",
                "users.settings.updateVacation",
            ],
        ),
    ],
    bars: |_, _| None,
    look_ahead: |survey, reads| Box::pin(look_ahead(survey, reads)),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |survey, request| Box::pin(search::listing(survey, request)),
    needed_fields: |method| match method.id.trim_start_matches("gmail.users.") {
        "threads.get" => "messages(id,labelIds)",
        "labels.list" => "labels(id)",
        "labels.create" | "labels.patch" => "id,name",
        "drafts.create" | "drafts.update" => "id,message(id)",
        "messages.send" | "drafts.send" => "id",
        _ => "",
    },
    filter: |survey, request, answer| Box::pin(filter(survey, request, answer)),
    made,
};

fn action(request: &GoogleRequest) -> &'static str {
    request.method.id.trim_start_matches("gmail.users.")
}

/// Labels have the same few ids in every mailbox, so one is known by its name too.
fn label_mark(label: &Value) -> String {
    format!("label:{}:{}", text(&label["id"]), text(&label["name"]))
}

fn made(request: &GoogleRequest, answer: &Value) -> Vec<String> {
    let mark = |kind: &str, id: &Value| id.as_str().map(|id| format!("{kind}:{id}"));
    match action(request) {
        "labels.create" => vec![label_mark(answer)],
        "messages.send" | "drafts.send" => Vec::from_iter(mark("message", &answer["id"])),
        "drafts.create" => mark("draft", &answer["id"])
            .into_iter()
            .chain(mark("message", &answer["message"]["id"]))
            .collect(),
        _ => Vec::new(),
    }
}

async fn look_ahead(survey: &Survey<'_>, reads: Vec<&GoogleRequest>) -> Result<(), Refusal> {
    let named = |wanted: &str, name: &str| -> Vec<_> {
        reads.iter().filter(|read| action(read) == wanted).filter_map(|read| read.param(name)).collect()
    };
    let drafted = survey.messages_of_drafts(&named("drafts.get", "id")).await?;
    let drafted = drafted.iter().map(String::as_str).collect();
    let messages = [named("messages.get", "id"), named("messages.attachments.get", "messageId"), drafted];
    survey.messages(&messages.concat()).await?;
    survey.threads(&named("threads.get", "id")).await.map(drop)
}

fn strings<'a>(body: &'a Value, key: &str) -> Vec<&'a str> {
    items(&body[key]).iter().map(text).collect()
}

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    let (request, sent) = (&*request, body(request));
    if !survey.fence.restricts(Area::Gmail) {
        return Ok(());
    }
    let (id, message) = (request.param("id").unwrap_or_default(), sent.get("message").unwrap_or(sent));
    let changed =
        [strings(sent, "addLabelIds"), strings(sent, "removeLabelIds"), strings(message, "labelIds")];
    let labels: Vec<_> = request.values("labelIds").chain(changed.concat()).collect();
    let view = survey.view(&labels).await?;
    labels.iter().try_for_each(|label| view.use_label(label))?;

    let (view, messages) = match action(request) {
        "getProfile" | "labels.list" | "drafts.list" | "messages.list" | "threads.list" => return Ok(()),
        "labels.get" | "labels.create" | "labels.patch" | "labels.delete" => {
            return label(survey, request).await;
        }
        "messages.send" | "drafts.create" => return join_thread(survey, message).await,
        "drafts.get" | "drafts.delete" | "drafts.update" | "drafts.send" => {
            let ids: Vec<_> = request.param("id").into_iter().chain(sent["id"].as_str()).collect();
            if ids.is_empty() {
                return Err(Refusal::missing(None));
            }
            for id in ids {
                draft(survey, id, request.method.class != Class::Read).await?;
            }
            return join_thread(survey, message).await;
        }
        "threads.get" | "threads.modify" => {
            let (view, threads) = survey.threads(&[id]).await?;
            let messages = view.messages(threads[id].as_deref())?.to_vec();
            (view, messages)
        }
        "messages.get" => visible(survey, &[id]).await?,
        "messages.attachments.get" => visible(survey, &Vec::from_iter(request.param("messageId"))).await?,
        "messages.batchModify" | "messages.batchDelete" => visible(survey, &strings(sent, "ids")).await?,
        _ => return Err(Refusal::unknown(request.method)),
    };
    if request.method.class == Class::Read {
        return Ok(());
    }
    for message in &messages {
        change(survey, &view, message, false)?;
        stays_inside(&view, message, sent)?;
    }
    Ok(())
}

/// The messages, if all of them exist for the plugin.
async fn visible(survey: &Survey<'_>, ids: &[&str]) -> Result<(View, Vec<Value>), Refusal> {
    let (view, verdicts) = survey.messages(ids).await?;
    let mut refusals: Vec<_> = Vec::new();
    let messages =
        verdicts.into_iter().filter_map(|verdict| verdict.map_err(|it| refusals.push(it)).ok()).collect();
    // A hidden message goes on record even where a missing one comes first.
    refusals.into_iter().max_by_key(|refusal| refusal.reason.is_some()).map_or(Ok((view, messages)), Err)
}

fn locking<'a>(view: &'a View, message: &Value, is_made: bool) -> Option<&'a str> {
    let id = text(&message["id"]);
    let is_made = is_made || view.made.contains(&format!("message:{id}"));
    view.bounds.locking(&|label| bears(message, label), is_made).filter(|_| !view.was_made_inside(id))
}

fn change(survey: &Survey<'_>, view: &View, message: &Value, is_made: bool) -> Result<(), Refusal> {
    let what = format!("message {}", text(&message["id"]));
    if let Some(source) = locking(view, message, is_made) {
        return Err(Refusal::locked(&what, source));
    }
    survey.decide(&what, || view.bounds.reasons(&|label| bears(message, label), true));
    Ok(())
}

/// Taking off the label by which a message is inside would move it out. Gmail's own labels may go, or a fence
/// around the inbox could archive nothing.
fn stays_inside(view: &View, message: &Value, change: &Value) -> Result<(), Refusal> {
    let (added, removed) = (strings(change, "addLabelIds"), strings(change, "removeLabelIds"));
    let is_own = |id: &str| view.label(id).is_some_and(|label| label["type"] != "system");
    let stays =
        |id: &str| (bears(message, id) || added.contains(&id)) && !(removed.contains(&id) && is_own(id));
    let mut zones = view.bounds.within.iter().chain(&view.bounds.write_within);
    match zones.find(|zone| zone.ids().any(|id| bears(message, id)) && !zone.ids().any(stays)) {
        Some(zone) => {
            Err(Refusal::openly(format!("taking that label off would move mail out of {}", zone.source)))
        }
        None => Ok(()),
    }
}

async fn draft(survey: &Survey<'_>, id: &str, is_changed: bool) -> Result<(), Refusal> {
    let held = survey.messages_of_drafts(&[id]).await?.pop().ok_or_else(|| Refusal::missing(None))?;
    let (view, messages) = visible(survey, &[&held]).await?;
    let is_made = view.made.contains(&format!("draft:{id}"));
    messages.iter().filter(|_| is_changed).try_for_each(|message| change(survey, &view, message, is_made))
}

/// A new message may join a thread that exists, if the fence lets it be made there.
async fn join_thread(survey: &Survey<'_>, message: &Value) -> Result<(), Refusal> {
    let Some(id) = message["threadId"].as_str().filter(|id| !id.is_empty()) else {
        survey.decide("the message", || "in a thread of its own, which is born inside the fence".to_owned());
        return Ok(());
    };
    let (view, threads) = survey.threads(&[id]).await?;
    let messages = view.messages(threads[id].as_deref())?;
    let open = messages.iter().find(|message| locking(&view, message, true).is_none());
    change(survey, &view, open.unwrap_or(&messages[0]), true)
}

async fn label(survey: &Survey<'_>, request: &GoogleRequest) -> Result<(), Refusal> {
    let id = request.param("id");
    let view = survey.view(id.as_slice()).await?;
    let label = id.map(|id| view.see_label(id)).transpose()?;
    if request.method.class == Class::Read {
        return Ok(());
    }
    if body(request)["id"].as_str().is_some_and(|given| Some(given) != id) {
        return Err(Refusal::openly("a label cannot be given another id"));
    }
    let name = body(request)["name"].as_str();
    if name.is_some_and(|name| view.barring_name(name.trim()).is_some()) {
        return Err(Refusal::openly("no label can have that name"));
    }
    survey.decide("the label", || "inside the fence".to_owned());
    let (Some(id), Some(label)) = (id, label) else { return Ok(()) };
    let deletes = action(request) == "labels.delete";
    if view.bounds.is_entry(id) && (deletes || name.is_some_and(|name| label["name"] != name)) {
        return Err(Refusal::openly("the label defines the fence, so it keeps its name"));
    }
    let is_made = view.made.contains(&label_mark(label));
    if let Some(source) =
        view.bounds.locking(&|other| other == id, is_made).filter(|_| !view.was_made_inside(id))
    {
        return Err(Refusal::locked("the label", source));
    }
    if deletes { comes_off_only_inside(survey, id).await } else { Ok(()) }
}

/// Deleting a label changes every message that bears it.
async fn comes_off_only_inside(survey: &Survey<'_>, label: &str) -> Result<(), Refusal> {
    let params = [("labelIds", label), ("includeSpamTrash", "true"), ("maxResults", "500")];
    let list = survey.reads.whole_list("gmail.users.messages.list", &params, "messages", 2).await;
    let refusal = || Refusal::openly("the label is on mail that cannot be changed, or on too much to check");
    let listed = list.map_err(anonymous)?.ok_or_else(refusal)?;
    let ids: Vec<_> = listed.iter().map(|message| survey.learn_message(message)).collect();
    let (view, verdicts) = survey.messages(&ids.iter().map(String::as_str).collect::<Vec<_>>()).await?;
    let is_open =
        |verdict: &Result<Value, _>| verdict.as_ref().is_ok_and(|it| locking(&view, it, false).is_none());
    if verdicts.iter().all(is_open) { Ok(()) } else { Err(refusal()) }
}

async fn filter(survey: &Survey<'_>, request: &GoogleRequest, answer: &mut Vec<u8>) -> Result<(), Refusal> {
    let action = action(request);
    if matches!(action, "messages.attachments.get" | "settings.sendAs.list") {
        return Ok(());
    }
    let mut json = object(answer)?;
    let is_read = request.method.class == Class::Read;
    let listed = items(&json["labels"]).iter().map(|label| text(&label["id"]));
    let borne = items(&json["messages"]).iter().flat_map(|message| strings(message, "labelIds"));
    let view = survey.view(&listed.chain(borne).filter(|_| is_read).collect::<Vec<_>>()).await?;
    match action {
        // A message may have arrived since the check.
        "threads.get" => _ = view.messages(Some(&json))?,
        "labels.list" => {
            if let Some(Value::Array(labels)) = json.get_mut("labels") {
                labels.retain(|label| view.shows_label(text(&label["id"])));
            }
        }
        "messages.send" | "drafts.send" | "drafts.create" | "drafts.update" | "labels.create" => {
            let id = text(&json.get("message").unwrap_or(&json)["id"]);
            survey.made.add(Vec::from_iter(view.made_inside_mark(id))).await;
        }
        "labels.patch"
            if view.label(text(&json["id"])).is_some_and(|old| view.made.contains(&label_mark(old))) =>
        {
            survey.made.add(vec![label_mark(&json)]).await;
        }
        _ => {}
    }
    if action.starts_with("labels.") && !is_read {
        survey.memory.labels.forget();
    }
    if survey.fence.hides(Area::Gmail) {
        strip_labels(&view, &mut json);
        let counts = ["messagesTotal", "messagesUnread", "threadsTotal", "threadsUnread"];
        if let Some(members) = json.as_object_mut() {
            members.retain(|key, _| {
                !counts.contains(&key.as_str()) && (action, key.as_str()) != ("getProfile", "historyId")
            });
        }
    }
    *answer = json.to_string().into();
    Ok(())
}
