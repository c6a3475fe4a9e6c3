//! `contacts_search`, over Google's three collections of people.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Reply, Request, Response, Result, Value, fetch_all, json, output};

use crate::person;
use crate::tools::SearchArgs;

/// The most that Google gives of contacts. It has no second page.
const PAGE_SIZE: usize = 30;

/// Other contacts have no further fields, and asking for one is an error.
const BASIC_FIELDS: &str = "names,emailAddresses,phoneNumbers";
const FIELDS: &str = "names,emailAddresses,phoneNumbers,nicknames,organizations";

pub fn run(args: SearchArgs) -> Result<Reply> {
    let query = args.query.trim();
    let search = |method, fields: &str, query: &str| {
        Request::google(method).param("query", query).param("readMask", fields).param("pageSize", PAGE_SIZE)
    };
    let own = |query: &str| {
        [
            search("people.people.searchContacts", FIELDS, query),
            search("people.otherContacts.search", BASIC_FIELDS, query),
        ]
    };
    let directory = search("people.people.searchDirectoryPeople", FIELDS, query)
        .params("sources", ["DIRECTORY_SOURCE_TYPE_DOMAIN_PROFILE", "DIRECTORY_SOURCE_TYPE_DOMAIN_CONTACT"]);
    // Google searches contacts in a cache, which only an earlier request brings up to date.
    let directory = fetch_all(own("").into_iter().chain([directory])).pop();
    let mut answers = fetch_all(own(query));
    answers.splice(1..1, directory);

    let mut found = Found::default();
    for (source, answer) in ["contacts", "directory", "other_contacts"].into_iter().zip(answers) {
        match answer.and_then(Response::json::<Value>) {
            Ok(answer) => found.add(source, &answer),
            // A personal account has no directory.
            Err(error)
                if source == "directory" && error.reason().as_deref() == Some("FAILED_PRECONDITION") => {}
            Err(error) => found.failures.push((source, error)),
        }
    }
    if found.searched.is_empty() {
        return Err(found.failures.remove(0).1);
    }
    Ok(found.reply())
}

#[derive(Default)]
struct Found {
    people: Vec<Value>,
    searched: Vec<&'static str>,
    failures: Vec<(&'static str, Error)>,
    has_more: bool,
}

impl Found {
    fn add(&mut self, source: &'static str, answer: &Value) {
        let results = items(&answer["results"]);
        self.has_more |= results.len() >= PAGE_SIZE || !text(&answer["nextPageToken"]).is_empty();
        self.searched.push(source);
        for hit in results.iter().map(|result| &result["person"]).chain(items(&answer["people"])) {
            let mut hit = person::show(hit);
            let is_same = |known: &&mut Value| known["source"] != source && adds_nothing(&hit, known);
            if let Some(known) = self.people.iter_mut().find(is_same) {
                known["alsoIn"] = [items(&known["alsoIn"]), &[source.into()]].concat().into();
            } else {
                hit["source"] = source.into();
                self.people.push(hit);
            }
        }
    }

    fn reply(self) -> Reply {
        let hint = match (self.people.len(), self.failures.is_empty()) {
            (0, true) => Some(
                "Nobody matches. Google matches the start of a word: try fewer letters, or search the mail.",
            ),
            (0 | 1, _) => None,
            _ => Some("Several people match. Unless the request says which is meant, ask the user."),
        };
        let failed =
            self.failures.iter().map(|(source, error)| json!({"source": source, "error": error.to_json()}));
        let failed: Vec<_> = failed.collect();
        let result = output::largest(self.people.len(), |count| {
            let has_more = self.has_more || count < self.people.len();
            let mut result = json!({"contacts": self.people[..count], "count": count, "has_more": has_more, "searched": self.searched});
            if let Some(hint) =
                has_more.then_some("More people may match than are listed. Use a longer query.").or(hint)
            {
                result["hint"] = hint.into();
            }
            if !failed.is_empty() {
                result["unsearched"] = json!(failed);
            }
            result
        });
        let warning = |(source, _): &(&str, Error)| {
            format!("{source} could not be searched, so a match may be missing.")
        };
        Reply::new(result).warn(self.failures.iter().map(warning))
    }
}

/// Whether `hit` has addresses, and neither a name, an address nor a number that `known` lacks.
fn adds_nothing(hit: &Value, known: &Value) -> bool {
    let is_covered = |list: &str, key: &str| {
        let is_known = |entry: &Value| {
            items(&known[list]).iter().any(|other| text(&other[key]).eq_ignore_ascii_case(text(&entry[key])))
        };
        items(&hit[list]).iter().all(is_known)
    };
    let is_named_alike = hit["name"].is_null() || hit["name"] == known["name"];
    hit["emails"].is_array()
        && is_named_alike
        && is_covered("emails", "email")
        && is_covered("phones", "phone")
}
