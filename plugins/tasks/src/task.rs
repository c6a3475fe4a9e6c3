//! One task: requests on it, and how results show it.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Request, Result, Value, json};

pub fn on_task(method: &'static str, list: &str, id: &str) -> Request<'static> {
    Request::google(method).param("tasklist", list).param("task", id)
}

pub fn read(list: &str, id: &str) -> Result<Value> {
    on_task("tasks.tasks.get", list, id).send_json()
}

/// A `previous` must be a sibling, so one that is a subtask needs its parent named too.
pub fn parent_of_place(
    list: &str,
    parent: &Option<String>,
    previous: &Option<String>,
) -> Result<Option<String>> {
    Ok(match (given(parent), given(previous)) {
        (None, Some(previous)) => read(list, previous)?["parent"].as_str().map(str::to_owned),
        (parent, _) => parent.map(str::to_owned),
    })
}

pub fn show(task: &Value) -> Value {
    let mut shown = json!({
        "id": task["id"],
        "title": text(&task["title"]),
        "status": task["status"],
        "due": text(&task["due"]).get(..10),
        "completed": task["completed"],
        "parent": task["parent"],
        "notes": task["notes"],
        "assignedFrom": task["assignmentInfo"]["linkToTask"],
        "link": task["links"][0]["link"],
    });
    if let Some(members) = shown.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    shown
}
