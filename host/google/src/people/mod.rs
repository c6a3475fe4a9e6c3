//! The People API, which serves Contacts. No write of it reaches other people.

mod describe;
mod undo;

use gatehouse_base::{Exit, Failure};

use crate::api::{Api, ApiError, Concurrency, Ids, Jobs, Probe, Retry};
use crate::fence::rule::{Fencing, Rule};
use crate::request::GoogleRequest;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "people",
    service: "contacts",
    console_name: "people",
    methods: include!(concat!(env!("OUT_DIR"), "/people")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &[], body_keys: &[], made: "resourceName", drive_file: None },
    fence: Fencing::all_or_nothing(
        "contacts",
        &[(
            Rule::Unscoped,
            &[
                "otherContacts.search",
                "people.createContact",
                "people.deleteContact",
                "people.get",
                "people.searchContacts",
                "people.searchDirectoryPeople",
                "people.updateContact",
            ],
        )],
    ),
    inspector: |_, request| Box::pin(async { check_mask(request) }),
    read_for_reach: |_| None,
    count_items: |_, _| Box::pin(async { Ok(None) }),
    describer: |describer, request| Box::pin(describer.contacts(request)),
    jobs: Jobs {
        commands: &[
            (
                "contacts.search",
                &["people.searchContacts", "otherContacts.search", "people.searchDirectoryPeople"],
            ),
            ("contacts.create", &["people.createContact"]),
            ("contacts.update", &["people.updateContact"]),
        ],
        steps: &[("contacts.get", &["people.get"])],
        by_content: |_| Vec::new(),
    },
    cache_rule: |_| None,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error,
    host_params: &[],
    batch_path: None,
    concurrency: Concurrency::Usual,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe {
        method: "people.people.searchContacts",
        target: "/v1/people:searchContacts?query=&readMask=names",
        address_at: None,
    },
};

/// Google takes other spellings too, under which a person would not be shown what an update changes.
fn check_mask(request: &GoogleRequest) -> Result<(), Failure> {
    let mut fields = request.param("updatePersonFields").into_iter().flat_map(|mask| mask.split(','));
    match fields.find(|field| !undo::is_known(field)) {
        Some(field) => Err(Failure::usage("updatePersonFields names an unknown field")
            .quoting(field)
            .with_hint("Nothing was sent. Spell fields as Google's REST reference does, in camelCase.")),
        None => Ok(()),
    }
}

fn explain_error(error: &ApiError) -> Option<(Exit, Retry, String)> {
    let is_stale = error.method.id == "people.people.updateContact"
        && matches!(error.reason, "FAILED_PRECONDITION" | "failedPrecondition");
    let hint = "The contact has changed since it was read, so nothing was written. Read it again.";
    is_stale.then(|| (Exit::Error, Retry::Never, hint.to_owned()))
}
