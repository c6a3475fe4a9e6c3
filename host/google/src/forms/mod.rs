//! Forms. A form is a file in Drive, which respondents can also see once it is published.

mod describe;
mod fence;
mod inspect;
mod undo;

use crate::api::{Api, Concurrency, Ids, Jobs, Probe};
use crate::drive;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "forms",
    service: "forms",
    console_name: "forms",
    methods: include!(concat!(env!("OUT_DIR"), "/forms")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &[], body_keys: &[], made: "formId", drive_file: Some("formId") },
    fence: fence::FENCE,
    inspector: |inspector, request| Box::pin(inspector.forms(request)),
    count_items: |_, _| Box::pin(async { Ok(None) }),
    read_for_reach: drive::read_for_reach,
    describer: |describer, request| Box::pin(describer.forms(request)),
    jobs: Jobs {
        commands: &[("forms.create", &["forms.create"]), ("forms.publish", &["forms.setPublishSettings"])],
        steps: &[("forms.update", &["forms.batchUpdate"])],
        by_content: |_| Vec::new(),
    },
    // A revision covers neither publishing nor responses.
    cache_rule: |_| None,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error: |_| None,
    host_params: &[],
    batch_path: None,
    concurrency: Concurrency::Usual,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe { method: "forms.forms.get", target: "/v1/forms/gatehouse-check", address_at: None },
};
