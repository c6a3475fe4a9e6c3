//! An example plugin: Google Tasks.

use gatehouse_sdk::{Request, Result, Value, json};

gatehouse_sdk::plugin! {
    world: "example:tasks/plugin",
    wit: ["../../../wit", "wit"],
    tools: example::tasks::tools {
        list(ListArgs) => list,
        add(AddArgs) => add,
        complete(CompleteArgs) => complete,
        lists(ListsArgs) => lists,
    }
}

const FIELDS: &str = "id,title,notes,due,status";

fn list(args: tools::ListArgs) -> Result<Value> {
    Request::google("tasks.tasks.list")
        .param("tasklist", args.tasklist)
        .param("showCompleted", args.include_completed)
        .param("showHidden", args.include_completed)
        .param("maxResults", args.max)
        .params("pageToken", args.page_token)
        .param("fields", format!("nextPageToken,items({FIELDS})"))
        .send_json()
}

fn add(args: tools::AddArgs) -> Result<Value> {
    let due = args.due.filter(|day| !day.is_empty()).map(|day| format!("{day}T00:00:00Z"));
    Request::google("tasks.tasks.insert")
        .param("tasklist", args.tasklist)
        .param("fields", FIELDS)
        .json(&json!({"title": args.title, "notes": args.notes, "due": due}))
        .send_json()
}

fn complete(args: tools::CompleteArgs) -> Result<Value> {
    Request::google("tasks.tasks.patch")
        .param("tasklist", args.tasklist)
        .param("task", args.task_id)
        .param("fields", FIELDS)
        .json(&json!({"status": "completed"}))
        .send_json()
}

fn lists(args: tools::ListsArgs) -> Result<Value> {
    Request::google("tasks.tasklists.list")
        .params("pageToken", args.page_token)
        .param("fields", "nextPageToken,items(id,title)")
        .send_json()
}
