use gatehouse_base::{Progress, lock, off_thread};
use jiff::Timestamp;
use wasmtime::Result;

use crate::bindings::gatehouse::plugin::context::Host;
use crate::limits;
use crate::state::State;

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
        self.tool.plugin().is_some_and(|plugin| plugin.reads_google)
    }
}

impl Host for State {
    fn now(&mut self) -> Result<i64> {
        Ok(Timestamp::now().as_millisecond())
    }

    async fn time_zone(&mut self) -> Result<String> {
        if let Some(zone) = self.options.time_zone.clone() {
            return Ok(zone);
        }
        let system = || Ok(jiff::tz::TimeZone::system().iana_name().unwrap_or("UTC").to_owned());
        off_thread(system).await.map_err(wasmtime::Error::msg)
    }

    fn random_seed(&mut self) -> Result<u64> {
        getrandom::u64().map_err(wasmtime::Error::msg)
    }

    fn account(&mut self) -> Result<Option<String>> {
        Ok(self.host.account().filter(|_| self.may_know_the_user()))
    }

    fn granted_scopes(&mut self) -> Result<Option<Vec<String>>> {
        Ok(self.host.granted_scopes().filter(|_| self.may_know_the_user()))
    }

    fn setting(&mut self, name: String) -> Result<Option<String>> {
        self.copy(name.len())?;
        let fallback = || self.host.default_folder().filter(|_| name == "drive_folder_id");
        Ok(self
            .options
            .settings
            .get(name.as_str())
            .cloned()
            .or_else(fallback)
            .filter(|_| self.may_know_the_user()))
    }

    fn output_budget(&mut self) -> Result<u64> {
        Ok(if self.saving.is_some() { SAVED_BUDGET } else { self.options.max_output_bytes as u64 })
    }

    fn output_size(&mut self, json: String) -> Result<u64> {
        self.copy(json.len())?;
        // A saved reply is not marked, and one that is too large already need not be parsed to know it.
        if self.saving.is_some() || json.len() > self.options.max_output_bytes {
            return Ok(json.len() as u64);
        }
        self.copy(json.len() * COST_OF_MARKING)?;
        Ok(serde_json::from_str(&json).map_or(json.len(), |json| self.host.output_size(json)) as u64)
    }

    fn saving(&mut self) -> Result<bool> {
        Ok(self.saving.is_some())
    }

    fn lean(&mut self) -> Result<bool> {
        Ok(self.options.lean && self.saving.is_none())
    }

    fn time_left(&mut self) -> Result<u64> {
        Ok(self.host.deadline().remaining().as_millis() as u64)
    }

    fn requests_left(&mut self) -> Result<u32> {
        Ok(self.host.requests_left() as u32)
    }

    fn set_aside(&mut self, key: String, bytes: Vec<u8>) -> Result<()> {
        self.copy(key.len() + bytes.len())?;
        // With a memory, a hostile plugin could behave in a dry run and not in the call after it.
        if !self.tool.is_third_party() {
            lock(&self.kept).put((self.host.account(), self.tool.spec.name.clone(), key), bytes);
        }
        Ok(())
    }

    fn take_back(&mut self, key: String) -> Result<Option<Vec<u8>>> {
        self.copy(key.len())?;
        Ok(lock(&self.kept).take(&(self.host.account(), self.tool.spec.name.clone(), key)))
    }

    fn begin_steps(&mut self) -> Result<()> {
        self.host.begin_steps();
        Ok(())
    }

    fn log(&mut self, message: String) -> Result<()> {
        self.copy(message.len())?;
        let message = line(&message);
        self.logged_bytes = self.logged_bytes.saturating_add(message.len() + 64);
        let is_ours = !self.tool.is_third_party() || self.options.logs_third_parties;
        if is_ours && self.logged_bytes <= limits::MAX_LOG {
            tracing::debug!(tool = self.tool.spec.name, "{message}");
        }
        self.last_log = Some(message);
        Ok(())
    }

    fn progress(&mut self, done: u64, total: Option<u64>, message: Option<String>) -> Result<()> {
        self.copy(message.as_ref().map_or(0, String::len))?;
        self.host.report(Progress { done, total, message: message.as_deref().map(line) });
        Ok(())
    }
}
