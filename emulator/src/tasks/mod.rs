//! Google Tasks.

pub mod demo;
mod items;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use crate::patch::merge_only;
use crate::{Account, Call, Error, Reply, new_id, now, rfc3339};

const BASE: &str = "https://www.googleapis.com/tasks/v1";

/// One account's task lists. The first is `@default`.
pub struct TaskLists(Vec<TaskList>);

struct TaskList {
    resource: Value,
    /// Siblings stand in the order that the user gave them.
    tasks: Vec<Value>,
}

impl Default for TaskLists {
    fn default() -> Self {
        Self(vec![TaskList::new("My Tasks")])
    }
}

impl TaskLists {
    fn position(&self, id: &str) -> Result<usize, Error> {
        let position = self.0.iter().position(|list| id == "@default" || list.resource["id"] == id);
        position.ok_or_else(|| Error::not_found("Task list not found."))
    }
}

impl TaskList {
    fn new(title: &str) -> Self {
        let id = new_id(22);
        let link = format!("{BASE}/users/@me/lists/{id}");
        let mut resource = json!({"kind": "tasks#taskList", "id": id, "title": title, "selfLink": link});
        touch(&mut resource);
        Self { resource, tasks: Vec::new() }
    }
}

/// Answers a call to this service.
pub fn handle(account: &mut Account, call: &Call) -> Result<Reply, Error> {
    let lists = &mut account.tasks;
    let Some(id) = call.given("tasklist") else {
        return Ok(Reply::Json(if call.method == "tasks.tasklists.insert" {
            lists.0.push_mut(TaskList::new(list_title(&call.body)?)).resource.clone()
        } else {
            let page = call.page(&lists.0, 1000, 1000)?;
            of_kind("tasks#taskLists", page.into_json("items", |list| list.resource.clone()))
        }));
    };
    let position = lists.position(id)?;
    let list = &mut lists.0[position];
    Ok(Reply::Json(match call.method {
        "tasks.tasklists.get" => list.resource.clone(),
        "tasks.tasklists.patch" | "tasks.tasklists.update" => {
            if call.method == "tasks.tasklists.update" || call.body.get("title").is_some() {
                list_title(&call.body)?;
            }
            merge_only(&mut list.resource, &call.body, &["title"]);
            touch(&mut list.resource);
            list.resource.clone()
        }
        "tasks.tasklists.delete" if position == 0 => {
            return Err(invalid("The default task list cannot be deleted."));
        }
        "tasks.tasklists.delete" => {
            lists.0.remove(position);
            return Ok(Reply::Empty);
        }
        "tasks.tasks.list" => of_kind("tasks#tasks", list.list(call)?),
        "tasks.tasks.get" => list.show(list.find(call.required("task"))?),
        "tasks.tasks.insert" => list.insert(call)?,
        "tasks.tasks.patch" | "tasks.tasks.update" => list.edit(call)?,
        "tasks.tasks.move" => lists.move_task(position, call)?,
        "tasks.tasks.delete" => return list.delete(call.required("task")).map(|()| Reply::Empty),
        "tasks.tasks.clear" => {
            list.hide_completed();
            return Ok(Reply::Empty);
        }
        other => return Err(Error::not_emulated(other)),
    }))
}

fn of_kind(kind: &str, mut page: Value) -> Value {
    page["kind"] = kind.into();
    page
}

fn list_title(body: &Value) -> Result<&str, Error> {
    check_length(body, "title", 1024)?;
    let title = body["title"].as_str().filter(|title| !title.is_empty());
    title.ok_or_else(|| Error::new(400, "required", "Missing task list title."))
}

fn check_length(resource: &Value, name: &str, most: usize) -> Result<(), Error> {
    match resource[name].as_str() {
        Some(text) if text.chars().count() > most => {
            Err(invalid(format!("The {name} is over {most} characters.")))
        }
        _ => Ok(()),
    }
}

fn touch(resource: &mut Value) {
    resource["etag"] = format!("\"{}\"", new_id(14)).into();
    resource["updated"] = rfc3339(now()).into();
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "invalid", message)
}
