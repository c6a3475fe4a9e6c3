//! The account's calendar list, read at most once and only when it is needed.

use std::cell::OnceCell;
use std::collections::HashSet;

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Class, Error, Request, Result, Value};
use jiff::tz::TimeZone;

use crate::ids::{self, PRIMARY};
use crate::paging;
use crate::tools::EventsArgs;
use crate::zone::{zone_of, zone_request};

#[derive(Default)]
pub struct Directory(OnceCell<Vec<Value>>);

impl Directory {
    /// The ids of the calendars that `args` ask for, each once.
    pub fn chosen(&self, args: &EventsArgs) -> Result<Vec<String>> {
        let several: Vec<_> =
            args.calendar_ids.iter().flatten().filter(|name| !name.trim().is_empty()).collect();
        let mut ids: Vec<String> = match (given(&args.calendar_id), &several[..], args.all_calendars) {
            (one, [], false) => vec![self.resolve(one.unwrap_or(PRIMARY))?],
            (None, _, false) => several.iter().map(|name| self.resolve(name)).collect::<Result<_>>()?,
            (None, [], true) => {
                let shown = self.entries()?.iter().filter(|entry| entry["hidden"] != true);
                shown.map(|entry| text(&entry["id"]).to_owned()).collect()
            }
            _ => {
                return Err(Error::usage("calendar_id, calendar_ids and all_calendars exclude each other")
                    .with_hint("Pass one of them."));
            }
        };
        let mut seen = HashSet::new();
        ids.retain(|id| seen.insert(id.to_lowercase()));
        Ok(ids)
    }

    fn resolve(&self, name: &str) -> Result<String> {
        let id = ids::calendar(name);
        if id == PRIMARY || id.contains('@') {
            return Ok(id);
        }
        let wanted = id.to_lowercase();
        let is_named = |entry: &&Value| {
            ["summary", "summaryOverride"].iter().any(|key| text(&entry[key]).trim().to_lowercase() == wanted)
        };
        let found: Vec<_> = self.entries()?.iter().filter(is_named).map(|entry| text(&entry["id"])).collect();
        match found[..] {
            [] => Ok(id),
            [only] => Ok(only.to_owned()),
            _ => Err(Error::usage(format!("ambiguous calendar {id:?}"))
                .with_hint(format!("Pass one of these ids: {}.", found.join(", ")))),
        }
    }

    pub fn primary_zone(&self) -> Result<TimeZone> {
        let primary = |entries: &[Value]| entries.iter().find(|entry| entry["primary"] == true).map(zone_of);
        if let Some(zone) = self.0.get().and_then(|entries| primary(entries)) {
            return zone;
        }
        match zone_request(PRIMARY).send_json() {
            Ok(calendar) => zone_of(&calendar),
            // Some stand-ins for Google serve the list but not `calendars.get`.
            Err(error) if error.class() == Class::NotFound => primary(self.entries()?).ok_or(error)?,
            Err(error) => Err(error),
        }
    }

    fn entries(&self) -> Result<&[Value]> {
        if let Some(entries) = self.0.get() {
            return Ok(entries);
        }
        let request = Request::google("calendar.calendarList.list")
            .param("showHidden", true)
            .param("maxResults", 250)
            .param("fields", "nextPageToken,items(id,summary,summaryOverride,timeZone,primary,hidden)");
        let entries = paging::read_whole(&request)?;
        Ok(self.0.get_or_init(|| entries))
    }
}
