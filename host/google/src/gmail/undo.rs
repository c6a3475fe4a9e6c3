//! What is read around a write to Gmail, and what undoing it may touch.

use std::collections::BTreeSet;

use gatehouse_packer::Class;
use gatehouse_undo::pages::{is_whole, next_page, pages};
use serde_json::Value;

use crate::json::{body, has_key_besides, items, text};
use crate::request::GoogleRequest;
use crate::undo::Undoable::{No, Wholly};
use crate::undo::{Capture, Read, Record, Step, Undo};

pub const UNDO: Undo = Undo {
    methods: &[
        ("users.drafts.create", Wholly),
        ("users.drafts.delete", Wholly),
        ("users.drafts.send", No),
        ("users.drafts.update", Wholly),
        ("users.labels.create", Wholly),
        ("users.labels.delete", Wholly),
        ("users.labels.patch", Wholly),
        ("users.messages.batchDelete", No),
        ("users.messages.batchModify", Wholly),
        ("users.messages.send", No),
        ("users.settings.filters.create", Wholly),
        ("users.settings.filters.delete", Wholly),
        ("users.settings.updateVacation", Wholly),
        ("users.threads.modify", Wholly),
    ],
    reserved: &[HISTORY],
    file_makers: &[],
    adopts: |_| false,
    capture,
    further,
    shortfall,
    amend,
    after,
    items: |record| changed(record).into_iter().chain(labels_used(record)).collect(),
    step,
};

const HISTORY: &str = "gmail.users.history.list";
const MODIFY: &str = "gmail.users.messages.batchModify";
const GET_DRAFT: &str = "gmail.users.drafts.get";

/// So many reads go as one batch. The labels of more messages are worked out from the mailbox's history.
const BATCH: usize = 25;

/// A page has 500 messages. If a deleted label was on more, undo puts it back only on the newest.
const MOST_PAGES: usize = 40;

fn action(method: &str) -> &str {
    method.trim_start_matches("gmail.users.")
}

fn capture(request: &GoogleRequest) -> Capture {
    let (id, body) = (request.param("id").unwrap_or_default(), body(request));
    let draft = || Read::new("draft", GET_DRAFT, &[("id", id), ("format", "raw")]);
    let label = || Read::new("label", "gmail.users.labels.get", &[("id", id)]);
    match action(request.method.id) {
        "messages.batchModify" | "threads.modify" => relabelling(request),
        "drafts.create" => Capture::wholly(Vec::new()).needing(&[GET_DRAFT]),
        "drafts.update" | "drafts.delete" => Capture::wholly(vec![draft()]),
        "labels.create" => Capture::wholly(Vec::new()).needing(&["gmail.users.messages.list"]),
        "labels.patch" => Capture::wholly(vec![label()]),
        "labels.delete" => {
            let filters = Read::new("filters", "gmail.users.settings.filters.list", &[]);
            Capture::wholly(vec![label(), labelled("labelled".into(), id, ""), filters]).needing(&[MODIFY])
        }
        "settings.filters.create" if !text(&body["action"]["forward"]).is_empty() => {
            Capture::partly("mail that the filter has forwarded by then cannot be recalled", Vec::new())
        }
        "settings.filters.create" => Capture::wholly(Vec::new()),
        // A filter never changes, so any copy of it is current.
        "settings.filters.delete" => Capture::wholly(vec![
            Read::new("filter", "gmail.users.settings.filters.get", &[("id", id)]).unless_known(|_, _| true),
        ]),
        "settings.updateVacation" => {
            let before = vec![Read::new("vacation", "gmail.users.settings.getVacation", &[])];
            if body["enableAutoReply"] == true {
                Capture::partly("replies that have gone out by then cannot be recalled", before)
            } else {
                Capture::wholly(before)
            }
        }
        "drafts.send" => Capture {
            before: vec![Read::new("draft", GET_DRAFT, &[("id", text(&body["id"])), ("format", "metadata")])],
            ..Capture::no("sent mail cannot be recalled")
        },
        "messages.send" => Capture::no("sent mail cannot be recalled"),
        "messages.batchDelete" => Capture::no("Gmail deletes these messages for good"),
        _ => Capture::no("undo does not know this kind of write"),
    }
}

fn relabelling(request: &GoogleRequest) -> Capture {
    let body = body(request);
    let (added, removed) = (items(&body["addLabelIds"]), items(&body["removeLabelIds"]));
    let mut reads = Vec::new();
    if added.iter().chain(removed).any(|label| text(label).trim().starts_with("Label_")) {
        reads.push(Read::new("labels", "gmail.users.labels.list", &[("fields", "labels(id,name)")]));
    }
    let lists = |labels: &[Value], label| labels.iter().any(|id| text(id).trim().eq_ignore_ascii_case(label));
    // Gmail may then take the mail out of the inbox by itself, which only its history shows.
    let may_do_more = (lists(added, "TRASH") || lists(added, "SPAM")) && !lists(removed, "INBOX");
    let ids = items(&body["ids"]);
    if let Some(id) = request.param("id") {
        let params = [("id", id), ("format", "minimal"), ("fields", "messages(id,labelIds)")];
        reads.push(Read::new("thread", "gmail.users.threads.get", &params));
    } else if ids.len() + reads.len() > BATCH || may_do_more {
        reads.push(Read::new("profile", "gmail.users.getProfile", &[("fields", "historyId")]));
    } else {
        reads.extend(ids.iter().map(text).collect::<BTreeSet<_>>().into_iter().map(|id| {
            let params = [("id", id), ("format", "minimal"), ("fields", "id,labelIds")];
            Read::new(format!("message {id}"), "gmail.users.messages.get", &params).optional()
        }));
    }
    let capture = if has_key_besides(body, &["ids", "addLabelIds", "removeLabelIds"]) {
        Capture::partly("classification labels are not recorded", reads)
    } else {
        Capture::wholly(reads)
    };
    capture.needing(&[MODIFY])
}

fn labelled(name: String, label: &str, token: &str) -> Read {
    let params = [
        ("labelIds", label),
        ("includeSpamTrash", "true"),
        ("maxResults", "500"),
        ("fields", "nextPageToken,messages(id)"),
        ("pageToken", token),
    ];
    Read::new(name, "gmail.users.messages.list", &params)
}

fn further(record: &Record) -> Vec<Read> {
    let label = record.param("id").filter(|_| action(&record.method) == "labels.delete");
    let next = label.zip(next_page(&record.before, "labelled", MOST_PAGES));
    Vec::from_iter(next.map(|(label, (name, token))| labelled(name, label, token)))
}

fn shortfall(record: &Record) -> Option<&'static str> {
    let is_cut = record.before.contains_key("labelled") && !is_whole(&record.before, "labelled");
    is_cut.then_some("the label is on more messages than the journal records")
}

fn amend(request: &mut GoogleRequest, _: &Record) {
    match action(request.method.id) {
        "threads.modify" => request.ask_for("messages(id,labelIds)"),
        "drafts.create" | "drafts.update" => request.ask_for("id,message(id,threadId,labelIds)"),
        "labels.create" | "labels.patch" | "settings.filters.create" | "settings.updateVacation" => {
            request.ask_for("*");
        }
        _ => {}
    }
}

fn after(record: &Record) -> Vec<Read> {
    let start = record.before("profile")["historyId"].as_str();
    let page = |(start, (name, token))| {
        let params = [
            ("startHistoryId", start),
            ("historyTypes", "labelAdded"),
            ("historyTypes", "labelRemoved"),
            ("maxResults", "500"),
            ("fields", "historyId,nextPageToken,history(labelsAdded,labelsRemoved)"),
            ("pageToken", token),
        ];
        Read::new(name, HISTORY, &params)
    };
    Vec::from_iter(start.zip(next_page(&record.after, "history", MOST_PAGES)).map(page))
}

fn item(kind: &str, id: &str) -> Option<String> {
    (!id.is_empty()).then(|| format!("{kind}:{id}"))
}

fn each<'a>(kind: &'a str, resources: &'a Value) -> impl Iterator<Item = String> {
    items(resources).iter().filter_map(move |one| item(kind, one.as_str().unwrap_or(text(&one["id"]))))
}

fn changed(record: &Record) -> BTreeSet<String> {
    let id = record.param("id").unwrap_or(text(&record.answer()["id"]));
    match action(&record.method) {
        "messages.batchModify" | "messages.batchDelete" => each("message", &record.body["ids"]).collect(),
        "threads.modify" => each("message", &record.before("thread")["messages"]).collect(),
        "drafts.create" | "drafts.update" | "drafts.delete" => {
            let message = item("message", text(&record.answer()["message"]["id"]));
            item("draft", id).into_iter().chain(message).collect()
        }
        "labels.create" | "labels.patch" => item("label", id).into_iter().collect(),
        "labels.delete" => {
            let messages =
                pages(&record.before, "labelled").flat_map(|page| each("message", &page["messages"]));
            let filters = filters_using(record).filter_map(|filter| item("filter", text(&filter["id"])));
            messages.chain(filters).chain(item("label", id)).collect()
        }
        "settings.filters.create" | "settings.filters.delete" => item("filter", id).into_iter().collect(),
        "settings.updateVacation" => ["setting:vacation".to_owned()].into(),
        _ => BTreeSet::new(),
    }
}

fn labels_used(record: &Record) -> impl Iterator<Item = String> {
    let change = record.body.get("action").unwrap_or(&record.body);
    let labels = ["addLabelIds", "removeLabelIds"].into_iter().flat_map(|key| each("in:label", &change[key]));
    labels.filter(|label| label.starts_with("in:label:Label_"))
}

/// The filters that name the label which `record` deleted.
fn filters_using(record: &Record) -> impl Iterator<Item = &Value> {
    items(&record.before("filters")["filter"]).iter().filter(|filter| {
        let labels = ["addLabelIds", "removeLabelIds"].map(|key| items(&filter["action"][key]));
        labels.into_iter().flatten().any(|label| label.as_str() == record.param("id"))
    })
}

fn step(request: &GoogleRequest, record: &Record) -> Option<Step> {
    let (id, body) = (request.param("id").unwrap_or_default(), body(request));
    Some(match (action(request.method.id), action(&record.method)) {
        (
            "messages.batchModify",
            "messages.batchModify" | "threads.modify" | "labels.delete" | "drafts.update" | "drafts.delete",
        ) => Step::on(each("message", &body["ids"])),
        ("drafts.delete", "drafts.create") | ("drafts.update", "drafts.update") => {
            Step::on(item("draft", id))
        }
        ("labels.delete", "labels.create") | ("labels.patch", "labels.patch") => Step::on(item("label", id)),
        ("drafts.create", "drafts.delete") | ("labels.create", "labels.delete") => Step::default(),
        ("settings.filters.delete", "settings.filters.create" | "labels.delete") => {
            Step::on(item("filter", id))
        }
        ("settings.filters.create", "settings.filters.delete" | "labels.delete") => {
            let forward = text(&body["action"]["forward"]);
            let mut recorded = filters_using(record).chain(record.before.get("filter"));
            recorded.find(|old| {
                old["criteria"] == body["criteria"] && text(&old["action"]["forward"]) == forward
            })?;
            Step { readmits: (!forward.is_empty()).then_some(Class::Share), ..Step::default() }
        }
        ("settings.updateVacation", "settings.updateVacation") => Step::on(item("setting", "vacation")),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn step_of(method: &str, id: Option<&str>, body: Value, record: &Record) -> Option<Step> {
        let params = Vec::from_iter(id.map(|id| ("id", id)));
        let mut request = GoogleRequest::of_host(&format!("gmail.users.{method}"), &params).unwrap();
        request.body = Some(body);
        step(&request, record)
    }

    #[test]
    fn a_new_draft_is_known_by_googles_answer_and_not_by_the_body() {
        let record = Record {
            method: "gmail.users.drafts.create".into(),
            body: json!({"id": "victim"}),
            answer: Some(json!({"id": "made"})),
            ..Record::default()
        };
        assert_eq!(changed(&record), ["draft:made".to_owned()].into());
        assert!(changed(&Record { answer: None, ..record.clone() }).is_empty());
        assert!(step_of("drafts.delete", Some("made"), Value::Null, &record).is_some());
        for method in ["messages.batchDelete", "messages.send", "drafts.send", "drafts.create"] {
            assert_eq!(step_of(method, None, json!({}), &record), None, "{method}");
        }
    }

    #[test]
    fn a_filter_comes_back_only_with_the_forwarding_that_it_had() {
        let filter = |to: &str| json!({"criteria": {"from": "a"}, "action": {"forward": to}});
        let record = Record {
            method: "gmail.users.settings.filters.delete".into(),
            before: [("filter".to_owned(), filter("ann@example.com"))].into(),
            ..Record::default()
        };
        let create = |to| step_of("settings.filters.create", None, filter(to), &record);
        assert_eq!(create("ann@example.com").unwrap().readmits, Some(Class::Share));
        assert_eq!(create("eve@example.com"), None);
    }
}
