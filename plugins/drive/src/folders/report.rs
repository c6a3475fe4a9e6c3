//! What became of each entry.

use gatehouse_sdk::{Class, Error, Reply, Value, json, output};

use super::{Action, Decision};

/// In the order that a reader needs them.
const LISTS: [&str; 6] = ["failed", "conflicts", "plan", "uploaded", "downloaded", "skipped"];

#[derive(Default)]
pub(super) struct Report {
    lists: [Vec<Value>; LISTS.len()],
    unchanged: usize,
    /// Why the walk ended early.
    pub stopped: Option<&'static str>,
}

impl Report {
    fn add(&mut self, list: &str, row: Value) {
        let index = LISTS.iter().position(|known| *known == list).expect("a list of the report");
        self.lists[index].push(row);
    }

    pub fn done(&mut self, name: String, (action, reason): &Decision, id: Option<&str>) {
        match action {
            Action::Unchanged => self.unchanged += 1,
            Action::Skip | Action::Settle => self.add("skipped", json!({"name": name, "reason": reason})),
            Action::Conflict => self.add("conflicts", json!({"name": name, "reason": reason})),
            Action::Download | Action::Overwrite => self.add("downloaded", json!({"name": name, "id": id})),
            Action::Upload(_) | Action::Update | Action::Publish => {
                self.add("uploaded", json!({"name": name, "id": id}));
            }
        }
    }

    pub fn planned(&mut self, name: String, (action, reason): &Decision) {
        let action = match action {
            Action::Unchanged => return self.unchanged += 1,
            Action::Skip | Action::Settle => "skip",
            Action::Conflict => "conflict",
            Action::Download | Action::Overwrite => "download",
            Action::Upload(_) | Action::Update | Action::Publish => "upload",
        };
        self.add("plan", json!({"name": name, "action": action, "reason": reason}));
    }

    pub fn failed(&mut self, name: String, error: &Error) {
        self.add("failed", json!({"name": name, "error": error.to_json()}));
        if matches!(error.class(), Class::AuthRequired | Class::RateLimited) {
            self.stopped = Some("Stopped early, since the other files would fail too. Run it again later.");
        }
    }

    /// Whole counts, and as much of the lists as fits.
    pub fn reply(self, mut result: Value) -> Reply {
        let lists = || LISTS.into_iter().zip(&self.lists).filter(|(_, rows)| !rows.is_empty());
        result["complete"] = self.stopped.is_none().into();
        result["counts"] = lists().map(|(key, rows)| (key, rows.len())).collect();
        if self.unchanged > 0 {
            result["counts"]["unchanged"] = self.unchanged.into();
        }
        let total = lists().map(|(_, rows)| rows.len()).sum();
        let result = output::largest(total, |mut room| {
            let mut result = result.clone();
            if room < total {
                result["rowsOmitted"] = (total - room).into();
            }
            for (key, rows) in lists() {
                let shown = room.min(rows.len());
                room -= shown;
                result[key] = rows[..shown].into();
            }
            result
        });
        let count = |key: &str| result["counts"].get(key).cloned();
        let warnings = [
            self.stopped.map(str::to_owned),
            count("failed").map(|count| format!("{count} failed; see failed.")),
            count("conflicts").map(|count| format!("{count} in conflict and left untouched; see conflicts.")),
            result.get("rowsOmitted").map(|_| "The lists were cut to fit. The counts are whole.".to_owned()),
        ];
        Reply::new(result).warn(warnings.into_iter().flatten())
    }
}
