//! The labels that a request or a filter puts on mail and takes off it.

use gatehouse_sdk::{Error, Result, Value, json};

use crate::api;
use crate::labels::{Labels, SYSTEM_IDS};

/// Label ids to put on mail and to take off it.
pub struct Change {
    pub add: Vec<String>,
    pub remove: Vec<String>,
}

impl Change {
    pub fn of_ids(add: &[&str], remove: &[&str]) -> Self {
        let owned = |ids: &[&str]| ids.iter().map(ToString::to_string).collect();
        Self { add: owned(add), remove: owned(remove) }
    }

    /// From names or ids, of which there may be none.
    pub fn resolve(add: Option<Vec<String>>, remove: Option<Vec<String>>) -> Result<Self> {
        let (add, remove) = (add.unwrap_or_default(), remove.unwrap_or_default());
        let labels = Labels::needed_for(add.iter().chain(&remove))?;
        Ok(Self { add: labels.ids(&add), remove: labels.ids(&remove) })
    }

    pub fn required(self) -> Result<Self> {
        if self.add.is_empty() && self.remove.is_empty() {
            return Err(Error::invalid_arguments(
                "add_labels or remove_labels must contain at least one label",
            ));
        }
        Ok(self)
    }

    /// Gmail lets a filter add only one label that the user made.
    pub fn for_filter(mut self) -> Result<Self> {
        self.add.dedup();
        let is_own = |id: &&String| !SYSTEM_IDS.contains(&id.as_str()) && !id.starts_with("CATEGORY_");
        if self.add.iter().filter(is_own).count() > 1 {
            return Err(Error::usage("a filter can add only one user label")
                .with_hint("Create one filter for each label, with the same criteria."));
        }
        Ok(self)
    }

    /// As the members of a request.
    pub fn to_json(&self) -> Value {
        api::without_empty(json!({"addLabelIds": self.add, "removeLabelIds": self.remove}))
    }
}

/// Adds the next step to Google's refusal of a label.
pub fn explain(error: Error) -> Error {
    if error.status() == Some(400) && error.to_string().contains("Invalid label") {
        return error
            .with_hint("See gmail_list_labels, or create it first. SENT and DRAFT cannot be set by hand.");
    }
    error
}
