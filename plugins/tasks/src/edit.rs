//! The tools that change one task. They patch, since Google's `update` clears whatever it is not sent.

use gatehouse_sdk::args::given;
use gatehouse_sdk::{Error, Result, Value, json};

use crate::due;
use crate::task::{self, on_task};
use crate::tools::{Field, MoveArgs, TaskArgs, UpdateArgs};

pub fn complete(args: TaskArgs) -> Result<Value> {
    patch(&args.tasklist, &args.task_id, &json!({"status": "completed"}))
}

pub fn update(args: UpdateArgs) -> Result<Value> {
    let mut body = json!({});
    if let Some(title) = given(&args.title) {
        body["title"] = title.into();
    }
    if given(&args.notes).is_some() {
        body["notes"] = json!(args.notes);
    }
    if let Some(day) = given(&args.due) {
        body["due"] = due::midnight(due::day("due", day)?).into();
    }
    for field in &args.clear {
        let key = if *field == Field::Notes { "notes" } else { "due" };
        if body[key].is_string() {
            return Err(Error::usage(format!("{key} is both given and in clear"))
                .with_hint("A given value replaces the old one by itself."));
        }
        body[key] = Value::Null;
    }
    match args.completed {
        Some(true) => body["status"] = "completed".into(),
        Some(false) => (body["status"], body["completed"]) = ("needsAction".into(), Value::Null),
        None => {}
    }
    if body == json!({}) {
        return Err(Error::usage("nothing to change: give title, notes, due, completed or clear"));
    }
    // Writing the same day again could erase a time of day, which only Google's apps see.
    if body["due"].is_string()
        && task::read(&args.tasklist, &args.task_id)?["due"] == body["due"]
        && let Some(members) = body.as_object_mut()
    {
        members.remove("due");
    }
    patch(&args.tasklist, &args.task_id, &body)
}

fn patch(list: &str, id: &str, body: &Value) -> Result<Value> {
    let changed: Value = on_task("tasks.tasks.patch", list, id).json(body).send_json()?;
    Ok(json!({"task": task::show(&existing(changed, id)?)}))
}

/// Google still answers for a deleted task, and even changes it.
fn existing(task: Value, id: &str) -> Result<Value> {
    if task["deleted"] == true {
        return Err(Error::not_found("that task has been deleted").about("task", id));
    }
    Ok(task)
}

pub fn relocate(args: MoveArgs) -> Result<Value> {
    let destination = given(&args.destination_tasklist);
    let list = destination.unwrap_or(&args.tasklist);
    let moved = on_task("tasks.tasks.move", &args.tasklist, &args.task_id)
        .params("destinationTasklist", destination)
        .params("parent", task::parent_of_place(list, &args.parent, &args.previous)?)
        .params("previous", given(&args.previous))
        .send_json()?;
    Ok(json!({"task": task::show(&existing(moved, &args.task_id)?), "tasklist": list}))
}

pub fn delete(args: TaskArgs) -> Result<Value> {
    let found = existing(task::read(&args.tasklist, &args.task_id)?, &args.task_id)?;
    if found.get("assignmentInfo").is_some() {
        return Err(Error::failed(
            "this task was assigned in Docs or Chat, and Google would delete it there too",
        )
        .with_hint("Complete it instead, or unassign it where it was assigned."));
    }
    on_task("tasks.tasks.delete", &args.tasklist, &args.task_id).send()?;
    Ok(json!({"deleted": true, "task": task::show(&found)}))
}
