//! The order of a list. Google answers in no stated order, and `position` ranks only siblings.

use std::collections::{HashMap, HashSet};

use gatehouse_sdk::Value;
use gatehouse_sdk::value::text;

/// Each task followed by its subtasks. One whose parent is not among `tasks` stands at the top level.
pub fn ordered(tasks: &[Value]) -> Vec<&Value> {
    let ids: HashSet<_> = tasks.iter().map(|task| text(&task["id"])).collect();
    below(tasks, "", |task| Some(text(&task["parent"])).filter(|parent| ids.contains(parent)).unwrap_or(""))
}

/// All that is under the task `id`, parents first.
pub fn subtasks<'a>(tasks: &'a [Value], id: &'a str) -> Vec<&'a Value> {
    below(tasks, id, |task| text(&task["parent"]))
}

fn below<'a>(tasks: &'a [Value], root: &'a str, parent: impl Fn(&'a Value) -> &'a str) -> Vec<&'a Value> {
    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    for task in tasks {
        children.entry(parent(task)).or_default().push(task);
    }
    let mut last_first = |id: &str| {
        let mut siblings = children.remove(id).unwrap_or_default();
        siblings.sort_by_key(|task| text(&task["position"]));
        siblings.into_iter().rev()
    };
    let (mut pending, mut ordered): (Vec<_>, _) = (last_first(root).collect(), Vec::new());
    while let Some(task) = pending.pop() {
        ordered.push(task);
        pending.extend(last_first(text(&task["id"])));
    }
    ordered
}

/// The ids of the siblings that are shown above `task`, nearest first.
pub fn above<'a>(tasks: &'a [Value], task: &Value) -> Vec<&'a str> {
    let is_above = |other: &&Value| {
        other["parent"] == task["parent"]
            && other["hidden"] != true
            && text(&other["position"]) < text(&task["position"])
    };
    let mut siblings: Vec<_> = tasks.iter().filter(is_above).collect();
    siblings.sort_by_key(|task| text(&task["position"]));
    siblings.into_iter().rev().map(|task| text(&task["id"])).collect()
}

#[cfg(test)]
mod tests {
    use gatehouse_sdk::json;

    use super::*;

    #[test]
    fn subtasks_follow_their_parent_and_an_orphan_is_kept() {
        let task = |(id, parent, position): (&str, Option<&str>, &str)| json!({"id": id, "parent": parent, "position": position});
        let tasks = [
            ("b2", Some("b"), "1"),
            ("c", Some("gone"), "2"),
            ("b", None, "1"),
            ("b1", Some("b"), "0"),
            ("a", None, "0"),
        ];
        let tasks = tasks.map(task);
        let ids: Vec<_> = ordered(&tasks).into_iter().map(|task| text(&task["id"])).collect();
        assert_eq!(ids, ["a", "b", "b1", "b2", "c"]);
    }
}
