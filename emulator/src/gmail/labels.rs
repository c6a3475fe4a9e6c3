//! Labels, and the calls that put them on messages or destroy messages.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::mailbox::Mailbox;
use super::message::count_threads;
use super::request::{check_id, invalid, strings};
use crate::call::Call;
use crate::error::Error;

const PALETTE: &str = "\
    #000000 #434343 #666666 #999999 #cccccc #efefef #f3f3f3 #ffffff #fb4c2f #ffad47 #fad165 \
    #16a766 #43d692 #4a86e8 #a479e2 #f691b3 #f6c5be #ffe6c7 #fef1d1 #b9e4d0 #c6f3de #c9daf8 \
    #e4d7f5 #fcdee8 #efa093 #ffd6a2 #fce8b3 #89d3b2 #a0eac9 #a4c2f4 #d0bcf1 #fbc8d9 #e66550 \
    #ffbc6b #fcda83 #44b984 #68dfa9 #6d9eeb #b694e8 #f7a7c0 #cc3a21 #eaa041 #f2c960 #149e60 \
    #3dc789 #3c78d8 #8e63ce #e07798 #ac2b16 #cf8933 #d5ae49 #0b804b #2a9c68 #285bac #653e9b \
    #b65775 #822111 #a46a21 #aa8831 #076239 #1a764d #1c4587 #41236d #83334c #464646 #e7e7e7 \
    #0d3472 #b6cff5 #0d3b44 #98d7e4 #3d188e #e3d7ff #711a36 #fbd3e0 #8a1c0a #f2b2a8 #7a2e0b \
    #ffc8af #7a4706 #ffdeb5 #594c05 #fbe983 #684e07 #fdedc1 #0b4f30 #b3efd3 #04502e #a2dcc1 \
    #c2c2c2 #4986e7 #2da2bb #b99aff #994a64 #f691b2 #ff7537 #ffad46 #662e37 #ebdbde #cca6ac \
    #094228 #42d692 #16a765 #757575 #1e53b8 #007286 #7858c3 #c2185b #d93025 #54240e #633e04 \
    #521d28 #202124 #083018";
const MAX_BATCH_IDS: usize = 1000;

impl Mailbox {
    /// Creates a user label and gives its id.
    pub fn add_label(&mut self, name: &str) -> String {
        let label = self.create_label(&json!({"name": name})).expect("a seeded label has a new name");
        label["id"].as_str().unwrap_or_default().to_owned()
    }

    pub(super) fn label_name(&self, id: &str) -> &str {
        self.position(id).ok().and_then(|index| self.labels[index]["name"].as_str()).unwrap_or_default()
    }

    pub(super) fn check_labels(&self, ids: &[&str]) -> Result<(), Error> {
        let unknown = ids.iter().find(|id| self.position(id).is_err());
        unknown.map_or(Ok(()), |id| Err(invalid(format!("Invalid label: {id}"))))
    }

    /// Only a get has the counts.
    pub(super) fn get_label(&self, id: &str) -> Result<Value, Error> {
        let mut label = self.labels[self.position(id)?].clone();
        let all = || self.messages.iter().filter(|message| message.has_label(id));
        let unread = || all().filter(|message| message.has_label("UNREAD"));
        label["messagesTotal"] = all().count().into();
        label["messagesUnread"] = unread().count().into();
        label["threadsTotal"] = count_threads(all()).into();
        label["threadsUnread"] = count_threads(unread()).into();
        Ok(label)
    }

    pub(super) fn create_label(&mut self, body: &Value) -> Result<Value, Error> {
        let blank = json!({
            "id": format!("Label_{}", self.next_serial()),
            "name": "",
            "messageListVisibility": "show",
            "labelListVisibility": "labelShow",
            "type": "user",
        });
        let label = self.changed_label(blank, body)?;
        self.labels.push(label.clone());
        Ok(label)
    }

    pub(super) fn patch_label(&mut self, id: &str, body: &Value) -> Result<Value, Error> {
        let index = self.user_position(id, "Invalid update request")?;
        self.labels[index] = self.changed_label(self.labels[index].clone(), body)?;
        Ok(self.labels[index].clone())
    }

    pub(super) fn delete_label(&mut self, id: &str) -> Result<Value, Error> {
        self.labels.remove(self.user_position(id, "Invalid delete request")?);
        self.messages.iter_mut().for_each(|message| message.labels.retain(|label| label != id));
        Ok(Value::Null)
    }

    pub(super) fn modify_messages(&mut self, body: &Value) -> Result<Value, Error> {
        self.relabel(&batch_ids(body)?, body).map(|()| Value::Null)
    }

    pub(super) fn modify_thread(&mut self, call: &Call) -> Result<Value, Error> {
        let id = call.required("id");
        let ids: Vec<_> = self.thread(id)?.iter().map(|message| message.id.clone()).collect();
        self.relabel(&ids, &call.body)?;
        let messages: Value = self.thread(id)?.iter().map(|message| message.labelled_reference()).collect();
        Ok(json!({"id": id, "messages": messages}))
    }

    /// Ids that do not exist pass without a word.
    pub(super) fn delete_messages(&mut self, body: &Value) -> Result<Value, Error> {
        let ids = batch_ids(body)?;
        self.messages.retain(|message| !ids.contains(&message.id));
        Ok(Value::Null)
    }

    fn relabel(&mut self, ids: &[String], body: &Value) -> Result<(), Error> {
        let (add, remove) = (strings(&body["addLabelIds"]), strings(&body["removeLabelIds"]));
        let named = [add.as_slice(), &remove].concat();
        self.check_labels(&named)?;
        if named.is_empty() {
            return Err(invalid("No label or Classification Label updates provided"));
        }
        if let Some(id) = named.iter().find(|id| matches!(**id, "SENT" | "DRAFT" | "CHAT")) {
            return Err(invalid(format!("Invalid label: {id}")));
        }
        if add.iter().any(|id| remove.contains(id)) {
            return Err(invalid("Cannot both add and remove the same label"));
        }
        let ids: HashSet<_> = ids.iter().collect();
        for index in 0..self.messages.len() {
            let message = &mut self.messages[index];
            if ids.contains(&message.id) {
                let before = message.labels.clone();
                message.labels.retain(|label| !named.contains(&label.as_str()));
                message.labels.extend(add.iter().map(ToString::to_string));
                self.record_labels(index, &before);
            }
        }
        Ok(())
    }

    fn changed_label(&self, mut label: Value, changes: &Value) -> Result<Value, Error> {
        for key in ["name", "messageListVisibility", "labelListVisibility", "color"] {
            if let Some(value) = changes.get(key) {
                label[key] = value.clone();
            }
        }
        let name =
            |label: &Value| label["name"].as_str().unwrap_or_default().to_lowercase().replace('/', "-");
        let clash =
            self.labels.iter().find(|other| other["id"] != label["id"] && name(other) == name(&label));
        if name(&label).trim().is_empty() || clash.is_some_and(|other| other["type"] == "system") {
            return Err(invalid("Invalid label name"));
        }
        if clash.is_some() {
            return Err(Error::new(409, "aborted", "Label name exists or conflicts"));
        }
        for key in ["textColor", "backgroundColor"].into_iter().filter(|_| label["color"].is_object()) {
            let color = label["color"][key].as_str().unwrap_or_default();
            if !PALETTE.split(' ').any(|allowed| allowed == color) {
                return Err(invalid(format!("Label color {color} is not on the allowed color palette")));
            }
        }
        Ok(label)
    }

    fn position(&self, id: &str) -> Result<usize, Error> {
        self.labels.iter().position(|label| label["id"] == id).ok_or_else(Error::no_such_entity)
    }

    fn user_position(&self, id: &str, refusal: &str) -> Result<usize, Error> {
        let index = self.position(id)?;
        if self.labels[index]["type"] == "user" { Ok(index) } else { Err(invalid(refusal)) }
    }
}

fn batch_ids(body: &Value) -> Result<Vec<String>, Error> {
    let ids = strings(&body["ids"]);
    if !(1..=MAX_BATCH_IDS).contains(&ids.len()) {
        return Err(invalid(format!("Number of ids must be between 1 and {MAX_BATCH_IDS}")));
    }
    ids.into_iter().map(|id| check_id(id).map(|()| id.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::account::Account;
    use crate::gmail::mail::Mail;
    use crate::gmail::testing::ask;

    #[test]
    fn labels_are_refused_as_gmail_refuses_them() {
        let mut account = Account::default();
        account.gmail.add_label("a/b");
        for (body, status) in [
            (json!({"name": "A-B"}), 409),
            (json!({"name": "inbox"}), 400),
            (json!({"name": "c", "color": {"textColor": "#000000"}}), 400),
            (json!({"name": "c", "color": {"textColor": "#000000", "backgroundColor": "#123456"}}), 400),
        ] {
            assert_eq!(ask(&mut account, "labels.create", json!({}), body).unwrap_err().status, status);
        }
        assert!(ask(&mut account, "labels.delete", json!({"id": "INBOX"}), Value::Null).is_err());
    }

    #[test]
    fn a_batch_takes_label_ids_and_at_most_1000_messages() {
        let mut account = Account::default();
        let id = account.gmail.add(Mail::new("ann@example.com", "Hi", "Hi"));
        let label = account.gmail.add_label("Work");
        let mut modify = |count: usize, label: &str| {
            let body = json!({"ids": vec![&id; count], "addLabelIds": [label]});
            ask(&mut account, "messages.batchModify", json!({}), body).is_ok()
        };
        assert!(!modify(1, "Work") && !modify(1, "SENT") && !modify(1001, &label));
        assert!(modify(1000, &label));
        assert!(account.gmail.messages[0].has_label(&label));
    }
}
