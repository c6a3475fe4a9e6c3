//! Describing and restoring one journalled write. Any plugin may have made it, so its body proves nothing.

use gatehouse_restore::{read_job, unless_changed};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value, json, paging};
use gatehouse_undo::compare::{self, Member, Reversal};
use gatehouse_undo::pages::{is_whole, pages};
use gatehouse_undo::words::{UNANSWERED, counted, quoted};
use gatehouse_undo::{Action, Description, Job, Outcome, Record};

use crate::outline::{above, subtasks};
use crate::task::{self, on_task};
use crate::tools::UndoArgs;

const SINGLY: &[Member] =
    &[("title", "title"), ("notes", "notes"), ("due", "due date"), ("deleted", "deleted")];
const COMPLETION: &[Member] = &[("status", "status"), ("completed", "completion time")];
const PARENT: &[Member] = &[("parent", "parent")];

pub fn run(args: UndoArgs) -> Result<Value> {
    let job = read_job(&args.job)?;
    let write = Write::of(&job);
    Ok(match job.action {
        Action::Describe | Action::Diff => json!(write.describe()),
        Action::Plan | Action::Restore => json!(write.restore()?),
    })
}

struct Write<'a> {
    job: &'a Job,
    record: &'a Record,
    /// Such as `tasks.patch`.
    action: &'a str,
    list: &'a str,
    before: &'a Value,
    /// The task or list as the write left it, or would have.
    left: Value,
    /// Such as `task 'Call Ann'`.
    subject: String,
}

impl<'a> Write<'a> {
    fn of(job: &'a Job) -> Self {
        let record = &job.record;
        let (action, before) =
            (record.method.strip_prefix("tasks.").unwrap_or_default(), record.before("item"));
        let left = record.answer.clone().unwrap_or_else(|| compare::patched(before, &record.body));
        let kind = if action.starts_with("tasklists.") { "task list" } else { "task" };
        let title = before["title"].as_str().or(left["title"].as_str()).or(record.param("task"));
        let subject = format!("{kind} {}", quoted(title.unwrap_or_default()));
        Self {
            job,
            record,
            action,
            list: record.param("tasklist").unwrap_or_default(),
            before,
            left,
            subject,
        }
    }

    fn id(&self) -> &str {
        self.record.param("task").unwrap_or(text(&self.record.answer()["id"]))
    }

    /// Where each task of the list stood before the write.
    fn outline(&self) -> Vec<Value> {
        pages(&self.record.before, "outline").flat_map(|page| items(&page["items"])).cloned().collect()
    }

    fn describe(&self) -> Description {
        let (members, subject) = ([SINGLY, &COMPLETION[..1]].concat(), &self.subject);
        let [before, after] = [self.before, &self.left].map(|state| compare::lines(&members, state));
        match self.action {
            "tasks.insert" | "tasklists.insert" => {
                Description { after, ..Description::of(format!("added the {subject}")) }
            }
            "tasks.delete" | "tasklists.delete" => {
                let below = match subtasks(&self.outline(), self.id()).len() {
                    0 => String::new(),
                    count => format!(" and {}", counted(count, "subtask")),
                };
                Description { before, ..Description::of(format!("deleted the {subject}{below}")) }
            }
            "tasks.move" => Description::of(format!("moved the {subject}")),
            "tasks.clear" => Description::of("hid a list's completed tasks"),
            _ => compare::describe(subject, &members, self.before, &self.left),
        }
    }

    fn restore(&self) -> Result<Outcome> {
        let mut outcome = match self.action {
            "tasks.insert" | "tasklists.insert" if self.id().is_empty() => Outcome::lost(UNANSWERED),
            "tasks.insert" => self.remove_task()?,
            "tasks.patch" | "tasks.update" => self.revert(
                ["tasks.tasks.get", "tasks.tasks.patch"].map(|method| on_task(method, self.list, self.id())),
            )?,
            "tasks.delete" => self.undelete()?,
            "tasks.move" => self.move_back()?,
            "tasklists.insert" => self.remove_list()?,
            "tasklists.patch" | "tasklists.update" => self.revert(
                ["tasks.tasklists.get", "tasks.tasklists.patch"].map(|method| on_list(method, self.list)),
            )?,
            _ => Outcome::lost("this kind of write"),
        };
        if matches!(self.action, "tasks.delete" | "tasks.move") && !is_whole(&self.record.before, "outline") {
            outcome.lost.push("subtasks or a place beyond the part of the list that was read".to_owned());
        }
        Ok(outcome)
    }

    /// Sends `write` unless this is a plan. Google applies it only to the item as it was just read.
    fn send(&self, write: Request<'static>, read: &Value) -> Result<()> {
        if self.job.action == Action::Restore {
            unless_changed(write, read).send()?;
        }
        Ok(())
    }

    fn left_alone(&self, why: &str) -> Outcome {
        Outcome::left(format!("{}, which {why}", self.subject))
    }

    fn remove_task(&self) -> Result<Outcome> {
        let Some(now) = found(task::read(self.list, self.id()))? else {
            return Ok(self.left_alone("is no longer in its list"));
        };
        if now["deleted"] != true {
            if !compare::differing(&[SINGLY, COMPLETION, PARENT].concat(), &self.left, &now).is_empty() {
                return Ok(self.left_alone("has changed"));
            }
            if !subtasks(&tasks_in(self.list)?, self.id()).is_empty() {
                return Ok(self.left_alone("has subtasks now"));
            }
            self.send(on_task("tasks.tasks.delete", self.list, self.id()), &now)?;
        }
        Ok(Outcome::restored(format!("removed the {}", self.subject)))
    }

    fn remove_list(&self) -> Result<Outcome> {
        if let Some(now) = found(on_list("tasks.tasklists.get", self.id()).send_json())? {
            if now["title"] != self.left["title"] || !tasks_in(self.id())?.is_empty() {
                return Ok(self.left_alone("has been renamed or holds tasks"));
            }
            self.send(on_list("tasks.tasklists.delete", self.id()), &now)?;
        }
        Ok(Outcome::restored(format!("removed the {}", self.subject)))
    }

    fn revert(&self, [get, patch]: [Request<'static>; 2]) -> Result<Outcome> {
        let is_gone = |now: &Value| {
            [now, self.before, &self.left].map(|state| state["deleted"] == true) == [true, false, false]
        };
        let Some(now) = found(get.send_json())?.filter(|now| !is_gone(now)) else {
            return Ok(self.left_alone("has been deleted or moved"));
        };
        let mut reversal = Reversal::new(&self.subject, self.before, &self.left, &now).each(SINGLY);
        reversal.together(COMPLETION);
        if !reversal.body.is_empty() {
            self.send(patch.json(&reversal.body.into()), &now)?;
        }
        Ok(reversal.outcome)
    }

    /// Google keeps a deleted task for a while, so it comes back under its own id.
    fn undelete(&self) -> Result<Outcome> {
        let (outline, mut outcome) = (self.outline(), Outcome::default());
        if self.before["deleted"] == true {
            return Ok(outcome);
        }
        if self.before.get("assignmentInfo").is_some() {
            return Ok(Outcome::lost(format!("{}, which was assigned in Docs or Chat", self.subject)));
        }
        let below = subtasks(&outline, self.id()).into_iter().map(|task| text(&task["id"]));
        for id in [self.id()].into_iter().chain(below) {
            let Some(now) = found(task::read(self.list, id))? else {
                outcome.lost.push(format!("the task {id}, which Google no longer has"));
                continue;
            };
            if now["deleted"] == true {
                self.send(
                    on_task("tasks.tasks.patch", self.list, id).json(&json!({"deleted": false})),
                    &now,
                )?;
            }
            // An earlier undo may have been stopped between the two writes.
            if id == self.id() && (now["deleted"] == true || !self.job.attempts.is_empty()) {
                self.put_in_place(&outline)?;
            }
            outcome.restored.push(format!("task {}", quoted(text(&now["title"]))));
        }
        Ok(outcome)
    }

    /// While a task was deleted, its siblings may have been moved past it.
    fn put_in_place(&self, then: &[Value]) -> Result<()> {
        let (home, parent) = (tasks_in(self.list)?, self.before["parent"].as_str());
        let shown = |id: &str| find(&home, id).filter(|task| task["hidden"] != true);
        let is_sibling = |id: &&str| shown(id).is_some_and(|task| task["parent"].as_str() == parent);
        let now = shown(self.id()).filter(|_| is_sibling(&self.id()));
        let Some(now) = now.filter(|_| parent.is_none_or(|id| shown(id).is_some())) else { return Ok(()) };
        let previous = above(then, self.before).into_iter().find(is_sibling);
        if above(&home, now).into_iter().filter(is_sibling).find(|id| find(then, id).is_some()) == previous {
            return Ok(());
        }
        let back = on_task("tasks.tasks.move", self.list, self.id());
        self.send(back.params("parent", parent).params("previous", previous), now)
    }

    fn move_back(&self) -> Result<Outcome> {
        let (destination, then, home) =
            (self.record.param("destinationTasklist"), self.outline(), tasks_in(self.list)?);
        let (parent, restored) =
            (self.before["parent"].as_str(), Outcome::restored(format!("{}: place", self.subject)));
        let shown = |id: &str| find(&home, id).filter(|task| task["hidden"] != true);
        let is_sibling = |task: &Value| task["parent"].as_str() == parent;
        let previous = above(&then, self.before).into_iter().find(|id| shown(id).is_some_and(is_sibling));
        if let Some(now) = find(&home, self.id()).filter(|now| is_sibling(now)) {
            // Tasks that have been added since say nothing of where this one was put.
            let neighbour = above(&home, now).into_iter().find(|id| find(&then, id).is_some());
            let asked = self.record.param("previous");
            if neighbour == previous {
                return Ok(restored);
            }
            if neighbour != asked && asked.is_none_or(|id| shown(id).is_some()) {
                return Ok(self.left_alone("has been moved again"));
            }
        }
        let from = destination.unwrap_or(self.list);
        let now = found(task::read(from, self.id()))?.filter(|now| now["deleted"] != true);
        let Some(now) = now.filter(|now| now["parent"].as_str() == self.record.param("parent")) else {
            return Ok(self.left_alone("has been deleted or moved again"));
        };
        if parent.is_some_and(|id| shown(id).is_none()) {
            return Ok(self.left_alone("has no parent to go back to"));
        }
        let back = on_task("tasks.tasks.move", from, self.id())
            .params("destinationTasklist", destination.and(Some(self.list)));
        self.send(back.params("parent", parent).params("previous", previous), &now)?;
        Ok(restored)
    }
}

fn find<'a>(tasks: &'a [Value], id: &str) -> Option<&'a Value> {
    tasks.iter().find(|task| task["id"] == id)
}

fn on_list(method: &'static str, id: &str) -> Request<'static> {
    Request::google(method).param("tasklist", id)
}

/// What a read answers, unless its item is gone.
fn found(answer: Result<Value>) -> Result<Option<Value>> {
    match answer {
        Err(error) if error.status() == Some(404) => Ok(None),
        answer => answer.map(Some),
    }
}

/// Where each task of a list stands now.
fn tasks_in(list: &str) -> Result<Vec<Value>> {
    let request = on_list("tasks.tasks.list", list).param("showHidden", true).param("showAssigned", true);
    let request =
        request.param("maxResults", 100).param("fields", "nextPageToken,items(id,parent,position,hidden)");
    let mut tasks = Vec::new();
    for answer in paging::answers(request) {
        tasks.extend_from_slice(items(&answer?["items"]));
    }
    Ok(tasks)
}
