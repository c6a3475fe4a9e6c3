//! Google Tasks: flat lists of tasks, enough for a third-party plugin to work against.

pub mod demo;

use serde_json::{Value, json};

use crate::{Account, Call, Error, Reply, new_id, now, rfc3339};

/// One account's task lists. The first is `@default`.
pub struct TaskLists(Vec<TaskList>);

struct TaskList {
    resource: Value,
    /// Newest first.
    tasks: Vec<Value>,
}

impl Default for TaskLists {
    fn default() -> Self {
        Self(vec![TaskList::new(&json!("My Tasks"))])
    }
}

impl TaskLists {
    fn named_in(&mut self, call: &Call) -> Result<&mut TaskList, Error> {
        let id = call.required("tasklist");
        let list = self.0.iter_mut().find(|list| id == "@default" || list.resource["id"] == id);
        list.ok_or_else(|| Error::not_found("Task list not found."))
    }
}

impl TaskList {
    fn new(title: &Value) -> Self {
        let resource =
            json!({"kind": "tasks#taskList", "id": new_id(22), "title": title, "updated": rfc3339(now())});
        Self { resource, tasks: Vec::new() }
    }

    fn position(&self, call: &Call) -> Result<usize, Error> {
        let position = self.tasks.iter().position(|task| task["id"] == call.required("task"));
        position.ok_or_else(|| Error::not_found("Task not found."))
    }
}

/// Answers a call to this service.
pub fn handle(account: &mut Account, call: &Call) -> Result<Reply, Error> {
    let lists = &mut account.tasks;
    Ok(Reply::Json(match call.method {
        "tasks.tasklists.list" => {
            call.page(&lists.0, 1000, 1000)?.into_json("items", |list| list.resource.clone())
        }
        "tasks.tasklists.get" => lists.named_in(call)?.resource.clone(),
        "tasks.tasklists.insert" => lists.0.push_mut(TaskList::new(&call.body["title"])).resource.clone(),
        "tasks.tasks.list" => {
            let show_completed = call.param("showCompleted") != Some("false");
            let tasks = lists.named_in(call)?.tasks.iter();
            let shown = tasks.filter(|task| show_completed || task["status"] != "completed");
            call.page(shown, 20, 100)?.into_json("items", Value::clone)
        }
        "tasks.tasks.insert" => {
            let task = json!({"kind": "tasks#task", "id": new_id(22), "title": "", "status": "needsAction"});
            patch(lists.named_in(call)?.tasks.insert_mut(0, task), &call.body)
        }
        "tasks.tasks.get" | "tasks.tasks.patch" | "tasks.tasks.delete" => {
            let list = lists.named_in(call)?;
            let position = list.position(call)?;
            match call.method {
                "tasks.tasks.get" => list.tasks[position].clone(),
                "tasks.tasks.patch" => patch(&mut list.tasks[position], &call.body),
                _ => {
                    list.tasks.remove(position);
                    return Ok(Reply::Empty);
                }
            }
        }
        other => return Err(Error::not_emulated(other)),
    }))
}

fn patch(task: &mut Value, changes: &Value) -> Value {
    for field in ["title", "notes", "due", "status"] {
        if let Some(value) = changes.get(field) {
            task[field] = value.clone();
        }
    }
    task["updated"] = rfc3339(now()).into();
    if task["status"] != "completed" {
        task["completed"] = Value::Null;
    } else if task["completed"].is_null() {
        task["completed"] = task["updated"].clone();
    }
    if let Some(fields) = task.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    task.clone()
}
