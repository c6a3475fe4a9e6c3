//! Tasks. No write of it reaches other people.

mod count;
mod describe;
mod fence;
mod undo;

use gatehouse_packer::Class;

use crate::api::{Api, Concurrency, Ids, Jobs, Probe};
use crate::json::{body, has_key_besides};
use crate::request::GoogleRequest;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "tasks",
    service: "tasks",
    console_name: "tasks",
    methods: include!(concat!(env!("OUT_DIR"), "/tasks")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids { params: &["destinationTasklist"], body_keys: &["id"], made: "id", drive_file: None },
    fence: fence::FENCE,
    inspector: |inspector, request| {
        if sets_deleted(request) {
            inspector.effects.classes.insert(Class::Delete);
        }
        Box::pin(async { Ok(()) })
    },
    read_for_reach: |_| None,
    count_items: |reads, request| Box::pin(count::count(reads, request)),
    describer: |describer, request| Box::pin(describer.tasks(request)),
    jobs: Jobs {
        commands: &[
            ("tasks.add", &["tasks.insert"]),
            ("tasks.move", &["tasks.move"]),
            ("tasks.delete", &["tasks.delete", "tasklists.delete"]),
        ],
        steps: &[("tasks.list", &["tasks.list"]), ("tasks.lists", &["tasklists.list"])],
        by_content: jobs_by_content,
    },
    cache_rule: |_| None,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error: |_| None,
    host_params: &[],
    batch_path: None,
    concurrency: Concurrency::Usual,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe {
        method: "tasks.tasklists.list",
        target: "/tasks/v1/users/@me/lists?maxResults=1",
        address_at: None,
    },
};

fn is_edit(request: &GoogleRequest) -> bool {
    matches!(request.method.id, "tasks.tasks.patch" | "tasks.tasks.update")
}

/// An edit can delete a task as surely as `tasks.delete` does.
fn sets_deleted(request: &GoogleRequest) -> bool {
    is_edit(request) && body(request)["deleted"] == true
}

fn jobs_by_content(request: &GoogleRequest) -> Vec<(&'static str, bool)> {
    if !is_edit(request) {
        return Vec::new();
    }
    let completes = body(request)["status"] == "completed";
    let changes_more = request.method.verb == "PUT" || has_key_besides(body(request), &["status"]);
    vec![
        ("tasks.delete", sets_deleted(request)),
        ("tasks.complete", completes),
        ("tasks.update", changes_more || !completes),
    ]
}
