//! Changes, grouped by the run that made them.

use jiff::Timestamp;

use super::history::{Change, History, Selection, grouped};

pub struct Run {
    pub id: String,
    pub client: Option<String>,
    pub began: Timestamp,
    /// Newest first.
    pub changes: Vec<Change>,
}

impl History {
    /// The run with the newest change is first. No plugin is asked.
    pub fn runs(&self) -> Vec<Run> {
        let first_write = |change: &Change| &self.entries[change.writes[0]];
        let run = |changes: Vec<Change>| {
            let (newest, oldest) = (first_write(&changes[0]), first_write(&changes[changes.len() - 1]));
            let began = Timestamp::from_microsecond(oldest.time).unwrap_or_default();
            Run { id: newest.run.clone(), client: newest.head.client.clone(), began, changes }
        };
        let newest_first = self.select(&Selection::default()).unwrap_or_default().into_iter().rev();
        grouped(newest_first, |change| &first_write(change).run).into_iter().map(run).collect()
    }
}
