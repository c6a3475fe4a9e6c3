//! `history.list`, for changes of labels.

use serde_json::{Value, json};

use super::mailbox::Mailbox;
use super::request::invalid;
use crate::call::Call;
use crate::error::Error;

impl Mailbox {
    /// Forgets the changes so far, as Gmail does after about a week.
    pub fn expire_history(&mut self) {
        self.changes.clear();
        self.oldest_history = self.next_serial();
    }

    pub(super) fn list_history(&self, call: &Call) -> Result<Value, Error> {
        let start = call.number("startHistoryId").ok_or_else(|| invalid("Missing startHistoryId."))? as u64;
        if start < self.oldest_history {
            return Err(Error::no_such_entity());
        }
        let types = call.repeated("historyTypes");
        if types.is_empty()
            || types.iter().any(|kind| !kind.starts_with("label"))
            || call.given("labelId").is_some()
        {
            return Err(Error::not_emulated("history of anything but labels"));
        }
        let is_wanted =
            |entry: &Value| types.iter().any(|kind| entry.get(kind.replace("label", "labels")).is_some());
        let entries = self.changes.iter().filter(|(id, entry)| *id > start && is_wanted(entry));
        let mut list = call.page(entries, 100, 500)?.into_json("history", |(_, entry)| entry.clone());
        list["historyId"] = self.history.to_string().into();
        Ok(list)
    }

    /// Notes what has really changed on the message at `index`, which had the labels `before`. Gmail may put
    /// several messages in one entry, and the longer list is the harder one for a client.
    pub(super) fn record_labels(&mut self, index: usize, before: &[String]) {
        let message = &self.messages[index];
        let mut entry = json!({"messages": [message.reference()]});
        for (key, from, to) in
            [("labelsAdded", before, &message.labels[..]), ("labelsRemoved", &message.labels[..], before)]
        {
            let labels: Vec<_> = to.iter().filter(|label| !from.contains(label)).collect();
            if !labels.is_empty() {
                entry[key] = json!([{"message": message.labelled_reference(), "labelIds": labels}]);
            }
        }
        if entry.get("labelsAdded").or(entry.get("labelsRemoved")).is_some() {
            let id = self.next_serial();
            entry["id"] = id.to_string().into();
            self.messages[index].history = id;
            self.changes.push((id, entry));
        }
    }
}
