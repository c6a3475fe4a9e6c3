//! `calendar_respond_to_event`.

use gatehouse_sdk::args::given;
use gatehouse_sdk::{Result, Value, json};

use super::guests;
use crate::ids::EventId;
use crate::items;
use crate::tools::RespondToEventArgs;

pub fn run(args: RespondToEventArgs) -> Result<Value> {
    let id = EventId::new(&args.calendar_id, &args.event_id)?;
    let event: Value =
        id.request("calendar.events.get").param("fields", "attendees,attendeesOmitted").send_json()?;
    let email = given(&args.email).map(str::to_lowercase);
    let answers = |guest: &Value| match &email {
        Some(email) => guests::address(guest) == *email,
        None => guest["self"] == true,
    };
    let listed = items(&event["attendees"]);
    let position = listed.iter().position(answers);
    let position =
        position.ok_or_else(|| guests::not_a_guest(email.as_deref().unwrap_or("the calendar's owner")))?;

    let mut changes = if listed[position]["self"] == true {
        // Google then takes only this answer, so one that another guest gave meanwhile is not undone.
        json!({"attendees": listed, "attendeesOmitted": true})
    } else {
        json!({"attendees": guests::whole_list(&event)?})
    };
    let guest = &mut changes["attendees"][position];
    guest["responseStatus"] = args.response.name().into();
    if let Some(comment) = args.comment {
        guest["comment"] = comment.into();
    }
    super::write(id.request("calendar.events.patch").json(&changes), args.send_updates)
}
