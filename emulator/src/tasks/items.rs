//! The tasks in a list.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::store::{BASE, TaskList, TaskLists, touch};
use crate::call::Call;
use crate::error::Error;
use crate::patch::{merge, merge_only, remove};
use crate::stamps::{new_id, now, rfc3339};

const WRITABLE: [&str; 6] = ["title", "notes", "due", "status", "completed", "deleted"];

impl TaskList {
    pub(super) fn find(&self, id: &str) -> Result<usize, Error> {
        self.tasks.iter().position(|task| task["id"] == id).ok_or_else(|| Error::not_found("Task not found."))
    }

    pub(super) fn show(&self, index: usize) -> Value {
        let mut task = self.tasks[index].clone();
        let place = self.tasks[..index].iter().filter(|other| other["parent"] == task["parent"]).count();
        let (list, id) = (id_of(&self.resource), id_of(&self.tasks[index]));
        task["position"] = format!("{place:020}").into();
        task["selfLink"] = format!("{BASE}/lists/{list}/tasks/{id}").into();
        task["webViewLink"] = format!("https://tasks.google.com/task/{id}").into();
        task
    }

    pub(super) fn list(&self, call: &Call) -> Result<Value, Error> {
        let mut bounds = Vec::new();
        for member in ["completed", "due", "updated"] {
            let bound = |side| call.given(&format!("{member}{side}")).map(instant).transpose();
            bounds.push((member, bound("Min")?, bound("Max")?));
        }
        let is_wanted = |task: &Value| {
            let in_bounds = bounds.iter().all(|(member, min, max)| {
                let time = task[member].as_str().and_then(|text| instant(text).ok());
                min.is_none_or(|min| time.is_some_and(|time| time >= min))
                    && max.is_none_or(|max| time.is_some_and(|time| time < max))
            });
            in_bounds
                && (call.param("showCompleted") != Some("false") || task["status"] != "completed")
                && (call.flag("showDeleted") || task["deleted"] != true)
                && (call.flag("showHidden") || task["hidden"] != true)
        };
        let wanted = (0..self.tasks.len()).filter(|index| is_wanted(&self.tasks[*index]));
        Ok(call.page(wanted, 20, 100)?.into_json("items", |index| self.show(index)))
    }

    pub(super) fn insert(&mut self, call: &Call) -> Result<Value, Error> {
        let mut task = edited(json!({"kind": "tasks#task", "id": new_id(22)}), &call.body)?;
        self.check_place(call, &task)?;
        merge(&mut task, &json!({"parent": call.given("parent")}));
        self.place(task, call)
    }

    /// `patch` keeps the members that the body leaves out, and `update` clears them.
    pub(super) fn edit(&mut self, call: &Call) -> Result<Value, Error> {
        let index = self.find(call.required("task"))?;
        let mut task = self.tasks[index].clone();
        if call.method == "tasks.tasks.update" {
            remove(&mut task, &WRITABLE);
        }
        self.tasks[index] = edited(task, &call.body)?;
        Ok(self.show(index))
    }

    pub(super) fn delete(&mut self, id: &str) -> Result<(), Error> {
        self.find(id)?;
        let family = self.family(id);
        self.mark("deleted", |task| family.iter().any(|id| task["id"] == *id));
        Ok(())
    }

    pub(super) fn hide_completed(&mut self) {
        self.mark("hidden", |task| task["status"] == "completed");
    }

    fn mark(&mut self, flag: &str, applies: impl Fn(&Value) -> bool) {
        for task in self.tasks.iter_mut().filter(|task| applies(task)) {
            task[flag] = true.into();
            touch(task);
        }
    }

    /// The ids of a task and of everything under it.
    fn family(&self, id: &str) -> Vec<String> {
        let children = self.tasks.iter().filter(|task| task["parent"] == id);
        children.flat_map(|child| self.family(id_of(child))).chain([id.to_owned()]).collect()
    }

    fn check_place(&self, call: &Call, task: &Value) -> Result<(), Error> {
        let family = self.family(id_of(task));
        for name in ["parent", "previous"] {
            let Some(id) = call.given(name) else { continue };
            let other = &self.tasks[self.find(id)?];
            let is_gone = other["hidden"] == true || other["deleted"] == true;
            let is_sibling = other["parent"].as_str() == call.given("parent");
            if is_gone
                || task["hidden"] == true
                || family.iter().any(|own| own == id)
                || (name == "previous" && !is_sibling)
            {
                return Err(Error::invalid(format!("Invalid {name} task.")).at(name));
            }
        }
        Ok(())
    }

    fn place(&mut self, task: Value, call: &Call) -> Result<Value, Error> {
        let index = call.given("previous").map_or(Ok(0), |id| self.find(id).map(|index| index + 1))?;
        self.tasks.insert(index, task);
        Ok(self.show(index))
    }
}

impl TaskLists {
    /// Subtasks go with their parent.
    pub(super) fn move_task(&mut self, from: usize, call: &Call) -> Result<Value, Error> {
        let to = call.given("destinationTasklist").map_or(Ok(from), |id| self.position(id))?;
        let id = call.required("task");
        let index = self.0[from].find(id)?;
        self.0[to].check_place(call, &self.0[from].tasks[index])?;

        let family = self.0[from].family(id);
        let source = &mut self.0[from].tasks;
        let mut task = source.remove(index);
        let subtasks: Vec<_> =
            source.extract_if(.., |task| family.iter().any(|id| task["id"] == *id)).collect();
        merge(&mut task, &json!({"parent": call.given("parent")}));
        touch(&mut task);
        self.0[to].tasks.extend(subtasks);
        self.0[to].place(task, call)
    }
}

fn edited(mut task: Value, changes: &Value) -> Result<Value, Error> {
    merge_only(&mut task, changes, &WRITABLE);
    check_length(&task, "title", 1024)?;
    check_length(&task, "notes", 8192)?;
    // Only the day of `due` is recorded.
    let due = task["due"].as_str().map(instant).transpose()?;
    let status = task["status"].as_str().unwrap_or("needsAction");
    let (completed, hidden) = match status {
        "completed" => {
            (Some(task["completed"].as_str().map_or(Ok(now()), instant)?), task["hidden"].as_bool())
        }
        "needsAction" => (None, None),
        _ => return Err(Error::invalid("Invalid task status.")),
    };
    let settled = json!({
        "title": task["title"].as_str().unwrap_or_default(),
        "status": status,
        "due": due.map(|due| due.strftime("%Y-%m-%dT00:00:00.000Z").to_string()),
        "completed": completed.map(rfc3339),
        "hidden": hidden,
        "deleted": task["deleted"].as_bool().filter(|deleted| *deleted),
    });
    merge(&mut task, &settled);
    touch(&mut task);
    Ok(task)
}

fn instant(text: &str) -> Result<Timestamp, Error> {
    text.parse().map_err(|_| Error::invalid("Request contains an invalid argument."))
}

fn id_of(resource: &Value) -> &str {
    resource["id"].as_str().unwrap_or_default()
}

pub(super) fn check_length(resource: &Value, name: &str, most: usize) -> Result<(), Error> {
    match resource[name].as_str() {
        Some(text) if text.chars().count() > most => {
            Err(Error::invalid(format!("The {name} is over {most} characters.")))
        }
        _ => Ok(()),
    }
}
