//! Drive Activity, which only reads.

mod fence;

use crate::api::{Api, Concurrency, Ids, Jobs, Probe};
use crate::shape::Discovery;
use crate::undo::Undo;

pub static API: Api = Api {
    name: "driveactivity",
    service: "drive",
    console_name: "driveactivity",
    methods: include!(concat!(env!("OUT_DIR"), "/driveactivity")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &[], body_keys: &[], made: "id", drive_file: Some("itemName") },
    fence: fence::FENCE,
    inspector: |_, _| Box::pin(async { Ok(()) }),
    read_for_reach: |_| None,
    count_items: |_, _| Box::pin(async { Ok(None) }),
    describer: |describer, request| Box::pin(async { Ok(describer.plainly(request)) }),
    jobs: Jobs {
        commands: &[],
        steps: &[("drive.list_activity", &["activity.query"])],
        by_content: |_| Vec::new(),
    },
    cache_rule: |_| None,
    version_check: |_| None,
    undo: Undo::NO_WRITES,
    explain_error: |_| None,
    host_params: &[],
    batch_path: None,
    concurrency: Concurrency::Usual,
    selftest: "",
    tool_traits: "",
    probe: Probe { method: "driveactivity.activity.query", target: "/v2/activity:query", address_at: None },
};
