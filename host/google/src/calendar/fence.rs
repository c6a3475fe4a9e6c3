//! Calendar under a fence.

use std::collections::HashMap;

use gatehouse_base::Failure;
use gatehouse_packer::Class;
use serde_json::{Value, json};

use super::count::events;
use crate::fence::bounds::Match;
use crate::fence::entry::{Area, Entry};
use crate::fence::limits::{Fence, List, narrowing};
use crate::fence::links::DriveItem;
use crate::fence::listing::Listing;
use crate::fence::mask::Mask;
use crate::fence::rule::{Fencing, Rule};
use crate::fence::survey::{Lookup, Refusal, Survey, anonymous};
use crate::json::{body, items, text};
use crate::method::Method;
use crate::reads::object;
use crate::request::GoogleRequest;

const PRIMARY: &str = "primary";

const CALENDAR: Lookup =
    Lookup { method: "calendar.calendars.get", id: "calendarId", params: &[("fields", "id,summary")] };

pub const FENCE: Fencing = Fencing {
    area: Area::Calendar,
    lookup: Some("calendar.calendars.get"),
    rules: &[
        (
            Rule::Names,
            &[
                "acl.delete",
                "acl.insert",
                "acl.list",
                "calendarList.delete",
                "calendarList.get",
                "calendarList.insert",
                "calendarList.patch",
                "calendars.delete",
                "calendars.get",
                "calendars.patch",
                "events.delete",
                "events.get",
                "events.insert",
                "events.list",
                "events.move",
                "events.patch",
                "events.quickAdd",
            ],
        ),
        (Rule::Creates, &["calendars.insert"]),
        (Rule::Lists, &["calendarList.list"]),
        (Rule::Filtered, &["freebusy.query"]),
        (Rule::Neutral, &["colors.get"]),
    ],
    bars,
    look_ahead: |survey, reads| Box::pin(look_ahead(survey, reads)),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |_, request| Box::pin(async { Ok(listing(request)) }),
    needed_fields: |method| match method.id {
        "calendar.calendars.insert" | "calendar.events.insert" | "calendar.events.quickAdd" => "id",
        "calendar.freebusy.query" => "calendars",
        _ => "",
    },
    filter: |survey, request, answer| Box::pin(filter(survey, request, answer)),
    made,
};

/// A new calendar is none of those that a list names, and those define the fence, so they stay.
fn bars<'a>(fence: &'a Fence, method: &Method) -> Option<&'a List> {
    let mut lists =
        narrowing(&fence.within, Area::Calendar).chain(narrowing(&fence.write_within, Area::Calendar));
    let removes = matches!(method.id, "calendar.calendars.delete" | "calendar.calendarList.delete");
    lists.find(|list| (method.creates() || removes) && !list.has(&Entry::Created))
}

/// An occurrence has its series' id, an underscore and its time.
fn series_of(event: &str) -> Option<&str> {
    event.split_once('_').map(|(series, _)| series).filter(|series| !series.is_empty())
}

/// A plugin can choose an event's id, so an event is known by its calendar too.
fn event_mark(calendar: &str, event: &str) -> String {
    format!("event:{}:{}", calendar.to_lowercase(), series_of(event).unwrap_or(event))
}

fn made(request: &GoogleRequest, answer: &Value) -> Vec<String> {
    let mark = |id: &str| match request.param("calendarId") {
        Some(calendar) => series_of(id).is_none().then(|| event_mark(calendar, id)),
        None => Some(format!("calendar:{}", id.to_lowercase())),
    };
    Vec::from_iter(answer["id"].as_str().and_then(mark))
}

async fn look_ahead(survey: &Survey<'_>, reads: Vec<&GoogleRequest>) -> Result<(), Refusal> {
    let ids: Vec<_> = reads.iter().filter_map(|read| read.param("calendarId")).collect();
    survey.calendar_ids(&ids).await.map(drop)
}

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    let (request, event) = (&*request, body(request));
    for attachment in items(&event["attachments"]) {
        survey.see_linked_files(text(&attachment["fileUrl"])).await?;
        if let Some(id) = attachment["fileId"].as_str().filter(|id| !id.is_empty()) {
            survey.see_file(DriveItem::of(id)).await?;
        }
    }
    let action = request.method.id.trim_start_matches("calendar.");
    if !survey.fence.restricts(Area::Calendar) || matches!(action, "calendarList.list" | "freebusy.query") {
        return Ok(());
    }
    if action == "calendars.insert" {
        survey.decide("a new calendar", || "inside the fence".to_owned());
        return Ok(());
    }
    let named =
        if action == "calendarList.insert" { event["id"].as_str() } else { request.param("calendarId") };
    let named = named.ok_or_else(|| Refusal::unknown(request.method))?;
    // The primary calendar's zone is the account's own, without which no time can be read.
    let mask = request.param("fields").and_then(|mask| Mask::parse(mask).ok());
    if (action, named) == ("calendars.get", PRIMARY)
        && mask.is_some_and(|mask| mask.to_string() == "timeZone")
    {
        return Ok(());
    }
    let calendar = survey.see_calendar(named).await?;
    if request.method.class == Class::Read {
        return Ok(());
    }
    // To insert an occurrence is to change its series.
    let series = event["recurringEventId"].as_str().or(series_of(text(&event["id"])));
    let is_made = match request.param("eventId").or(series) {
        Some(id) => survey.is_made_event(&calendar, id).await?,
        None if action.starts_with("events.") => true,
        None => survey.made.all().await?.contains(&format!("calendar:{calendar}")),
    };
    survey.change_calendar(&calendar, is_made).await?;
    if let Some(destination) = request.param("destination") {
        let (destination, id) = (survey.see_calendar(destination).await?, request.param("eventId"));
        let is_own = is_made && !survey.has_foreign_event(&destination, id.unwrap_or_default()).await?;
        survey.change_calendar(&destination, is_own).await?;
    }
    // A calendar that is invited shows the event.
    let guests = items(&event["attendees"]).iter().map(|guest| text(&guest["email"]).trim().to_lowercase());
    for guest in guests.filter(|guest| guest.ends_with("@group.calendar.google.com")).collect::<Vec<_>>() {
        survey.change_calendar(&survey.see_calendar(&guest).await?, is_made).await?;
    }
    match action {
        "calendars.delete" | "calendarList.delete" => {
            remove(survey, &calendar, action == "calendars.delete").await
        }
        _ => Ok(()),
    }
}

async fn remove(survey: &Survey<'_>, calendar: &str, with_events: bool) -> Result<(), Refusal> {
    let bounds = survey.bounds(Area::Calendar).await?;
    if bounds.is_entry(calendar) {
        return Err(Refusal::openly("the calendar defines the fence, so it stays"));
    }
    let Some(source) = bounds.locking(&|id| id == calendar, false).filter(|_| with_events) else {
        return Ok(());
    };
    let (events, made) = (events(survey.reads, calendar).await.map_err(anonymous)?, survey.made.all().await?);
    let is_made = |event: &Value| made.contains(&event_mark(calendar, text(&event["id"])));
    match events {
        Some(events) if events.iter().all(is_made) => Ok(()),
        _ => Err(Refusal::locked("an event in the calendar", source)),
    }
}

fn listing(request: &GoogleRequest) -> Listing {
    Listing {
        key: "items",
        needed: "id".to_owned(),
        default_mask: "*",
        size: ("maxResults", 100, 250),
        sources: vec![request.bare_copy()],
        is_close: false,
        order: None,
        judge: |survey, rows| Box::pin(judge(survey, rows)),
    }
}

async fn judge(survey: &Survey<'_>, rows: &mut [Value]) -> Result<Vec<bool>, Refusal> {
    let bounds = survey.bounds(Area::Calendar).await?;
    Ok(rows
        .iter()
        .map(|row| bounds.hiding(&|id| id.eq_ignore_ascii_case(text(&row["id"]))).is_none())
        .collect())
}

async fn filter(survey: &Survey<'_>, request: &GoogleRequest, answer: &mut Vec<u8>) -> Result<(), Refusal> {
    if let (Some(destination), Some(event)) = (request.param("destination"), request.param("eventId")) {
        let calendar = survey.see_calendar(request.param("calendarId").unwrap_or_default()).await;
        if let Ok(calendar) = calendar
            && survey.is_made_event(&calendar, event).await.unwrap_or_default()
        {
            survey.made.add(vec![event_mark(destination, event)]).await;
        }
    }
    if request.method.id != "calendar.freebusy.query" {
        return Ok(());
    }
    let (mut busy, bounds) = (object(answer)?, survey.bounds(Area::Calendar).await?);
    let asked: Vec<_> = items(&body(request)["items"]).iter().map(|item| text(&item["id"])).collect();
    let ids = survey.calendar_ids(&asked).await?;
    // Google gives the free times of people whose calendars it does not show, so an unknown id stands for itself.
    let is_visible = |named: &str| {
        let own = ids.get(named).cloned().flatten().unwrap_or_else(|| named.to_lowercase());
        bounds.hiding(&|id| id == own).is_none()
    };
    let mut calendars = busy["calendars"].as_object().cloned().unwrap_or_default();
    calendars.retain(|named, _| is_visible(named));
    for named in asked.iter().filter(|named| !is_visible(named)) {
        let missing = json!({"errors": [{"domain": "global", "reason": "notFound"}], "busy": []});
        calendars.insert((*named).to_owned(), missing);
    }
    calendars.sort_keys();
    busy["calendars"] = calendars.into();
    if let Some(groups) = busy.get_mut("groups").and_then(Value::as_object_mut) {
        groups.retain(|named, _| is_visible(named));
        for members in groups.values_mut().filter_map(|group| group.get_mut("calendars")?.as_array_mut()) {
            members.retain(|member| is_visible(text(member)));
        }
    }
    *answer = busy.to_string().into();
    Ok(())
}

impl Survey<'_> {
    /// The id of the calendar that each name stands for, in lower case. An address has other spellings, which
    /// only Google knows and which must not get round a `--never`.
    async fn calendar_ids(&self, names: &[&str]) -> Result<HashMap<String, Option<String>>, Refusal> {
        let bars_any = !self.bounds(Area::Calendar).await?.never.is_empty();
        let (mut ids, mut unknown) = (HashMap::new(), Vec::new());
        for name in names.iter().copied() {
            match self.memory.calendars.with(|known| known.get(name).cloned()) {
                None if !name.is_empty() && (bars_any || name == PRIMARY) => unknown.push(name),
                known => _ = ids.insert(name.to_owned(), Some(known.unwrap_or_else(|| name.to_lowercase()))),
            }
        }
        for (name, found) in self.look_up(&CALENDAR, &unknown).await? {
            let id = found.map(|calendar| text(&calendar["id"]).to_lowercase());
            self.memory.calendars.with(|known| known.extend(id.clone().map(|id| (name.clone(), id))));
            ids.insert(name, id);
        }
        Ok(ids)
    }

    /// The calendar must exist for the plugin. Gives its id.
    async fn see_calendar(&self, name: &str) -> Result<String, Refusal> {
        let own =
            self.calendar_ids(&[name]).await?.remove(name).flatten().ok_or_else(|| Refusal::missing(None))?;
        let hiding = self.bounds(Area::Calendar).await?.hiding(&|id| id == own);
        hiding.map_or(Ok(own), |reason| Err(Refusal::missing(Some(reason))))
    }

    async fn change_calendar(&self, calendar: &str, is_made: bool) -> Result<(), Refusal> {
        let bounds = self.bounds(Area::Calendar).await?;
        if let Some(source) = bounds.locking(&|id| id == calendar, is_made) {
            return Err(Refusal::locked("the calendar or its event", source));
        }
        self.decide("the calendar", || bounds.reasons(&|id| id == calendar, true));
        Ok(())
    }

    async fn is_made_event(&self, calendar: &str, event: &str) -> Result<bool, Refusal> {
        if !self.bounds(Area::Calendar).await?.knows_created() {
            return Ok(false);
        }
        let made = self.made.all().await?;
        if made.contains(&event_mark(calendar, event)) {
            return Ok(true);
        }
        Ok(made.contains(&event_mark(PRIMARY, event))
            && self.calendar_ids(&[PRIMARY]).await?[PRIMARY].as_deref() == Some(calendar))
    }

    /// Whether an event that is not the agent's has this id. One that is moved there would take its place.
    async fn has_foreign_event(&self, calendar: &str, event: &str) -> Result<bool, Refusal> {
        if self.is_made_event(calendar, event).await? {
            return Ok(false);
        }
        let params = [("calendarId", calendar), ("eventId", event), ("fields", "id")];
        match self.reads.one("calendar.events.get", &params).await {
            Err(failure) if failure.http_status == Some(404) => Ok(false),
            found => Ok(found.map(|_| true).map_err(anonymous)?),
        }
    }

    pub(crate) async fn match_calendars(
        &self,
        entries: &[&Entry],
    ) -> Result<Vec<Result<Match, &'static str>>, Failure> {
        let name = |entry: &&Entry| match entry {
            Entry::Calendar(name) => name.clone(),
            _ => String::new(),
        };
        let names: Vec<_> = entries.iter().map(name).collect();
        let found = self.look_up(&CALENDAR, &names).await?;
        let matching = |name: &String| {
            let calendar = found[name].as_ref().ok_or("this account sees no calendar with that id")?;
            Ok(Match {
                id: text(&calendar["id"]).to_lowercase(),
                name: text(&calendar["summary"]).to_owned(),
            })
        };
        Ok(names.iter().map(matching).collect())
    }
}
