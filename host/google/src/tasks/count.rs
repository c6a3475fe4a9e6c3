//! How many tasks a write touches. Subtasks go with their parent.

use std::collections::HashMap;

use gatehouse_base::Failure;
use serde_json::Value;

use crate::effects::Effects;
use crate::json::text;
use crate::reads::Reads;
use crate::request::GoogleRequest;

/// A page has 100 tasks.
pub const MOST_PAGES: usize = 40;

/// Reads where each task of a list stands.
pub fn outline(list: &str) -> [(&'static str, &str); 5] {
    [
        ("tasklist", list),
        ("showHidden", "true"),
        ("showAssigned", "true"),
        ("maxResults", "100"),
        ("fields", "nextPageToken,items(id,parent,position,status,hidden)"),
    ]
}

/// `id`, and the ids of all `tasks` below it.
pub fn family<'a>(tasks: impl IntoIterator<Item = &'a Value>, id: &'a str) -> Vec<&'a str> {
    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    for task in tasks {
        children.entry(text(&task["parent"])).or_default().push(text(&task["id"]));
    }
    let (mut family, mut next) = (vec![id], 0);
    while let Some(&id) = family.get(next) {
        family.extend(children.remove(id).unwrap_or_default());
        next += 1;
    }
    family
}

pub async fn count(reads: &dyn Reads, request: &GoogleRequest) -> Result<Option<usize>, Failure> {
    let action = request.method.id.strip_prefix("tasks.").unwrap_or_default();
    if !matches!(action, "tasks.delete" | "tasks.move" | "tasks.clear" | "tasklists.delete") {
        return Ok(None);
    }
    let params = outline(request.param("tasklist").unwrap_or_default());
    let Some(tasks) = reads.whole_list("tasks.tasks.list", &params, "items", MOST_PAGES).await? else {
        return Ok(Some(Effects::UNCOUNTED));
    };
    let is_cleared = |task: &&Value| task["status"] == "completed" && task["hidden"] != true;
    Ok(Some(match request.param("task") {
        Some(id) => family(&tasks, id).len(),
        None if action == "tasks.clear" => tasks.iter().filter(is_cleared).count(),
        None => tasks.len(),
    }))
}
