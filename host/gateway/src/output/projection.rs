//! gog's `--results-only` and `--select`.

use gatehouse_base::{Reply, entries};
use gatehouse_catalog::Tool;
use gatehouse_policy::gog;
use serde_json::{Map, Value};

#[rustfmt::skip]
const METADATA: &[&str] = &[
    "nextPageToken", "next_cursor", "has_more", "count", "query", "dry_run", "dryRun", "op", "action", "note", "notes",
];
const LISTS: &[&str] = &["files", "threads", "messages", "labels", "events", "values", "rows", "contacts"];

#[derive(Clone, Default)]
pub struct Projection {
    results_only: bool,
    paths: Vec<String>,
}

/// A reply after projection.
pub struct Projected {
    pub reply: Reply,
    /// The key that `--results-only` took the result from. It still decides what is marked.
    pub key: Option<String>,
}

impl Projection {
    pub fn new(results_only: bool, select: &[String]) -> Self {
        Self { results_only, paths: entries(select).map(str::to_owned).collect() }
    }

    pub fn apply(&self, tool: &Tool, arguments: &Map<String, Value>, mut reply: Reply) -> Projected {
        let reduces = self.results_only && !keeps_its_shape(tool, arguments);
        let key = if reduces { main_key(&reply.json, gog::has(tool)) } else { None };
        if let Some(key) = &key {
            let whole = &reply.json;
            let has_token = whole["nextPageToken"].as_str().is_some_and(|token| !token.is_empty());
            if has_token || whole["has_more"] == true || whole["truncated"] == true {
                reply.warnings.push("There is more, and --results-only has left out how to get it.".into());
            }
            reply.json = reply.json[key].take();
        }
        Projected { reply: self.select(reply), key }
    }

    fn select(&self, mut reply: Reply) -> Reply {
        if self.paths.is_empty() {
            return reply;
        }
        let mut items = match &mut reply.json {
            Value::Array(items) => items.iter_mut().collect(),
            one => vec![one],
        };
        items.retain(|item| item.is_object());
        for item in &mut items {
            let selected =
                self.paths.iter().filter_map(|path| Some((path.clone(), find(item, path)?.clone())));
            **item = selected.collect();
        }
        for path in &self.paths {
            if !items.is_empty() && items.iter().all(|item| item.get(path).is_none()) {
                reply.warnings.push(format!("--select path {path:?} matches nothing in this result"));
            }
        }
        reply
    }
}

/// These results have several parts of equal weight.
fn keeps_its_shape(tool: &Tool, arguments: &Map<String, Value>) -> bool {
    match tool.spec.name.as_str() {
        "gmail_get_message" => arguments.get("sanitize_content") == Some(&Value::Bool(false)),
        name => matches!(name, "gmail_create_draft" | "gmail_update_draft"),
    }
}

/// Of several lists that it does not know, gog takes the first by name. A newer tool's result stays whole then.
fn main_key(json: &Value, is_gogs: bool) -> Option<String> {
    let members = json.as_object()?;
    let rest: Vec<_> = members.keys().map(String::as_str).filter(|key| !METADATA.contains(key)).collect();
    let is_list = |key: &&str| members.get(*key).is_some_and(Value::is_array);
    let key = match rest[..] {
        _ if members.contains_key("results") => Some("results"),
        [only] => Some(only),
        _ => LISTS.iter().copied().find(is_list).or_else(|| {
            let lists: Vec<_> = rest.iter().copied().filter(is_list).collect();
            lists.iter().copied().min().filter(|_| is_gogs || lists.len() == 1)
        }),
    };
    key.map(str::to_owned)
}

fn find<'a>(item: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(item, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        other => other.get(step),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn project(tool: &str, results_only: bool, select: &str, json: Value) -> Reply {
        let tool = Tool::new(serde_json::from_value(json!({"name": tool})).unwrap(), None).unwrap();
        Projection::new(results_only, &[select.to_owned()]).apply(&tool, &Map::new(), json.into()).reply
    }

    #[test]
    fn results_only_takes_the_first_rule_that_fits() {
        for (whole, part) in [
            (json!({"files": [1], "results": 2}), json!(2)),
            (json!({"file": {"id": 1}, "count": 1, "nextPageToken": ""}), json!({"id": 1})),
            (json!({"a": [1], "events": [2], "labels": [3]}), json!([3])),
            (json!({"z": [1], "b": [2], "a": 3, "notes": [4]}), json!([2])),
            (json!({"a": 1, "b": 2}), json!({"a": 1, "b": 2})),
        ] {
            assert_eq!(project("drive_get", true, "", whole).json, part);
        }
        let report = json!({"conflicts": [1], "failed": [2]});
        assert_eq!(project("drive_sync_folder", true, "", report.clone()).json, report);
        let draft = json!({"draftId": "d", "attachments": []});
        assert_eq!(project("gmail_create_draft", true, "", draft.clone()).json, draft);
    }

    #[test]
    fn select_keeps_whole_paths_and_warns_of_one_that_matches_nothing() {
        let files = json!({"files": [{"id": 1, "owners": [{"email": "a"}]}, {"id": 2}]});
        let reply = project("drive_search", true, "id, owners.0.email,owners.email", files);
        assert_eq!(reply.json, json!([{"id": 1, "owners.0.email": "a"}, {"id": 2}]));
        assert_eq!(reply.warnings, ["--select path \"owners.email\" matches nothing in this result"]);
    }
}
