//! The fields that creating and patching an event have in common.

use gatehouse_sdk::{Error, Result, Value, context, json};

use super::{guests, schedule};
use crate::tools::{Attendee, Visibility};
use crate::without_nulls;

/// Four weeks, which is Google's limit.
const MOST_REMINDER_MINUTES: u32 = 40_320;

pub struct Fields<'a> {
    pub description: Option<&'a str>,
    pub location: Option<&'a str>,
    pub attendees: Option<&'a [Attendee]>,
    pub recurrence: Option<&'a [String]>,
    pub reminders: Option<&'a [u32]>,
    pub visibility: Option<Visibility>,
    pub busy: Option<bool>,
    pub color_id: Option<&'a str>,
}

/// The [`Fields`] of either tool's arguments. WIT records cannot share fields.
macro_rules! fields_of {
    ($args:ident) => {
        $crate::event::fields::Fields {
            description: $args.description.as_deref(),
            location: $args.location.as_deref(),
            attendees: $args.attendees.as_deref(),
            recurrence: $args.recurrence.as_deref(),
            reminders: $args.reminders.as_deref(),
            visibility: $args.visibility,
            busy: $args.busy,
            color_id: $args.color_id.as_deref(),
        }
    };
}
pub(super) use fields_of;

impl Fields<'_> {
    /// An event that holds the given fields and no others.
    pub fn event(&self) -> Result<Value> {
        let mut event = without_nulls(json!({
            "description": self.description,
            "location": self.location,
            "attendees": self.attendees.map(|attendees| guests::added(Vec::new(), attendees)).transpose()?,
            "recurrence": self.recurrence.map(schedule::recurrence).transpose()?,
            "reminders": self.reminders.map(reminders).transpose()?,
            "visibility": self.visibility.map(visibility),
            "transparency": self.busy.map(|busy| if busy { "opaque" } else { "transparent" }),
        }));
        if let Some(color) = self.color_id.map(str::trim) {
            event["colorId"] = (!color.is_empty()).then_some(color).into();
        }
        Ok(event)
    }
}

fn reminders(minutes: &[u32]) -> Result<Value> {
    if minutes.iter().any(|minutes| *minutes > MOST_REMINDER_MINUTES) {
        return Err(Error::usage("a reminder is more than four weeks early")
            .with_hint(format!("Use at most {MOST_REMINDER_MINUTES} minutes.")));
    }
    let overrides: Value =
        minutes.iter().map(|minutes| json!({"method": "popup", "minutes": minutes})).collect();
    Ok(json!({"useDefault": false, "overrides": overrides}))
}

fn visibility(visibility: Visibility) -> &'static str {
    match visibility {
        Visibility::Default => "default",
        Visibility::Public => "public",
        Visibility::Private => "private",
        Visibility::Confidential => "confidential",
    }
}

/// The `conferenceData` that asks for a Meet link.
pub fn new_conference() -> Value {
    let id = format!("{:016x}", context::random_seed());
    json!({"createRequest": {"requestId": id, "conferenceSolutionKey": {"type": "hangoutsMeet"}}})
}

/// Lays `extra_fields` over an event.
pub fn add_extra(event: &mut Value, extra_fields: &Option<String>) -> Result<()> {
    if let Some(extra) = extra_fields {
        let invalid = |error| Error::usage(format!("invalid extra_fields: {error}"));
        overlay(event, serde_json::from_str(extra).map_err(invalid)?);
    }
    Ok(())
}

/// Objects merge. A null stays, because it is how a PATCH clears a member.
fn overlay(below: &mut Value, above: Value) {
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => {
            for (name, member) in above {
                overlay(below.entry(name).or_insert(Value::Null), member);
            }
        }
        (below, above) => *below = above,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_fields_merge_and_keep_their_nulls() {
        let mut event = json!({"start": {"date": "d"}, "recurrence": [1], "summary": "s"});
        let extra = r#"{"start": {"timeZone": "z"}, "recurrence": [2], "source": null}"#;
        add_extra(&mut event, &Some(extra.into())).unwrap();
        let start = json!({"date": "d", "timeZone": "z"});
        assert_eq!(event, json!({"start": start, "recurrence": [2], "summary": "s", "source": null}));
    }
}
