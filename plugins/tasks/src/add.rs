//! `tasks_add`. Everything is checked before the first task is sent.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Request, Result, Value, context, json};

use crate::tools::{AddArgs, NewTask};
use crate::{due, task};

const MAX_TITLE_CHARS: usize = 1024;

/// In one call, subtasks included.
const MAX_TASKS: usize = 100;

/// The bodies of a task and of its subtasks.
type Family = (Value, Vec<Value>);

pub fn run(args: AddArgs) -> Result<Value> {
    let AddArgs { tasklist, title, notes, due, subtasks, tasks, parent, previous } = args;
    let has_details = given(&notes).or(given(&due)).is_some() || subtasks.iter().flatten().next().is_some();
    let (wanted, is_single) = match (given(&title), tasks.filter(|tasks| !tasks.is_empty())) {
        (Some(title), None) => (vec![NewTask { title: title.to_owned(), notes, due, subtasks }], true),
        (None, Some(tasks)) if !has_details => (tasks, false),
        _ => return Err(Error::usage("give either title, with its notes, due and subtasks, or tasks")),
    };
    let families = wanted.iter().map(family).collect::<Result<Vec<_>>>()?;
    let count: usize = families.iter().map(|(_, subtasks)| 1 + subtasks.len()).sum();
    if count > MAX_TASKS {
        return Err(Error::usage(format!("that is {count} tasks, and one call adds at most {MAX_TASKS}"))
            .with_hint("Nothing was added. Split them over several calls."));
    }
    let parent = task::parent_of_place(&tasklist, &parent, &previous)?;
    if count > 1 {
        context::begin_steps();
    }
    let mut added = Vec::new();
    match insert_all(&tasklist, &families, parent.as_deref(), given(&previous), &mut added) {
        Err(error) if added.is_empty() => Err(error),
        Err(error) => Err(error
            .context(format!("only the first {} of {count} tasks were added", added.len()))
            .with_details(json!({"added": added}))),
        Ok(()) if is_single => Ok(json!({"task": added[0], "subtasks": added[1..]})),
        Ok(()) => Ok(json!({"tasks": added, "count": count})),
    }
}

fn family(task: &NewTask) -> Result<Family> {
    let titled = |title: &String| match title.trim() {
        title if (1..=MAX_TITLE_CHARS).contains(&title.chars().count()) => Ok(json!({"title": title})),
        _ => Err(Error::usage(format!("a title must have 1 to {MAX_TITLE_CHARS} characters"))),
    };
    let mut body = titled(&task.title)?;
    if given(&task.notes).is_some() {
        body["notes"] = json!(task.notes);
    }
    if let Some(day) = given(&task.due) {
        body["due"] = due::midnight(due::day("due", day)?).into();
    }
    Ok((body, task.subtasks.iter().flatten().map(titled).collect::<Result<_>>()?))
}

/// Google puts a new task first, so each names the one before it. `parent` counts only as a parameter.
fn insert_all(
    list: &str,
    families: &[Family],
    parent: Option<&str>,
    previous: Option<&str>,
    added: &mut Vec<Value>,
) -> Result<()> {
    let mut insert =
        |body: &Value, parent: Option<&str>, previous: Option<String>| -> Result<Option<String>> {
            let request =
                Request::google("tasks.tasks.insert").param("tasklist", list).params("parent", parent);
            let made: Value = request.params("previous", previous).json(body).send_json()?;
            added.push(task::show(&made));
            Ok(Some(text(&made["id"]).to_owned()))
        };
    let mut previous = previous.map(str::to_owned);
    for (body, subtasks) in families {
        previous = insert(body, parent, previous)?;
        let mut sibling = None;
        for subtask in subtasks {
            sibling = insert(subtask, previous.as_deref(), sibling)?;
        }
    }
    Ok(())
}
