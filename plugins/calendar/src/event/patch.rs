//! `calendar_patch_event`.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Reply, Result, Value, json};

use super::fields::{self, fields_of};
use super::reschedule::Reschedule;
use super::{Change, attachments, guests, recurrence};
use crate::description;
use crate::ids::EventId;
use crate::tools::{Attendee, EventField, PatchEventArgs};

/// What only the organizer can change for everyone, unless guests may modify the event.
const SHARED: [&str; 6] = ["summary", "description", "location", "start", "end", "recurrence"];

pub fn run(args: PatchEventArgs) -> Result<Reply> {
    let id = EventId::new(&args.calendar_id, &args.event_id)?;
    let lines = recurrence::lines(&args.recurrence)?;
    let mut named = fields_of!(args).event()?;
    if let Some(summary) = given(&args.summary) {
        named["summary"] = summary.into();
    }
    if args.restore {
        named["status"] = "confirmed".into();
    }
    let cleared = cleared(&args);
    for field in &cleared {
        let (argument, member, empty) = field.parts();
        if named.get(member).is_some() || member == "recurrence" && !lines.is_empty() {
            return Err(Error::usage(format!("{argument} is both given and in clear"))
                .with_hint("Pass one of the two."));
        }
        named[member] = empty;
    }
    let guest_list = GuestList::of(&args, cleared.contains(&EventField::Attendees))?;
    let ends_repetition = cleared.contains(&EventField::Recurrence);
    let times = Reschedule { args: &args, calendar: &id.calendar, recurrence: &lines, ends_repetition };

    let files = attachments::look_up(&args.add_attachments)?;
    let mut unconditional = named.clone();
    fields::add_extra(&mut unconditional, &args.extra_fields)?;
    let needs_event = times.is_asked()
        || guest_list.is_asked()
        || !files.is_empty()
        || args.add_conference
        || ends_repetition
        || given(&args.description).is_some()
        || unconditional.get("visibility").is_some();
    let mut reply = if needs_event {
        super::change(&id, args.send_updates, |current| {
            let mut change = Change { body: named.clone(), warnings: Vec::new() };
            if times.is_asked() {
                times.add_to(&mut change, current)?;
            }
            if guest_list.is_asked() {
                guest_list.add_to(&mut change, current, &args)?;
            }
            if !files.is_empty() {
                let kept = if cleared.contains(&EventField::Attachments) { &Value::Null } else { current };
                change.body["attachments"] = attachments::added(kept, &files)?.into();
            }
            fit_to_event(&mut change, current, &args)?;
            check_not_empty(&change.body, &args)?;
            Ok(change)
        })?
    } else {
        check_not_empty(&unconditional, &args)?;
        super::write(id.request("calendar.events.patch"), Some(&unconditional), args.send_updates)?
    };
    let remarks = remarks(&reply.json["event"], &args, &unconditional, times.is_asked());
    reply.warnings.extend(remarks);
    Ok(if guest_list.is_asked() || !files.is_empty() { attachments::check_access(reply) } else { reply })
}

impl EventField {
    /// The argument's name, Google's member, and the value that empties it.
    fn parts(self) -> (&'static str, &'static str, Value) {
        match self {
            Self::Description => ("description", "description", Value::Null),
            Self::Location => ("location", "location", Value::Null),
            Self::ColorId => ("color_id", "colorId", Value::Null),
            Self::Attachments => ("attachments", "attachments", json!([])),
            Self::Attendees => ("attendees", "attendees", json!([])),
            Self::Recurrence => ("recurrence", "recurrence", json!([])),
            Self::Reminders => ("reminders", "reminders", json!({"useDefault": false, "overrides": []})),
        }
    }
}

/// The fields whose arguments are present but blank.
fn blanks(args: &PatchEventArgs) -> Vec<EventField> {
    let is_blank = |text: &Option<String>| text.is_some() && given(text).is_none();
    let fields = [
        (EventField::Description, is_blank(&args.description)),
        (EventField::Location, is_blank(&args.location)),
        (EventField::ColorId, is_blank(&args.color_id)),
        (EventField::Attendees, args.attendees.as_ref().is_some_and(Vec::is_empty)),
        (EventField::Recurrence, args.recurrence.as_ref().is_some_and(Vec::is_empty)),
        (EventField::Reminders, args.reminders.as_ref().is_some_and(Vec::is_empty)),
    ];
    fields.into_iter().filter(|(_, is_blank)| *is_blank).map(|(field, _)| field).collect()
}

/// Models fill unused arguments with blanks, so an empty list empties only as the one change that is asked for.
fn cleared(args: &PatchEventArgs) -> Vec<EventField> {
    let texts = [
        &args.summary,
        &args.start,
        &args.end,
        &args.description,
        &args.location,
        &args.time_zone,
        &args.color_id,
        &args.extra_fields,
    ];
    let others = [
        args.attendees.is_some(),
        args.add_attendees.is_some(),
        args.add_attachments.is_some(),
        args.remove_attendees.is_some(),
        args.recurrence.is_some(),
        args.reminders.is_some(),
        args.visibility.is_some(),
        args.busy.is_some(),
        args.clear.is_some(),
        args.add_conference,
        args.restore,
    ];
    let is_alone =
        texts.iter().all(|text| text.is_none()) && others.iter().filter(|given| **given).count() == 1;
    let mut cleared = if is_alone { blanks(args) } else { Vec::new() };
    for field in args.clear.iter().flatten() {
        if !cleared.contains(field) {
            cleared.push(*field);
        }
    }
    cleared
}

struct GuestList<'a> {
    whole: &'a [Attendee],
    joining: &'a [Attendee],
    leaving: Vec<&'a str>,
}

impl<'a> GuestList<'a> {
    fn of(args: &'a PatchEventArgs, is_cleared: bool) -> Result<Self> {
        let leaving = args.remove_attendees.iter().flatten().map(|email| email.trim());
        let list = Self {
            whole: args.attendees.as_deref().unwrap_or_default(),
            joining: args.add_attendees.as_deref().unwrap_or_default(),
            leaving: leaving.filter(|email| !email.is_empty()).collect(),
        };
        let ways =
            [is_cleared, !list.whole.is_empty(), !(list.joining.is_empty() && list.leaving.is_empty())];
        if ways.iter().filter(|way| **way).count() > 1 {
            return Err(Error::usage("attendees replaces the whole guest list, and clear empties it")
                .with_hint("Pass one of them, or add_attendees and remove_attendees."));
        }
        Ok(list)
    }

    fn is_asked(&self) -> bool {
        !(self.whole.is_empty() && self.joining.is_empty() && self.leaving.is_empty())
    }

    fn add_to(&self, change: &mut Change, current: &Value, args: &PatchEventArgs) -> Result<()> {
        let before = guests::whole_list(current)?;
        let after = match self.whole {
            [] => guests::added(guests::removed(before.clone(), &self.leaving)?, self.joining)?,
            whole => guests::added(guests::only(before.clone(), whole), whole)?,
        };
        change.warnings.extend(guests::warnings(&before, &after, args.send_updates));
        change.body["attendees"] = after.into();
        Ok(())
    }
}

/// The rest of what depends on the event as it stands.
fn fit_to_event(change: &mut Change, current: &Value, args: &PatchEventArgs) -> Result<()> {
    // A new conference would replace the link that the guests already have.
    if args.add_conference && current["conferenceData"].is_null() {
        change.body["conferenceData"] = fields::new_conference();
    }
    if let Some(wanted) = change.body["description"].as_str() {
        let stored = text(&current["description"]);
        match description::edited(stored, wanted) {
            Some(edited) => change.body["description"] = edited.into(),
            None if description::is_html(stored) && !description::is_html(wanted) => {
                if description::is_mostly_repeated(stored, wanted) {
                    return Err(Error::usage(
                        "nothing was changed, because the description would lose its formatting",
                    )
                    .with_hint(
                        "Change one passage in each call, or edit the HTML that raw_description gives.",
                    ));
                }
                change.warnings.push("The description was formatted, and is now plain text.".into());
            }
            None => {}
        }
    }
    fields::add_extra(&mut change.body, &args.extra_fields)?;
    if let Some(series) = current["recurringEventId"].as_str() {
        let visibility = |event: &Value| event["visibility"].as_str().unwrap_or("default").to_owned();
        let changes_visibility =
            change.body.get("visibility").is_some() && visibility(&change.body) != visibility(current);
        // Google applies a stricter visibility to the whole series, and ignores a looser one.
        if changes_visibility || change.body.get("recurrence").is_some() {
            return Err(Error::usage(
                "visibility and recurrence belong to the series, not to one occurrence",
            )
            .with_hint(format!("To change every occurrence, pass event_id {series}.")));
        }
    }
    if change.body["recurrence"] == json!([]) && !items(&current["recurrence"]).is_empty() {
        change.warnings.push(
            "Only the series' first occurrence is left. To keep those up to some day, set a recurrence with UNTIL.".into(),
        );
    }
    Ok(())
}

fn check_not_empty(body: &Value, args: &PatchEventArgs) -> Result<()> {
    if *body != json!({}) {
        return Ok(());
    }
    Err(Error::usage("nothing to change").with_hint(if args.add_conference {
        "The event already has a conference."
    } else {
        "Pass a field to change. To empty one, name it in clear."
    }))
}

/// Where the patched `event` is not what the caller may take it for.
fn remarks(event: &Value, args: &PatchEventArgs, named: &Value, is_rescheduled: bool) -> Vec<String> {
    let mut remarks = Vec::new();
    if event["status"] == "cancelled" {
        remarks.push("This event is deleted. Pass restore to bring it back.".to_owned());
    }

    let edits_shared = is_rescheduled || SHARED.iter().any(|member| named.get(member).is_some());
    if super::is_invitation(event) && edits_shared && event["guestsCanModify"] != true {
        remarks.push(
            "Only this calendar's copy has changed. The organizer and the other guests keep theirs."
                .to_owned(),
        );
    }
    let blank = blanks(args).into_iter().map(EventField::parts);
    let kept = blank.filter(|(_, member, _)| named.get(member).is_none() && event.get(member).is_some());
    let kept: Vec<_> = kept.map(|(argument, ..)| argument).collect();
    if !kept.is_empty() {
        remarks.push(format!(
            "Blank, so left unchanged: {}. To empty a field, name it in clear.",
            kept.join(", ")
        ));
    }
    remarks
}
