//! From a tool's outcome to gog's envelope: untrusted text is marked and the size is capped.

mod marking;
mod neutralise;
mod projection;
mod truncate;

use marking::Marker;
pub use marking::untrusted;
pub use neutralise::{text as without_forgeries, without_escapes};
pub use projection::Projection;
use serde_json::{Map, Value, json};

use crate::catalog::Tool;
use crate::config::Settings;
use crate::failure::Failure;
use crate::program::spoken;

/// The most of any one text in an error. Longer ones are an upstream page or a hostile plugin.
const MAX_ERROR_TEXT: usize = 2000;

const TRUNCATED: &str = "[output truncated] The result is larger than --max-output-bytes. Ask for less: \
                         a smaller max, range or time window, or fewer fields.";

/// `text`, or its first `most` bytes and word of the cut.
pub fn shortened(text: &str, most: usize) -> String {
    let kept = &text[..text.floor_char_boundary(most)];
    if kept.len() < text.len() { format!("{kept} [output truncated]") } else { kept.to_owned() }
}

/// What a tool returns.
#[derive(Debug, Default)]
pub struct Reply {
    pub json: Value,
    pub warnings: Vec<String>,
}

impl From<Value> for Reply {
    fn from(json: Value) -> Self {
        Self { json, warnings: Vec::new() }
    }
}

/// A finished call, ready for the caller.
#[derive(Debug)]
pub struct Envelope {
    pub exit_code: u8,
    pub json: Value,
    /// The text that MCP callers get in place of the envelope when their arguments were refused.
    pub argument_error: Option<String>,
}

/// Shapes the results of one tool under the operator's settings.
pub struct Presenter<'a> {
    pub tool: &'a Tool,
    pub settings: &'a Settings,
}

impl Presenter<'_> {
    /// The bytes that `json` takes of `--max-output-bytes`.
    pub fn size(&self, json: Value) -> usize {
        truncate::size(&self.marker().mark_result(json))
    }

    /// `notes` are the host's own lines for `stderr`.
    pub fn present(&self, outcome: Result<Reply, Failure>, mut notes: Vec<String>) -> Envelope {
        let (exit_code, stdout, argument_error) = match outcome {
            Ok(Reply { json, warnings }) => {
                let mut marker = self.marker();
                let most = self.settings.max_output_bytes.max(MAX_ERROR_TEXT);
                notes.extend(warnings.iter().map(|warning| marker.plugin_text(&shortened(warning, most))));
                let (stdout, cut) = self.fit(json);
                if cut {
                    notes.insert(0, TRUNCATED.to_owned());
                }
                (0, stdout, None)
            }
            Err(failure) => {
                let (error, text) = self.error(&failure);
                notes.insert(0, text.clone());
                (failure.exit as u8, json!({"error": error}), failure.bad_arguments.then_some(text))
            }
        };
        let mut envelope = Map::new();
        let mut put = |key: &str, value| envelope.insert(key.to_owned(), value);
        put("tool", self.tool.spec.name.as_str().into());
        put("service", self.tool.service.as_str().into());
        put("risk", self.tool.risk().into());
        if let Some(capability) = self.tool.capability() {
            put("capability", capability.name().into());
        }
        put("exit_code", exit_code.into());
        put("stdout", stdout);
        put("stderr", truncate::lines(notes, self.settings.max_output_bytes).into());
        Envelope { exit_code, json: envelope.into(), argument_error }
    }

    fn marker(&self) -> Marker<'_> {
        Marker::new(self.tool, self.settings.wrap_cells)
    }

    fn fit(&self, json: Value) -> (Value, bool) {
        truncate::fit(json, self.settings.max_output_bytes, |json| self.marker().mark_result(json))
    }

    /// `stdout.error`, and the same as text.
    fn error(&self, failure: &Failure) -> (Value, String) {
        let mut marker = self.marker();
        let mut text = |text: &str, untrusted: bool| {
            let text = shortened(text, MAX_ERROR_TEXT);
            if untrusted { marker.wrap(&text) } else { neutralise::text(&text).into_owned() }
        };
        let mut message = text(&spoken(&failure.message), failure.from_third_party);
        if let Some(quoted) = &failure.quoted {
            message = format!("{message}: {}", text(quoted, true));
        }
        let hint = failure.hint.as_ref().map(|hint| text(&spoken(hint), failure.from_third_party));
        let mut word = |word: &String| text(word, !marking::is_token(word));
        let mut error = json!({
            "class": failure.exit.name(),
            "code": failure.exit as u8,
            "message": message,
            "category": failure.category,
            "retryable": failure.retryable(),
            "hint": hint,
            "http_status": failure.http_status,
            "upstream_reason": failure.upstream_reason,
            "resource_kind": failure.resource.as_ref().map(|(kind, _)| word(kind)),
            "resource_id": failure.resource.as_ref().map(|(_, id)| word(id)),
            "reconnect_url": failure.reconnect_url,
            "outcome_unknown": failure.outcome_unknown.then_some(true),
            "details": failure.details.clone().map(|details| self.fit(details).0),
        });
        if let Some(error) = error.as_object_mut() {
            error.retain(|_, value| !value.is_null());
        }
        (error, hint.into_iter().fold(message, |message, hint| format!("{message}\n{hint}")))
    }
}
