use wasmtime::Result;
use wasmtime::component::Resource;

use super::gatehouse::plugin::types::HostReply;
use crate::call::Call;
use crate::failure::Failure;
use crate::output::Reply;
use crate::sandbox::{State, limits};

/// Warnings beyond this many are dropped, and the last one kept says so.
const MOST_WARNINGS: usize = 100;

/// A reply as the plugin wrote it.
pub struct Draft {
    pub json: String,
    pub warnings: Vec<String>,
    /// What `dest_path` saves in place of the JSON.
    pub text: Option<String>,
}

impl Draft {
    pub fn finish(self, call: &Call) -> Result<Reply, Failure> {
        let name = &call.tool.spec.name;
        let limit = limits::MAX_REPLY.max(call.settings().max_output_bytes);
        if self.json.len() > limit {
            let message =
                format!("the reply of {name} has {} bytes, over the limit of {limit}", self.json.len());
            return Err(call.interrupted(Failure::internal(message).with_hint("Ask for less at once.")));
        }
        let json = serde_json::from_str(&self.json).map_err(|error| {
            let failure = Failure::internal(format!("the reply of {name} is not valid JSON ({error})"));
            call.interrupted(failure.with_hint("This is a fault in the plugin; tell its author."))
        })?;
        Ok(Reply { json, warnings: self.warnings })
    }
}

impl HostReply for State {
    fn new(&mut self, json: String) -> Result<Resource<Draft>> {
        let json = if self.saving.is_some() { self.keep(json) } else { self.keep_json(json) }?;
        Ok(self.table.push(Draft { json, warnings: Vec::new(), text: None })?)
    }

    fn warn(&mut self, reply: Resource<Draft>, message: String) -> Result<()> {
        let message = self.keep(message)?;
        let warnings = &mut self.table.get_mut(&reply)?.warnings;
        match warnings.len() {
            ..MOST_WARNINGS => warnings.push(message),
            MOST_WARNINGS => warnings.push("further warnings were dropped".into()),
            _ => {}
        }
        Ok(())
    }

    fn set_text(&mut self, reply: Resource<Draft>, text: String) -> Result<()> {
        self.table.get_mut(&reply)?.text = Some(self.keep(text)?);
        Ok(())
    }

    fn drop(&mut self, reply: Resource<Draft>) -> Result<()> {
        self.release(reply)
    }
}
