//! Routes each Tasks method to the code that answers it.

use serde_json::Value;

use super::items::check_length;
use super::store::{TaskList, TaskLists, touch};
use crate::call::{Call, Reply};
use crate::error::Error;
use crate::patch::merge_only;

/// Answers a call to this service.
pub fn handle(lists: &mut TaskLists, call: &Call) -> Result<Reply, Error> {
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
    if let (Some(etag), Some(task)) = (call.headers.get("if-match"), call.given("task"))
        && etag != "*"
        && list.tasks[list.find(task)?]["etag"] != *etag
    {
        return Err(Error::new(412, "conditionNotMet", "Precondition Failed"));
    }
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
            return Err(Error::invalid("The default task list cannot be deleted."));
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
