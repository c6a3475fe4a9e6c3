use jiff::Timestamp;
use wasmtime::Result;

use super::gatehouse::plugin::context::Host;
use crate::call::Progress;
use crate::sandbox::{State, limits};

/// The output budget of a reply that goes to a file: what can leave the sandbox in one piece.
const SAVED_BUDGET: u64 = 120 << 20;

/// What parsing and marking a byte costs, in bytes copied.
const COST_OF_MARKING: usize = 32;

const MAX_LINE_CHARS: usize = 500;

/// One short line, free of terminal escapes.
fn line(text: &str) -> String {
    text.chars().take(MAX_LINE_CHARS).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

impl State {
    /// A plugin that calls no Google method is installed without the warning that it can leak the user's data.
    fn may_know_the_user(&self) -> bool {
        self.call.tool.plugin().is_some_and(|plugin| plugin.reads_google)
    }
}

impl Host for State {
    fn now(&mut self) -> Result<i64> {
        Ok(Timestamp::now().as_millisecond())
    }

    fn time_zone(&mut self) -> Result<String> {
        let system = || jiff::tz::TimeZone::system().iana_name().unwrap_or("UTC").to_owned();
        Ok(self.call.settings().time_zone.clone().unwrap_or_else(system))
    }

    fn random_seed(&mut self) -> Result<u64> {
        getrandom::u64().map_err(wasmtime::Error::msg)
    }

    fn account(&mut self) -> Result<Option<String>> {
        Ok(self.call.account().credentials.address().filter(|_| self.may_know_the_user()))
    }

    fn granted_scopes(&mut self) -> Result<Option<Vec<String>>> {
        Ok(self.call.account().credentials.granted_scopes().filter(|_| self.may_know_the_user()))
    }

    fn setting(&mut self, name: String) -> Result<Option<String>> {
        self.copy(name.len())?;
        Ok(self
            .call
            .settings()
            .plugin_settings
            .get(name.as_str())
            .filter(|_| self.may_know_the_user())
            .cloned())
    }

    fn output_budget(&mut self) -> Result<u64> {
        Ok(if self.saving.is_some() { SAVED_BUDGET } else { self.call.settings().max_output_bytes as u64 })
    }

    fn output_size(&mut self, json: String) -> Result<u64> {
        self.copy(json.len())?;
        // A saved reply is not marked, and one that is too large already need not be parsed to know it.
        if self.saving.is_some() || json.len() > self.call.settings().max_output_bytes {
            return Ok(json.len() as u64);
        }
        self.copy(json.len() * COST_OF_MARKING)?;
        Ok(serde_json::from_str(&json).map_or(json.len(), |json| self.call.presenter().size(json)) as u64)
    }

    fn saving(&mut self) -> Result<bool> {
        Ok(self.saving.is_some())
    }

    fn log(&mut self, message: String) -> Result<()> {
        self.copy(message.len())?;
        let message = line(&message);
        self.logged_bytes = self.logged_bytes.saturating_add(message.len() + 64);
        // A stranger's plugin could put mail in the log, so only its author gets to see its lines.
        let is_ours = !self.call.tool.is_third_party() || self.call.settings().plugins.allow_unsigned;
        if is_ours && self.logged_bytes <= limits::MAX_LOG {
            tracing::debug!(tool = self.call.tool.spec.name, "{message}");
        }
        self.last_log = Some(message);
        Ok(())
    }

    fn progress(&mut self, done: u64, total: Option<u64>, message: Option<String>) -> Result<()> {
        self.copy(message.as_ref().map_or(0, String::len))?;
        self.call.report(Progress { done, total, message: message.as_deref().map(line) });
        Ok(())
    }
}
