//! Calendars themselves, and the account's list of them.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Class, Error, Request, Result, Value, context, fetch_all, json};
use jiff::tz::TimeZone;

use crate::ids::{self, PRIMARY};
use crate::paging;
use crate::tools::{
    CalendarArgs, CalendarField, CreateCalendarArgs, GetCalendarArgs, ListCalendarsArgs,
    SubscribeCalendarArgs, UpdateCalendarArgs,
};
use crate::zone::given_zone;

const DETAILS: &str = "id,summary,description,location,timeZone";
const LIST_ENTRY: &str = "id,summary,summaryOverride,description,location,timeZone,accessRole,primary,colorId,backgroundColor,hidden,deleted";

pub fn list(args: ListCalendarsArgs) -> Result<Value> {
    let request = Request::google("calendar.calendarList.list")
        .param("showHidden", args.show_hidden)
        .param("showDeleted", args.show_deleted)
        .param("maxResults", args.max)
        .param("fields", format!("nextPageToken,items({LIST_ENTRY})"));
    paging::list("calendars", request, &args.page_token, Value::clone)
}

pub fn get(args: GetCalendarArgs) -> Result<Value> {
    let id = ids::calendar(&args.calendar_id);
    let requests = [("calendar.calendarList.get", LIST_ENTRY), ("calendar.calendars.get", DETAILS)]
        .map(|(method, fields)| Request::google(method).param("calendarId", &id).param("fields", fields));
    let [listed, plain] = <[_; 2]>::try_from(fetch_all(requests)).expect("the host answers every request");
    let answer = match listed {
        Err(unlisted) if unlisted.class() == Class::NotFound => plain,
        listed => listed,
    };
    Ok(json!({"calendar": answer?.json::<Value>()?}))
}

pub fn create(args: CreateCalendarArgs) -> Result<Value> {
    let details = details(Some(args.summary.trim()), &args.description, &args.location, &args.time_zone)?;
    write(Request::google("calendar.calendars.insert"), DETAILS, &details)
}

pub fn update(args: UpdateCalendarArgs) -> Result<Value> {
    let id = ids::calendar(&args.calendar_id);
    let mut details = details(given(&args.summary), &args.description, &args.location, &args.time_zone)?;
    for field in args.clear.iter().flatten() {
        let member = match field {
            CalendarField::Description => "description",
            CalendarField::Location => "location",
        };
        if details[member].as_str().is_some_and(|text| !text.is_empty()) {
            return Err(Error::usage(format!("{member} is both given and in clear"))
                .with_hint("Pass one of the two."));
        }
        details[member] = "".into();
    }
    let view = without_nulls(json!({"colorId": given(&args.color_id), "hidden": args.hidden}));
    let patch = |method, fields, changes: &Value| {
        (*changes != json!({}))
            .then(|| write(Request::google(method).param("calendarId", &id), fields, changes))
    };
    if details != json!({}) && view != json!({}) {
        context::begin_steps();
    }
    let edited = patch("calendar.calendars.patch", DETAILS, &details).transpose()?;
    match (patch("calendar.calendarList.patch", LIST_ENTRY, &view), edited) {
        (Some(Err(error)), Some(edited)) => Err(error
            .context("the calendar was edited, but color_id and hidden were not")
            .with_details(edited)),
        (Some(listed), _) => listed,
        (None, Some(edited)) => Ok(edited),
        (None, None) => Err(Error::usage("nothing to change")
            .with_hint("Pass a field to change. To empty one, name it in clear.")),
    }
}

pub fn delete(args: CalendarArgs) -> Result<Value> {
    let id = ids::calendar(&args.calendar_id);
    if id == PRIMARY || context::account().is_some_and(|account| account.eq_ignore_ascii_case(&id)) {
        return Err(Error::usage("the primary calendar cannot be deleted")
            .with_hint("Pass the id of a secondary calendar from calendar_list_calendars."));
    }
    Request::google("calendar.calendars.delete").param("calendarId", &id).send()?;
    Ok(json!({"deleted": true, "calendarId": id}))
}

pub fn subscribe(args: SubscribeCalendarArgs) -> Result<Value> {
    let entry =
        without_nulls(json!({"id": ids::calendar(&args.calendar_id), "colorId": given(&args.color_id)}));
    write(Request::google("calendar.calendarList.insert"), LIST_ENTRY, &entry)
}

pub fn unsubscribe(args: CalendarArgs) -> Result<Value> {
    let id = ids::calendar(&args.calendar_id);
    Request::google("calendar.calendarList.delete").param("calendarId", &id).send()?;
    Ok(json!({"unsubscribed": true, "calendarId": id}))
}

fn details(
    summary: Option<&str>,
    description: &Option<String>,
    location: &Option<String>,
    time_zone: &Option<String>,
) -> Result<Value> {
    let zone = given_zone(time_zone)?;
    let zone = zone.as_ref().and_then(TimeZone::iana_name);
    Ok(without_nulls(
        json!({"summary": summary, "description": given(description), "location": given(location), "timeZone": zone}),
    ))
}

fn write(request: Request, fields: &str, body: &Value) -> Result<Value> {
    let calendar: Value = request.param("fields", fields).json(body).send_json()?;
    Ok(json!({"calendar": calendar}))
}
