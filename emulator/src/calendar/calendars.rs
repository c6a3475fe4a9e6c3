//! Calendars themselves, and the account's list of them.

use serde_json::{Value, json};

use super::colors;
use super::request::{missing, not_found};
use super::role::Role;
use super::store::{Calendar, Calendars, new_listing};
use super::when::zone;
use crate::call::Call;
use crate::error::Error;
use crate::json::string;
use crate::patch::{drop_empty, merge, merge_only, remove};
use crate::stamps::new_hex_id;

const SECONDARY_DOMAIN: &str = "@group.calendar.google.com";

pub(super) fn get(state: &Calendars, call: &Call) -> Result<Value, Error> {
    Ok(state.find(call.required("calendarId"), Role::FreeBusyReader)?.resource())
}

pub(super) fn insert(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let details = edited(json!({"timeZone": "UTC", "dataOwner": state.owner}), &call.body)?;
    Ok(state.add_own(&format!("{}{SECONDARY_DOMAIN}", new_hex_id(64)), details).resource())
}

pub(super) fn patch(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let calendar = state.find_mut(call.required("calendarId"), Role::Owner)?;
    calendar.details = edited(calendar.details.clone(), &call.body)?;
    Ok(calendar.resource())
}

pub(super) fn delete(state: &mut Calendars, call: &Call) -> Result<(), Error> {
    let position = state.position(call.required("calendarId"), Role::Owner)?;
    if !state.all[position].is_secondary() {
        return Err(Error::new(400, "cannotDeletePrimaryCalendar", "Cannot delete primary calendar."));
    }
    state.all.remove(position);
    Ok(())
}

fn edited(mut details: Value, changes: &Value) -> Result<Value, Error> {
    merge_only(&mut details, changes, &["summary", "description", "location", "timeZone"]);
    drop_empty(&mut details);
    zone(string(&details["timeZone"]))?;
    if details["summary"].is_null() { Err(missing("title")) } else { Ok(details) }
}

pub(super) fn list(state: &Calendars, call: &Call) -> Result<Value, Error> {
    let least = call.given("minAccessRole").and_then(Role::named).unwrap_or(Role::FreeBusyReader);
    let entries = state.all.iter().filter(|calendar| calendar.role >= least);
    let entries = entries.filter_map(|calendar| calendar.list_entry(&state.owner)).filter(|entry| {
        (call.flag("showHidden") || entry["hidden"] != true)
            && (call.flag("showDeleted") || entry["deleted"] != true)
    });
    let mut answer = call.page(entries, 100, 250)?.into_json("items", |entry| entry);
    answer["kind"] = "calendar#calendarList".into();
    Ok(answer)
}

pub(super) fn get_listing(state: &Calendars, call: &Call) -> Result<Value, Error> {
    let entry = state.find(call.required("calendarId"), Role::FreeBusyReader)?.list_entry(&state.owner);
    entry.filter(|entry| entry["deleted"] != true).ok_or_else(not_found)
}

pub(super) fn subscribe(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let id = call.body["id"].as_str().ok_or_else(|| missing("resource id"))?;
    set_listing(state, id, &call.body)
}

pub(super) fn patch_listing(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    get_listing(state, call)?;
    set_listing(state, call.required("calendarId"), &call.body)
}

pub(super) fn unsubscribe(state: &mut Calendars, call: &Call) -> Result<(), Error> {
    if get_listing(state, call)?["primary"] == true {
        let message = "Cannot remove the primary calendar from the calendar list.";
        return Err(Error::new(403, "cannotUnsubscribeFromOwnedCalendar", message));
    }
    state.find_mut(call.required("calendarId"), Role::FreeBusyReader)?.listing =
        Some(json!({"deleted": true}));
    Ok(())
}

fn set_listing(state: &mut Calendars, id: &str, changes: &Value) -> Result<Value, Error> {
    let position = state.position(id, Role::FreeBusyReader)?;
    let calendar = &mut state.all[position];
    let current = calendar.listing.clone().filter(|listing| listing["deleted"] != true);
    let mut listing = current.unwrap_or_else(new_listing);
    let writable =
        ["colorId", "defaultReminders", "hidden", "notificationSettings", "selected", "summaryOverride"];
    merge_only(&mut listing, changes, &writable);
    colors::calendar(string(&listing["colorId"])).ok_or_else(|| Error::invalid("Invalid color id."))?;
    for flag in ["hidden", "selected"] {
        if listing[flag] == false {
            remove(&mut listing, &[flag]);
        }
    }
    calendar.listing = Some(listing);
    calendar.list_entry(&state.owner).ok_or_else(not_found)
}

impl Calendar {
    pub(super) fn is_secondary(&self) -> bool {
        self.id.ends_with(SECONDARY_DOMAIN)
    }

    fn resource(&self) -> Value {
        let mut resource = json!({"kind": "calendar#calendar", "id": self.id});
        merge(&mut resource, &self.details);
        resource["conferenceProperties"] = json!({"allowedConferenceSolutionTypes": ["hangoutsMeet"]});
        resource
    }

    fn list_entry(&self, account: &str) -> Option<Value> {
        let listing = self.listing.as_ref()?;
        let background = colors::calendar(string(&listing["colorId"]));
        let derived = json!({
            "kind": "calendar#calendarListEntry",
            "accessRole": self.role.name(),
            "backgroundColor": background,
            "foregroundColor": background.map(|_| colors::FOREGROUND),
            "primary": (self.id == account).then_some(true),
        });
        let mut entry = self.resource();
        merge(&mut entry, listing);
        merge(&mut entry, &derived);
        Some(entry)
    }
}
