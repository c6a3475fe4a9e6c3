//! The host's side of `gatehouse:plugin`.

mod context;
mod failure;
mod files;
mod http;
mod reply;
mod saving;

pub use files::open;
pub use reply::Draft;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::State;
use crate::failure::Failure;

wasmtime::component::bindgen!({
    path: "wit",
    world: "imports",
    imports: {
        "gatehouse:plugin/http.fetch": async | trappable,
        "gatehouse:plugin/types.[method]source.md5": async | trappable,
        "gatehouse:plugin/types.[method]sink.commit": async | trappable,
        default: trappable,
    },
    with: {
        "gatehouse:plugin/types.reply": Draft,
        "gatehouse:plugin/types.failure": crate::failure::Failure,
        "gatehouse:plugin/types.source": crate::files::Source,
        "gatehouse:plugin/types.destination": crate::files::Destination,
        "gatehouse:plugin/types.folder": crate::files::Folder,
        "gatehouse:plugin/types.entry": crate::files::Entry,
        "gatehouse:plugin/types.sink": crate::files::Sink,
        "gatehouse:plugin/http.request": crate::egress::Request,
        "gatehouse:plugin/http.response": crate::egress::Response,
    },
});

/// The outcome of an import whose WIT type is `result<T, failure>`. The outer `Err` is a trap.
type Fallible<T> = Result<Result<T, Resource<Failure>>>;

impl gatehouse::plugin::types::Host for State {}

impl State {
    /// Counts `text` against what a plugin may hand over.
    fn keep(&mut self, text: String) -> Result<String> {
        self.limiter.hand_over(text.len())?;
        Ok(text)
    }

    /// The same for JSON that the host will parse.
    fn keep_json(&mut self, json: String) -> Result<String> {
        if self.call.tool.is_third_party() {
            self.limiter.parse(&json)?;
        }
        self.keep(json)
    }

    /// Counts bytes that cross the boundary and are not kept, or work worth as many.
    fn copy(&mut self, bytes: usize) -> Result<()> {
        if self.call.tool.is_third_party() { self.limiter.copy(bytes) } else { Ok(()) }
    }

    /// Gives the plugin a handle to a new resource, or to the failure to make it.
    fn offer<T: Send + 'static>(&mut self, outcome: Result<T, Failure>) -> Fallible<Resource<T>> {
        Ok(match outcome {
            Ok(value) => Ok(self.table.push(value)?),
            Err(failure) => Err(self.table.push(failure)?),
        })
    }

    fn release<T: 'static>(&mut self, handle: Resource<T>) -> Result<()> {
        self.table.delete(handle)?;
        Ok(())
    }
}
