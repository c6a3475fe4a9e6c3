//! Answers each People method.

use serde_json::{Value, json};

use super::book::{AddressBook, Collection};
use super::person::{matches, new_person, set_field, touch};
use crate::call::{Call, Reply};
use crate::error::Error;
use crate::json::items;
use crate::patch::{drop_empty, pick};

#[rustfmt::skip]
const WRITABLE: &[&str] = &[
    "addresses", "biographies", "birthdays", "calendarUrls", "clientData", "emailAddresses", "events", "externalIds",
    "genders", "imClients", "interests", "locales", "locations", "memberships", "miscKeywords", "names", "nicknames",
    "occupations", "organizations", "phoneNumbers", "relations", "sipAddresses", "urls", "userDefined",
];
const READ_ONLY: &[&str] = &["ageRanges", "coverPhotos", "metadata", "photos", "skills"];
const OF_OTHER_CONTACTS: &[&str] = &["emailAddresses", "metadata", "names", "phoneNumbers"];
const SINGLETONS: [&str; 4] = ["biographies", "birthdays", "genders", "names"];

/// Answers a call to this service.
pub fn handle(book: &mut AddressBook, call: &Call) -> Result<Reply, Error> {
    let readable = [WRITABLE, READ_ONLY].concat();
    let answered =
        || call.given("personFields").map_or(Ok(readable.clone()), |_| mask(call, "personFields", &readable));
    let mut answer = match call.method {
        "people.people.searchContacts" => search(&mut book.saved, call, &readable)?,
        "people.otherContacts.search" => search(&mut book.other, call, OF_OTHER_CONTACTS)?,
        "people.people.searchDirectoryPeople" => search_directory(book, call, &readable)?,
        "people.people.get" => {
            let fields = mask(call, "personFields", &readable)?;
            let directory = book
                .directory
                .as_deref()
                .filter(|_| call.repeated("sources") != ["READ_SOURCE_TYPE_CONTACT"]);
            let people = [book.saved(), directory.unwrap_or_default()].concat();
            show(&people[find(&people, call)?], &fields)
        }
        "people.people.createContact" => {
            let (fields, mut person) = (answered()?, new_person("people/c", "CONTACT"));
            write(&mut person, &call.body, WRITABLE)?;
            if person.get("memberships").is_none() {
                let group = json!({"contactGroupResourceName": "contactGroups/myContacts"});
                set_field(&mut person, "memberships", &json!([{"contactGroupMembership": group}]));
            }
            show(book.saved.people.push_mut(person), &fields)
        }
        "people.people.updateContact" => {
            let (fields, index) = (answered()?, find(book.saved(), call)?);
            update(&mut book.saved.people[index], call)?;
            show(&book.saved()[index], &fields)
        }
        "people.people.deleteContact" => {
            let index = find(book.saved(), call)?;
            book.saved.people.remove(index);
            json!({})
        }
        other => return Err(Error::not_emulated(other)),
    };
    drop_empty(&mut answer);
    Ok(Reply::Json(answer))
}

fn mask<'a>(call: &'a Call, name: &str, valid: &[&str]) -> Result<Vec<&'a str>, Error> {
    let mask = call.given(name).ok_or_else(|| Error::bad_request(format!("{name} mask is required.")))?;
    match mask.split(',').find(|field| !valid.contains(field)) {
        Some(field) => Err(Error::bad_request(format!("Invalid {name} mask path: \"{field}\"."))),
        None => Ok(mask.split(',').collect()),
    }
}

fn show(person: &Value, fields: &[&str]) -> Value {
    pick(person, &[&["resourceName", "etag"], fields].concat())
}

fn find(people: &[Value], call: &Call) -> Result<usize, Error> {
    let position = people.iter().position(|person| person["resourceName"] == call.required("resourceName"));
    position.ok_or_else(Error::no_such_entity)
}

/// There is no second page, and no sign that more people match.
fn search(collection: &mut Collection, call: &Call, valid: &[&str]) -> Result<Value, Error> {
    let (fields, query) = (mask(call, "readMask", valid)?, call.given("query").unwrap_or_default());
    let size = call.number("pageSize").filter(|size| *size > 0).map_or(10, |size| size.min(30) as usize);
    let found = collection.cached().into_iter().filter(|person| matches(person, query)).take(size);
    Ok(json!({"results": found.map(|person| json!({"person": show(&person, &fields)})).collect::<Value>()}))
}

fn search_directory(book: &AddressBook, call: &Call, valid: &[&str]) -> Result<Value, Error> {
    let (fields, query) = (mask(call, "readMask", valid)?, call.given("query").unwrap_or_default());
    let sources = call.repeated("sources");
    if sources.is_empty() || query.is_empty() {
        return Err(Error::bad_request("A query and at least one source are required."));
    }
    let directory = book.directory.as_ref();
    let directory =
        directory.ok_or_else(|| Error::new(400, "failedPrecondition", "Must be a G Suite domain user."))?;
    let wants_profiles = sources.contains(&"DIRECTORY_SOURCE_TYPE_DOMAIN_PROFILE");
    let found = directory.iter().filter(|person| wants_profiles && matches(person, query));
    Ok(call.page(found, 100, 500)?.into_json("people", |person| show(person, &fields)))
}

fn update(person: &mut Value, call: &Call) -> Result<(), Error> {
    let fields = mask(call, "updatePersonFields", WRITABLE)?;
    let source = items(&call.body["metadata"]["sources"]).iter().find(|source| source["type"] == "CONTACT");
    let source =
        source.ok_or_else(|| Error::bad_request("Request must set person.metadata.sources.etag."))?;
    if source["etag"] != person["metadata"]["sources"][0]["etag"] {
        let message = "Request person.etag is different than the current person.etag.";
        return Err(Error::new(400, "failedPrecondition", message));
    }
    if fields.contains(&"memberships") && items(&call.body["memberships"]).is_empty() {
        return Err(Error::bad_request("A contact must be in at least one contact group."));
    }
    write(person, &call.body, &fields)
}

fn write(person: &mut Value, body: &Value, fields: &[&str]) -> Result<(), Error> {
    if let Some(field) = SINGLETONS.iter().find(|field| items(&body[field]).len() > 1) {
        return Err(Error::bad_request(format!("Only one value is allowed in {field}.")));
    }
    for field in fields {
        set_field(person, field, &body[field]);
    }
    touch(person);
    Ok(())
}
