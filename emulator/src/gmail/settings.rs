//! Aliases, forwarding, filters and the vacation responder.

use serde_json::{Value, json};

use super::mailbox::{Mailbox, Settings};
use super::request::{invalid, strings};
use crate::call::Call;
use crate::error::Error;

impl Settings {
    /// Adds a send-as alias.
    pub fn add_alias(&mut self, address: &str, name: &str, verified: bool) {
        let status = status(verified);
        self.aliases.push(json!({"sendAsEmail": address, "displayName": name, "verificationStatus": status}));
    }

    /// Adds an address that mail may be forwarded to once it is verified.
    pub fn add_forwarding_address(&mut self, address: &str, verified: bool) {
        self.forwarding_addresses
            .push(json!({"forwardingEmail": address, "verificationStatus": status(verified)}));
    }

    pub(super) fn may_send_as(&self, address: &str) -> bool {
        is_verified(&self.aliases, "sendAsEmail", address)
    }

    /// The whole resource is replaced.
    fn update_vacation(&mut self, body: &Value) -> Result<Value, Error> {
        let has = |key: &str| body[key].as_str().is_some_and(|text| !text.is_empty());
        let has_text = ["responseSubject", "responseBodyPlainText", "responseBodyHtml"].into_iter().any(has);
        if body["enableAutoReply"] == true && !has_text {
            return Err(invalid("Either the response subject or the response body must be nonempty"));
        }
        let time = |key: &str| body[key].as_str()?.parse::<i64>().ok();
        if time("startTime").zip(time("endTime")).is_some_and(|(start, end)| start >= end) {
            return Err(invalid("Start time must precede end time"));
        }
        self.vacation = body.clone();
        Ok(body.clone())
    }

    fn filter_position(&self, call: &Call) -> Result<usize, Error> {
        self.filters
            .iter()
            .position(|filter| filter["id"] == call.required("id"))
            .ok_or_else(Error::no_such_entity)
    }
}

impl Mailbox {
    pub(super) fn handle_settings(&mut self, call: &Call, owner_name: &str) -> Result<Value, Error> {
        let settings = &mut self.settings;
        Ok(match call.method.trim_start_matches("gmail.users.settings.") {
            "getVacation" => settings.vacation.clone(),
            "updateVacation" => settings.update_vacation(&call.body)?,
            "getAutoForwarding" => settings.auto_forwarding.clone(),
            "forwardingAddresses.list" => list("forwardingAddresses", &settings.forwarding_addresses),
            "sendAs.list" => {
                let primary = json!({
                    "sendAsEmail": self.owner,
                    "displayName": settings.names_primary.then_some(owner_name),
                    "signature": "",
                    "isPrimary": true,
                    "isDefault": settings.aliases.iter().all(|alias| alias["isDefault"] != true),
                });
                list("sendAs", &[&[primary], settings.aliases.as_slice()].concat())
            }
            "filters.list" => list("filter", &settings.filters),
            "filters.get" => settings.filters[settings.filter_position(call)?].clone(),
            "filters.create" => self.create_filter(&call.body)?,
            "filters.delete" => {
                settings.filters.remove(settings.filter_position(call)?);
                Value::Null
            }
            _ => return Err(Error::not_emulated(call.method)),
        })
    }

    pub(super) fn create_filter(&mut self, body: &Value) -> Result<Value, Error> {
        let (criteria, action) = (&body["criteria"], &body["action"]);
        let is_empty = |part: &Value| part.as_object().is_none_or(|members| members.is_empty());
        if is_empty(criteria) {
            return Err(invalid("Filter doesn't have any criteria"));
        }
        if is_empty(action) {
            return Err(invalid("Filter doesn't have any actions"));
        }
        self.check_labels(&[strings(&action["addLabelIds"]), strings(&action["removeLabelIds"])].concat())?;
        if strings(&action["addLabelIds"]).iter().filter(|id| id.starts_with("Label_")).count() > 1 {
            return Err(invalid("Too many user labels in filter"));
        }
        if let Some(address) = action["forward"].as_str()
            && !is_verified(&self.settings.forwarding_addresses, "forwardingEmail", address)
        {
            return Err(Error::new(400, "failedPrecondition", "Unrecognized forwarding address"));
        }
        if self
            .settings
            .filters
            .iter()
            .any(|other| other["criteria"] == *criteria && other["action"] == *action)
        {
            return Err(Error::new(400, "failedPrecondition", "Filter already exists"));
        }
        let filter =
            json!({"id": format!("ANe1Bm{:06}", self.next_serial()), "criteria": criteria, "action": action});
        self.settings.filters.push(filter.clone());
        Ok(filter)
    }
}

/// Gmail answers 204 to a list of settings that has no entries.
fn list(key: &str, entries: &[Value]) -> Value {
    if entries.is_empty() { Value::Null } else { json!({key: entries}) }
}

fn status(verified: bool) -> &'static str {
    if verified { "accepted" } else { "pending" }
}

fn is_verified(entries: &[Value], key: &str, address: &str) -> bool {
    entries.iter().any(|entry| {
        entry["verificationStatus"] == "accepted"
            && entry[key].as_str().is_some_and(|other| other.eq_ignore_ascii_case(address))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_forwards_only_to_a_verified_address() {
        let mut mailbox = Mailbox::new("me@example.com");
        mailbox.settings.add_forwarding_address("yes@example.com", true);
        mailbox.settings.add_forwarding_address("pending@example.com", false);
        for (address, allowed) in
            [("yes@example.com", true), ("pending@example.com", false), ("x@y.example", false)]
        {
            let filter = json!({"criteria": {"from": "ann"}, "action": {"forward": address}});
            assert_eq!(mailbox.create_filter(&filter).is_ok(), allowed, "{address}");
        }
    }

    #[test]
    fn an_auto_reply_needs_text_and_a_start_before_its_end() {
        let mut settings = Settings::default();
        assert!(settings.update_vacation(&json!({"enableAutoReply": true})).is_err());
        assert!(settings.update_vacation(&json!({"startTime": "2", "endTime": "1"})).is_err());
        assert!(
            settings.update_vacation(&json!({"enableAutoReply": true, "responseSubject": "Away"})).is_ok()
        );
    }

    #[test]
    fn a_filter_adds_at_most_one_user_label() {
        let mut mailbox = Mailbox::new("me@example.com");
        let [one, other] = ["One", "Other"].map(|name| mailbox.add_label(name));
        for (second, allowed) in [("STARRED", true), (&*other, false)] {
            let filter = json!({"criteria": {"from": "ann"}, "action": {"addLabelIds": [one, second]}});
            assert_eq!(mailbox.create_filter(&filter).is_ok(), allowed, "{second}");
        }
    }
}
