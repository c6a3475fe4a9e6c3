//! The fields that creating and patching an event have in common.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Result, Value, context, json};

use crate::tools::Visibility;

/// Four weeks, which is Google's limit.
const MOST_REMINDER_MINUTES: u32 = 40_320;

pub struct Fields<'a> {
    pub description: &'a Option<String>,
    pub location: &'a Option<String>,
    pub reminders: &'a [u32],
    pub visibility: Option<Visibility>,
    pub busy: Option<bool>,
    pub color_id: &'a Option<String>,
}

/// The [`Fields`] of either tool's arguments. WIT records cannot share fields.
macro_rules! fields_of {
    ($args:ident) => {
        $crate::event::fields::Fields {
            description: &$args.description,
            location: &$args.location,
            reminders: $args.reminders.as_deref().unwrap_or_default(),
            visibility: $args.visibility,
            busy: $args.busy,
            color_id: &$args.color_id,
        }
    };
}
pub(super) use fields_of;

impl Fields<'_> {
    /// An event that holds the fields that are given and not blank.
    pub fn event(&self) -> Result<Value> {
        Ok(without_nulls(json!({
            "description": given(self.description).and(self.description.as_deref()),
            "location": given(self.location),
            "reminders": (!self.reminders.is_empty()).then(|| reminders(self.reminders)).transpose()?,
            "visibility": self.visibility.map(visibility),
            "transparency": self.busy.map(|busy| if busy { "opaque" } else { "transparent" }),
            "colorId": given(self.color_id),
        })))
    }
}

pub fn reminders(minutes: &[u32]) -> Result<Value> {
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
