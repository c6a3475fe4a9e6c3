//! The result of `calendar_events`: the pages of one or more calendars, merged and cut to fit.

use gatehouse_sdk::paging::{Cursor, Page, fitted};
use gatehouse_sdk::value::{remove_members, text, without_nulls};
use gatehouse_sdk::{Reply, Result, Value, context, json, output};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Position;
use crate::paging;
use crate::show;
use crate::time::{Period, When, rfc3339};
use crate::zone::zone_of;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Single,
    Merged,
    Grouped,
}

pub struct Listing {
    pages: Vec<(String, Result<Page>)>,
    /// Each event as it is shown, with the index of its page.
    rows: Vec<(usize, Value)>,
    layout: Layout,
    period: Period,
    zone: Option<TimeZone>,
}

impl Listing {
    pub fn new(
        mut pages: Vec<(String, Result<Page>)>,
        layout: Layout,
        period: Period,
        zone: Option<TimeZone>,
        by_update: bool,
    ) -> Self {
        let mut rows = Vec::new();
        for (index, (id, page)) in pages.iter_mut().enumerate() {
            let Ok(page) = page else { continue };
            let own_zone = zone_of(&page.head).ok();
            // A token counts the events taken from a page, so the merge must keep each page's order.
            let mut latest = None;
            for event in page.rows.iter_mut().map(Value::take) {
                latest = latest.max(sort_key(&event, zone.as_ref(), by_update));
                let mut event = show::event(event, zone.as_ref(), own_zone.as_ref());
                if context::lean() {
                    show::lean(&mut event);
                    remove_members(&mut event, &["htmlLink", "originalStartTime"]);
                    remove_members(&mut event, if by_update { &[] } else { &["updated"] });
                }
                if layout == Layout::Merged {
                    event["calendarId"] = id.as_str().into();
                }
                rows.push((latest, index, event));
            }
        }
        rows.sort_by_key(|(key, ..)| *key);
        Self {
            pages,
            rows: rows.into_iter().map(|(_, index, event)| (index, event)).collect(),
            layout,
            period,
            zone,
        }
    }

    pub fn reply(mut self) -> Reply {
        let mut warnings = Vec::new();
        let fits = |count| output::fits(&self.first(count));
        if !self.rows.is_empty() && !fits(1) && !fits(self.rows.len()) {
            let event = &mut self.rows[0].1;
            if remove_members(event, &["description", "attendees", "attachments", "extendedProperties"]) {
                event["detailsOmitted"] = true.into();
                warnings.push(
                    "One event is too large to list in full. calendar_get_event has its details.".into(),
                );
            }
        }
        let failed = self.pages.iter().filter(|(_, page)| page.is_err()).count();
        if failed > 0 {
            let all = self.pages.len();
            warnings.push(format!("{failed} of {all} calendars could not be read. See `calendars` for why."));
        }
        Reply::new(fitted(self.rows.len(), |count| self.first(count))).warn(warnings)
    }

    /// The result that holds the first `count` events.
    fn first(&self, count: usize) -> Value {
        let rows = &self.rows[..count];
        let (mut calendars, mut unfinished) = (Vec::new(), Vec::new());
        for (index, (id, page)) in self.pages.iter().enumerate() {
            calendars.push(match page {
                Err(error) => json!({"calendarId": id, "error": error.to_json()}),
                Ok(page) => {
                    let events: Vec<_> = rows.iter().filter(|row| row.0 == index).map(|row| &row.1).collect();
                    let rest = page.rest(events.len()).map(|cursor| (id.clone(), cursor));
                    unfinished.extend(rest.clone());
                    without_nulls(json!({
                        "calendarId": id,
                        "summary": page.head["summary"],
                        "count": events.len(),
                        "events": (self.layout == Layout::Grouped).then_some(events),
                        "nextPageToken": rest.map(|rest| self.token(vec![rest])),
                    }))
                }
            });
        }
        let zone = self.zone.clone().or_else(|| zone_of(&self.pages.first()?.1.as_ref().ok()?.head).ok());
        let bound = |instant| rfc3339(instant, zone.as_ref().unwrap_or(&TimeZone::UTC));
        let events: Vec<_> = rows.iter().map(|(_, event)| event).collect();
        let has_more = !unfinished.is_empty();
        without_nulls(json!({
            "events": (self.layout != Layout::Grouped).then_some(events),
            "calendars": (self.layout != Layout::Single).then_some(calendars),
            "count": count,
            "has_more": has_more,
            "nextPageToken": if has_more { self.token(unfinished) } else { String::new() },
            "timeMin": bound(self.period.start),
            "timeMax": bound(self.period.end),
            "timezone": zone.as_ref().and_then(TimeZone::iana_name),
        }))
    }

    fn token(&self, cursors: Vec<(String, Cursor)>) -> String {
        let position: Position = (self.period.start.as_second(), self.period.end.as_second(), cursors);
        paging::encode(&position)
    }
}

fn sort_key(event: &Value, zone: Option<&TimeZone>, by_update: bool) -> Option<Timestamp> {
    if by_update {
        return text(&event["updated"]).parse().ok();
    }
    match When::of(&event["start"])? {
        When::Day(day) => zone?.to_timestamp(day.into()).ok(),
        When::At(instant) => Some(instant),
    }
}
