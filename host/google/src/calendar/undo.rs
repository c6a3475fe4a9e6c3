//! What is read around a write to Calendar, and what undoing it may touch.

use std::collections::BTreeSet;

use gatehouse_packer::Class;
use gatehouse_undo::grants::{CALENDAR_ROLES, widens};
use gatehouse_undo::pages::{next_page, pages};
use serde_json::Value;

use super::inspect::tells_guests;
use crate::json::{body, items, text};
use crate::request::GoogleRequest;
use crate::undo::Undoable::{No, Wholly};
use crate::undo::{Capture, Read, Record, Step, Undo};

pub const UNDO: Undo = Undo {
    methods: &[
        ("acl.delete", Wholly),
        ("acl.insert", Wholly),
        ("calendarList.delete", Wholly),
        ("calendarList.insert", Wholly),
        ("calendarList.patch", Wholly),
        ("calendars.delete", No),
        ("calendars.insert", Wholly),
        ("calendars.patch", Wholly),
        ("events.delete", Wholly),
        ("events.insert", Wholly),
        ("events.move", Wholly),
        ("events.patch", Wholly),
        ("events.quickAdd", Wholly),
    ],
    reserved: &[],
    file_makers: &[],
    adopts: |_| false,
    capture,
    further,
    shortfall: |_| None,
    amend,
    after: |_| Vec::new(),
    items: |record| changed(record).into_iter().chain(calendar_used(record)).collect(),
    step,
};

const GET_EVENT: &str = "calendar.events.get";
const MOST_PAGES: usize = 20;

fn action(method: &str) -> &str {
    method.trim_start_matches("calendar.")
}

fn capture(request: &GoogleRequest) -> Capture {
    let (calendar, body) = (request.param("calendarId").unwrap_or_default(), body(request));
    let details = || Read::new("calendar", "calendar.calendars.get", &[("calendarId", calendar)]);
    let listing = |id| Read::new("listing", "calendar.calendarList.get", &[("calendarId", id)]);
    match action(request.method.id) {
        event if event.starts_with("events.") => of_event(request),
        "calendars.insert" => Capture::wholly(Vec::new()).needing(&["calendar.events.list"]),
        "calendars.patch" => Capture::wholly(vec![details()]),
        "calendarList.insert" => Capture::wholly(vec![listing(text(&body["id"])).optional()]),
        "calendarList.patch" | "calendarList.delete" => Capture::wholly(vec![listing(calendar)]),
        "acl.insert" | "acl.delete" => {
            let before = vec![rules("rules".into(), calendar, "")];
            let is_person = matches!(text(&body["scope"]["type"]), "user" | "group");
            if is_person && request.param("sendNotifications") != Some("false") {
                Capture::partly("Google's mail about the share cannot be recalled", before)
            } else {
                Capture::wholly(before)
            }
        }
        "calendars.delete" => Capture {
            before: vec![details()],
            ..Capture::no("Google deletes the calendar and its events for good")
        },
        _ => Capture::no("undo does not know this kind of write"),
    }
}

fn of_event(request: &GoogleRequest) -> Capture {
    let (event, action) = (body(request), action(request.method.id));
    let mut before = Vec::new();
    if matches!(action, "events.patch" | "events.delete") {
        let params = ["calendarId", "eventId"].map(|name| (name, request.param(name).unwrap_or_default()));
        before.push(Read::new("event", GET_EVENT, &params).unless_known(|write, event| {
            write.conditions.if_match.as_ref().is_some_and(|etag| event["etag"] == *etag)
        }));
    }
    let has_nobody = action == "events.insert" && items(&event["attendees"]).is_empty();
    let declines = ["outOfOfficeProperties", "focusTimeProperties"]
        .iter()
        .any(|status| event[status]["autoDeclineMode"].as_str().is_some_and(|mode| mode != "declineNone"));
    let capture = if declines {
        Capture::partly("invitations that the event declines stay declined", before)
    } else if tells_guests(request) && !has_nobody {
        Capture::partly("Google's mail to the guests cannot be recalled", before)
    } else {
        Capture::wholly(before)
    };
    capture.needing(&[GET_EVENT])
}

fn rules(name: String, calendar: &str, token: &str) -> Read {
    let params = [("calendarId", calendar), ("maxResults", "250"), ("pageToken", token)];
    Read::new(name, "calendar.acl.list", &params)
}

fn further(record: &Record) -> Vec<Read> {
    let (calendar, event) = (record.param("calendarId").unwrap_or_default(), record.before("event"));
    if action(&record.method).starts_with("acl.") {
        let next = next_page(&record.before, "rules", MOST_PAGES);
        return Vec::from_iter(next.map(|(name, token)| rules(name, calendar, token)));
    }
    // Google forgets the changes to single occurrences when their series moves or is deleted.
    let forgets = action(&record.method) == "events.delete"
        || ["start", "end", "recurrence", "status"].iter().any(|member| record.body.get(member).is_some());
    let uid = event["iCalUID"].as_str().filter(|_| forgets && event.get("recurrence").is_some());
    let page = |(uid, (name, token))| {
        let params = [
            ("calendarId", calendar),
            ("iCalUID", uid),
            ("showDeleted", "true"),
            ("maxResults", "2500"),
            ("pageToken", token),
        ];
        Read::new(name, "calendar.events.list", &params)
    };
    Vec::from_iter(uid.zip(next_page(&record.before, "occurrences", MOST_PAGES)).map(page))
}

/// The answer is the record of how the write left the resource, so no mask may cut it.
fn amend(request: &mut GoogleRequest, _: &Record) {
    match action(request.method.id) {
        "events.insert" | "events.quickAdd" | "events.patch" | "events.move" => request.ask_for("*"),
        "calendars.insert" | "calendars.patch" => request.ask_for("id,summary,description,location,timeZone"),
        "calendarList.insert" | "calendarList.patch" => request.ask_for("id,summary,colorId"),
        "acl.insert" => request.ask_for("id"),
        _ => {}
    }
}

fn changed(record: &Record) -> BTreeSet<String> {
    let made = record.answer()["id"].as_str();
    let calendar = record.param("calendarId");
    let item = match action(&record.method).split_once('.') {
        Some(("events", _)) => {
            let listed = pages(&record.before, "occurrences").flat_map(|page| items(&page["items"]));
            let own = listed.filter(|event| event["recurringEventId"].as_str() == record.param("eventId"));
            let ids = own.filter_map(|event| event["id"].as_str()).chain(record.param("eventId").or(made));
            let places = || calendar.into_iter().chain(record.param("destination"));
            return ids.flat_map(|id| places().map(move |place| format!("event:{place}/{id}"))).collect();
        }
        Some(("acl", _)) => calendar
            .zip(record.param("ruleId").or(made))
            .map(|(calendar, id)| format!("rule:{calendar}/{id}")),
        Some(("calendars", _)) => calendar.or(made).map(|id| format!("calendar:{id}")),
        _ => calendar.or(record.body["id"].as_str()).map(|id| format!("listing:{id}")),
    };
    item.into_iter().collect()
}

fn calendar_used(record: &Record) -> Option<String> {
    let calendar = record.param("destination").or(record.param("calendarId"))?;
    Some(format!("in:calendar:{calendar}"))
}

fn step(request: &GoogleRequest, record: &Record) -> Option<Step> {
    let body = body(request);
    let calendar = request.param("calendarId").or(body["id"].as_str())?;
    let event = || Some(Step::on([format!("event:{calendar}/{}", request.param("eventId")?)]));
    if tells_guests(request) {
        return None;
    }
    match (action(request.method.id), action(&record.method)) {
        ("events.delete", "events.insert" | "events.quickAdd") => event(),
        ("events.move", "events.move") if request.param("destination") == record.param("calendarId") => {
            event()
        }
        ("events.patch", "events.patch" | "events.delete") => {
            let readmits = request.param("eventId") == record.param("eventId") && invites_again(body, record);
            Some(Step { readmits: readmits.then_some(Class::Notify), ..event()? })
        }
        ("calendars.delete", "calendars.insert") | ("calendars.patch", "calendars.patch") => {
            Some(Step::on([format!("calendar:{calendar}")]))
        }
        ("calendarList.delete", "calendarList.insert")
        | ("calendarList.patch", "calendarList.insert" | "calendarList.patch")
        | ("calendarList.insert", "calendarList.delete") => Some(Step::on([format!("listing:{calendar}")])),
        ("acl.delete", "acl.insert") => {
            Some(Step::on([format!("rule:{calendar}/{}", request.param("ruleId")?)]))
        }
        ("acl.insert", "acl.insert" | "acl.delete")
            if request.param("sendNotifications") == Some("false") =>
        {
            let mut listed = pages(&record.before, "rules").flat_map(|page| items(&page["items"]));
            let old = listed.find(|old| old["scope"] == body["scope"] && old["role"] == body["role"])?;
            let readmits = widens(CALENDAR_ROLES, &record.body, old).then_some(Class::Share);
            Some(Step { readmits, items: vec![format!("rule:{calendar}/{}", text(&old["id"]))] })
        }
        _ => None,
    }
}

/// Whether `patch` names a guest whom the recorded write took off the list.
fn invites_again(patch: &Value, record: &Record) -> bool {
    let guests = |event: &Value| -> BTreeSet<_> {
        items(&event["attendees"]).iter().map(|guest| text(&guest["email"]).to_lowercase()).collect()
    };
    let replaced_list = record.body.get("attendees").is_some() && record.body["attendeesOmitted"] != true;
    let staying = guests(record.answer.as_ref().unwrap_or(&record.body));
    replaced_list
        && guests(record.before("event")).difference(&staying).any(|gone| guests(patch).contains(gone))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_removed_guest_readmits_and_no_step_mails() {
        let guests = |emails: &[&str]| json!({"attendees": emails.iter().map(|email| json!({"email": email})).collect::<Value>()});
        let record = Record {
            method: "calendar.events.patch".into(),
            params: vec![("calendarId".into(), "c".into()), ("eventId".into(), "e".into())],
            body: guests(&["a"]),
            before: [("event".to_owned(), guests(&["a", "b"]))].into(),
            answer: Some(guests(&["a"])),
            ..Record::default()
        };
        let patch = |body, updates| {
            let params = [("calendarId", "c"), ("eventId", "e"), ("sendUpdates", updates)];
            let mut request = GoogleRequest::of_host("calendar.events.patch", &params).unwrap();
            request.body = Some(body);
            step(&request, &record).map(|step| step.readmits)
        };
        assert_eq!(patch(guests(&["a"]), "none"), Some(None));
        assert_eq!(patch(guests(&["a", "B"]), "none"), Some(Some(Class::Notify)));
        assert_eq!(patch(guests(&["a"]), "all"), None);
        assert_eq!(changed(&record), ["event:c/e".to_owned()].into());
    }
}
