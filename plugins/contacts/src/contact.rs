//! Reading, creating and changing one contact. Google replaces a field whole, so a change starts from what is there.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Request, Result, Value, json};
use gatehouse_undo::compare::differing;

use crate::person::{self, FIELDS};
use crate::tools::{CreateArgs, Field, GetArgs, Labelled, UpdateArgs};

/// How often a change is worked out, if others keep getting in between.
const MOST_TRIES: usize = 25;

pub fn get(args: GetArgs) -> Result<Value> {
    let found = person::get(&resource_name(&args.resource_name)?).send_json()?;
    Ok(json!({"contact": person::show(&found)}))
}

pub fn create(args: CreateArgs) -> Result<Value> {
    let mut contact = Contact(json!({}));
    contact.set_name(&args.name, &args.given_name, &args.family_name)?;
    contact.set_details(&args.organization, &args.job_title, &args.notes);
    contact.change_emails(&args.emails, &[])?;
    contact.change("phoneNumbers", &args.phones, &[], digits)?;
    let body = person::saved(&contact.0);
    if body == json!({}) {
        return Err(Error::usage(
            "a contact needs a name, an email address, a phone number or an organization",
        ));
    }
    let made = Request::google("people.people.createContact").json(&body).send_json()?;
    Ok(json!({"contact": person::show(&made)}))
}

pub fn update(args: UpdateArgs) -> Result<Value> {
    let mut tries = 1;
    loop {
        match try_update(&args) {
            Err(error) if person::is_conflict(&error) && tries < MOST_TRIES => tries += 1,
            outcome => return outcome,
        }
    }
}

fn try_update(args: &UpdateArgs) -> Result<Value> {
    let id = resource_name(&args.resource_name)?;
    let read = person::read_saved(&id)?.ok_or_else(|| {
        Error::not_found("no saved contact has that resource name")
            .with_hint("Only a saved contact can be changed. contacts_create saves one.")
    })?;
    if given(&args.etag).is_some_and(|etag| Some(etag) != person::etag(&read)) {
        return Err(Error::failed(
            "the contact has changed since that etag was read, so nothing was written",
        )
        .with_hint("Read it again with contacts_get, and pass the new etag."));
    }
    let before = person::saved(&read);
    let mut contact = Contact(before.clone());
    args.clear.iter().try_for_each(|field| contact.clear(*field, args))?;
    contact.set_name(&args.name, &args.given_name, &args.family_name)?;
    contact.set_details(&args.organization, &args.job_title, &args.notes);
    contact.change_emails(&args.add_emails, &args.remove_emails)?;
    contact.change("phoneNumbers", &args.add_phones, &args.remove_phones, digits)?;
    let changed = differing(FIELDS, &before, &contact.0);
    if changed.is_empty() {
        return Ok(json!({"contact": person::show(&read), "changed": false}));
    }
    let changes = changed.iter().map(|(field, _)| ((*field).to_owned(), items(&contact.0[field]).into()));
    let written = person::replace(&id, &read, changes.collect()).send_json()?;
    Ok(json!({"contact": person::show(&written), "changed": true}))
}

/// From a resource name, a bare id, or a link to contacts.google.com.
fn resource_name(given: &str) -> Result<String> {
    let given = given.trim();
    if given.starts_with("otherContacts/") {
        return Err(Error::usage(
            "that is one of the other contacts, which cannot be read singly or changed",
        )
        .with_hint("contacts_search has shown all that is known. contacts_create saves the person."));
    }
    let link = given.strip_prefix("https://contacts.google.com/").and_then(|path| path.split_once("person/"));
    let id = link.and_then(|(_, rest)| rest.split(['?', '#']).next()).or(given.strip_prefix("people/"));
    Ok(format!("people/{}", id.unwrap_or(given)))
}

fn digits(number: &str) -> String {
    number.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The saved fields of a person.
struct Contact(Value);

impl Contact {
    fn set_name(
        &mut self,
        whole: &Option<String>,
        first: &Option<String>,
        last: &Option<String>,
    ) -> Result<()> {
        if let Some(whole) = given(whole) {
            if given(first).or(given(last)).is_some() {
                return Err(Error::usage("give either name, or given_name and family_name"));
            }
            if self.0["names"][0]["unstructuredName"] != whole {
                self.0["names"] = json!([{"unstructuredName": whole}]);
            }
            return Ok(());
        }
        for (key, part) in [("givenName", first), ("familyName", last)] {
            if let Some(part) = given(part) {
                self.set_part_of_name(key, Some(part));
            }
        }
        Ok(())
    }

    fn set_part_of_name(&mut self, key: &str, part: Option<&str>) {
        let before = self.0["names"].clone();
        self.set("names", key, part);
        if self.0["names"] != before {
            // The free form would still spell the old name.
            self.set("names", "unstructuredName", None);
        }
    }

    fn clear(&mut self, field: Field, args: &UpdateArgs) -> Result<()> {
        let (list, key, value) = match field {
            Field::Name => ("names", "", &args.name),
            Field::GivenName => ("names", "givenName", &args.given_name),
            Field::FamilyName => ("names", "familyName", &args.family_name),
            Field::Organization => ("organizations", "name", &args.organization),
            Field::JobTitle => ("organizations", "title", &args.job_title),
            Field::Notes => ("biographies", "value", &args.notes),
        };
        match field {
            _ if given(value).is_some() => {
                return Err(Error::usage("a field is both given and in clear")
                    .with_hint("A given value replaces the old one by itself."));
            }
            Field::Name => self.0[list] = json!([]),
            Field::GivenName | Field::FamilyName => self.set_part_of_name(key, None),
            _ => self.set(list, key, None),
        }
        Ok(())
    }

    fn set_details(
        &mut self,
        organization: &Option<String>,
        job_title: &Option<String>,
        notes: &Option<String>,
    ) {
        let details = [
            ("organizations", "name", organization),
            ("organizations", "title", job_title),
            ("biographies", "value", notes),
        ];
        for (field, key, value) in details {
            if let Some(value) = given(value) {
                self.set(field, key, Some(value));
            }
        }
    }

    /// Sets or clears one member of a field's primary entry, and keeps the rest.
    fn set(&mut self, field: &str, key: &str, value: Option<&str>) {
        let mut entries = items(&self.0[field]).to_vec();
        if entries.is_empty() {
            entries.push(json!({}));
        }
        let primary =
            entries.iter().position(|entry| entry["metadata"]["sourcePrimary"] == true).unwrap_or(0);
        let mut members = entries[primary].as_object().cloned().unwrap_or_default();
        match value {
            Some(value) => members.insert(key.to_owned(), value.into()),
            None => members.remove(key),
        };
        if members.keys().all(|key| matches!(key.as_str(), "metadata" | "type" | "contentType")) {
            entries.remove(primary);
        } else {
            entries[primary] = members.into();
        }
        self.0[field] = entries.into();
    }

    fn change_emails(&mut self, added: &[Labelled], removed: &[String]) -> Result<()> {
        let is_address = |text: &str| {
            let has_parts =
                text.split_once('@').is_some_and(|(user, domain)| !user.is_empty() && !domain.is_empty());
            has_parts && !text.contains(|letter: char| letter.is_whitespace() || "<>,;".contains(letter))
        };
        if let Some(wrong) = added.iter().find(|entry| !is_address(entry.value.trim())) {
            return Err(Error::usage("this is not one plain email address").quoting(&wrong.value));
        }
        self.change("emailAddresses", added, removed, |address| address.trim().to_lowercase())
    }

    /// Two values are the same if `fold` makes them so.
    fn change(
        &mut self,
        field: &str,
        added: &[Labelled],
        removed: &[String],
        fold: fn(&str) -> String,
    ) -> Result<()> {
        let mut entries = items(&self.0[field]).to_vec();
        let find = |entries: &[Value], value: &str| {
            entries.iter().position(|entry| fold(text(&entry["value"])) == fold(value))
        };
        for value in removed {
            let missing = || {
                Error::not_found("nothing was changed, since the contact does not have this").quoting(value)
            };
            find(&entries, value).ok_or_else(missing)?;
            entries.retain(|entry| fold(text(&entry["value"])) != fold(value));
        }
        for Labelled { value, type_ } in added {
            let index = find(&entries, value).unwrap_or(entries.len());
            if index == entries.len() {
                entries.push(json!({"value": value.trim()}));
            }
            if let Some(label) = given(type_) {
                entries[index]["type"] = label.into();
            }
        }
        self.0[field] = entries.into();
        Ok(())
    }
}
