//! Calendar and event ids, from aliases and Google's links too.

use gatehouse_sdk::{Error, Request, Result, Value, args, context};
use percent_encoding::percent_decode_str;

pub const PRIMARY: &str = "primary";

/// An event's link shortens these domains of its calendar to one letter.
const SHORT_DOMAINS: [(&str, &str); 4] = [
    ("m", "gmail.com"),
    ("g", "group.calendar.google.com"),
    ("v", "group.v.calendar.google.com"),
    ("i", "import.calendar.google.com"),
];

/// The id behind an operator's alias or a link; anything else is taken as an id already.
pub fn calendar(given: &str) -> String {
    let given = given.trim();
    alias(given).or_else(|| linked_calendar(given)).unwrap_or_else(|| {
        if given.is_empty() || given.eq_ignore_ascii_case(PRIMARY) { PRIMARY } else { given }.to_owned()
    })
}

fn alias(name: &str) -> Option<String> {
    let aliases: Value = serde_json::from_str(&context::setting("calendar_aliases")?).ok()?;
    let (_, id) =
        aliases.as_object()?.iter().find(|(alias, _)| alias.to_lowercase() == name.to_lowercase())?;
    id.as_str().map(str::to_owned)
}

fn linked_calendar(link: &str) -> Option<String> {
    let id = link_parameter(link, "cid").or_else(|| link_parameter(link, "src"))?;
    if id.contains('@') { Some(id) } else { decoded(&id) }
}

/// Where an event is.
pub struct EventId {
    pub calendar: String,
    pub event: String,
}

impl EventId {
    /// A link names its calendar, unless the caller chose one other than the default.
    pub fn new(calendar_id: &str, event_id: &str) -> Result<Self> {
        let (calendar, event) = (calendar(calendar_id), event_id.trim());
        if !event.contains('/') {
            return Ok(Self { calendar, event: event.to_owned() });
        }
        let linked = linked_event(event).ok_or_else(|| {
            Error::usage("event_id is neither an id nor an event's link")
                .with_hint("Pass the id or htmlLink that calendar_events gives.")
        })?;
        Ok(if calendar == PRIMARY { linked } else { Self { calendar, ..linked } })
    }

    pub fn request(&self, method: &'static str) -> Request<'static> {
        Request::google(method).param("calendarId", &self.calendar).param("eventId", &self.event)
    }
}

fn linked_event(link: &str) -> Option<EventId> {
    let in_path =
        || Some(after_host(link)?.split_once("/eventedit/")?.1.split(['?', '#']).next()?.to_owned());
    let pair = decoded(&link_parameter(link, "eid").or_else(in_path)?)?;
    let (event, calendar) = pair.split_once(' ')?;
    let (name, domain) = calendar.rsplit_once('@')?;
    let domain = SHORT_DOMAINS.iter().find(|(short, _)| *short == domain).map_or(domain, |(_, full)| full);
    Some(EventId { calendar: format!("{name}@{domain}"), event: event.to_owned() })
}

fn after_host(link: &str) -> Option<&str> {
    let (host, rest) = link.split_once("://").map_or(link, |(_, rest)| rest).split_once('/')?;
    host.ends_with(".google.com").then_some(rest)
}

fn link_parameter(link: &str, name: &str) -> Option<String> {
    let query = after_host(link)?.split('#').next()?.split_once('?')?.1;
    let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(percent_decode_str(value).decode_utf8().ok()?.into_owned())
}

fn decoded(base64: &str) -> Option<String> {
    String::from_utf8(args::base64("the link", base64).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_names_its_calendar() {
        for link in [
            "https://calendar.google.com/calendar/u/0?cid=YW5uQGV4YW1wbGUuY29t",
            "https://calendar.google.com/calendar/embed?src=ann%40example.com&ctz=Europe%2FBerlin",
            "calendar.google.com/calendar/r?cid=ann@example.com#main",
        ] {
            assert_eq!(linked_calendar(link).as_deref(), Some("ann@example.com"), "{link}");
        }
        for other in
            ["https://example.com/?cid=ann@example.com", "en.usa#holiday@group.v.calendar.google.com"]
        {
            assert_eq!(linked_calendar(other), None);
        }
    }

    #[test]
    fn a_link_names_its_event_and_spells_out_a_short_domain() {
        for link in [
            "https://www.google.com/calendar/event?eid=YWJjMTIgYW5uQG0",
            "https://calendar.google.com/calendar/u/0/r/eventedit/YWJjMTIgYW5uQG0?pli=1",
        ] {
            let id = linked_event(link).unwrap();
            assert_eq!([id.event, id.calendar], ["abc12", "ann@gmail.com"]);
        }
        assert!(linked_event("https://www.google.com/calendar/event?eid=YWJj").is_none());
    }
}
