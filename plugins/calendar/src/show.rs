//! An event as a result shows it.

use gatehouse_sdk::Value;
use gatehouse_sdk::value::{remove_members, text};
use jiff::tz::TimeZone;

use crate::description;
use crate::time::{When, rfc3339, weekday_name};
use crate::zone::named_zone;

/// Google's event with gog's additions, in the `chosen` zone, else its own, else its calendar's.
pub fn event(mut event: Value, chosen: Option<&TimeZone>, calendar: Option<&TimeZone>) -> Value {
    if description::is_html(text(&event["description"])) {
        event["description"] = description::text_of_html(text(&event["description"])).into();
        event["descriptionFromHtml"] = true.into();
    }
    tidy(&mut event);
    let own = named_zone(text(&event["start"]["timeZone"]));
    let zone = chosen.or(own.as_ref()).or(calendar);
    for side in ["start", "end"] {
        let local = match (When::of(&event[side]), zone) {
            (None, _) => continue,
            (Some(When::Day(day)), _) => day.to_string(),
            (Some(When::At(instant)), Some(zone)) => rfc3339(instant, zone),
            (Some(When::At(_)), None) => text(&event[side]["dateTime"]).to_owned(),
        };
        if let Some(day) = local.get(..10).and_then(|day| day.parse().ok()) {
            event[format!("{side}DayOfWeek")] = weekday_name(day).into();
        }
        if let (Some(time), Some(_)) = (event[side].get_mut("dateTime"), chosen) {
            *time = local.as_str().into();
        }
        event[format!("{side}Local")] = local.into();
    }
    // Google's end is the day after, which reads as one day too many.
    if let Some(When::Day(end)) = When::of(&event["end"])
        && let Ok(last) = end.yesterday()
    {
        event["lastDay"] = last.to_string().into();
    }
    if let Some(name) = zone.and_then(TimeZone::iana_name) {
        event["timezone"] = name.into();
        if let Some(own) = own.as_ref().and_then(TimeZone::iana_name).filter(|own| *own != name) {
            event["eventTimezone"] = own.into();
        }
    }
    event
}

/// A shown event with each fact once, and without Google's bookkeeping and defaults. It is for `--lean`.
pub fn lean(event: &mut Value) {
    let Some(members) = event.as_object_mut() else { return };
    for side in ["start", "end"] {
        if let Some(local) = members.shift_remove(&format!("{side}Local")) {
            members.insert(side.to_owned(), local);
        }
    }
    members.retain(|key, value| match key.as_str() {
        "kind" | "etag" | "iCalUID" | "sequence" | "created" | "creator" | "endDayOfWeek" => false,
        "status" => value != "confirmed",
        "eventType" => value != "default",
        "reminders" => value["useDefault"] != true,
        _ => true,
    });
    if members.contains_key("hangoutLink") {
        members.shift_remove("conferenceData");
    }
    for guest in members.get_mut("attendees").and_then(Value::as_array_mut).into_iter().flatten() {
        remove_members(guest, &["organizer"]);
    }
}

/// Drops empty members and hides Zoom passwords.
fn tidy(value: &mut Value) {
    match value {
        Value::String(text) if text.contains("pwd=") => *text = description::without_passwords(text),
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(members) => members.retain(|_, member| {
            tidy(member);
            !(member.is_null() || *member == "" || member.as_array().is_some_and(Vec::is_empty))
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use gatehouse_sdk::json;

    use super::*;

    #[test]
    fn a_chosen_zone_wins_over_the_events_own() {
        let late = json!({"start": {"dateTime": "2026-03-02T23:30:00Z", "timeZone": "Asia/Tokyo"}});
        let denver = named_zone("America/Denver");
        let own = event(late.clone(), None, denver.as_ref());
        assert_eq!([&own["startLocal"], &own["startDayOfWeek"]], ["2026-03-03T08:30:00+09:00", "Tuesday"]);
        assert!(own["timezone"] == "Asia/Tokyo" && own.get("eventTimezone").is_none());
        let chosen = event(late, denver.as_ref(), None);
        assert_eq!([&chosen["startLocal"], &chosen["start"]["dateTime"]], ["2026-03-02T16:30:00-07:00"; 2]);
        assert_eq!([&chosen["timezone"], &chosen["eventTimezone"]], ["America/Denver", "Asia/Tokyo"]);
    }

    #[test]
    fn a_deleted_event_may_be_an_id_alone() {
        assert_eq!(event(json!({"id": "a", "attendees": []}), None, None), json!({"id": "a"}));
    }

    #[test]
    fn only_zoom_passwords_are_hidden() {
        let links = |password| json!({"notes": [format!("<a href=\"https://us2.zoom.us/j/1?a=b&amp;pwd={password}\">"), "https://a.example/?pwd=1"]});
        assert_eq!(event(links("s3.cret"), None, None), links("REDACTED"));
    }
}
