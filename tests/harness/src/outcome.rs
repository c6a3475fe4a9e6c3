use serde_json::Value;

const OPENING: &str = "<<<EXTERNAL_UNTRUSTED_CONTENT id=\"";

/// The JSON-RPC answer to `tools/call`.
#[derive(Debug)]
pub struct Outcome(pub Value);

impl Outcome {
    /// The envelope as sent, markers and all.
    pub fn envelope(&self) -> &Value {
        &self.0["result"]["structuredContent"]
    }

    /// The text block.
    pub fn text(&self) -> &str {
        self.0["result"]["content"][0]["text"].as_str().unwrap_or_default()
    }

    /// The envelope's warnings.
    pub fn stderr(&self) -> &str {
        self.envelope()["stderr"].as_str().unwrap_or_default()
    }

    /// The `stdout` of a call that must have succeeded, markers and all.
    #[track_caller]
    pub fn marked(&self) -> &Value {
        assert!(
            self.envelope()["exit_code"] == 0 && self.0["result"]["isError"] == false,
            "{:#}",
            self.shown()
        );
        &self.envelope()["stdout"]
    }

    /// The same without markers or `externalContent`.
    #[track_caller]
    pub fn ok(&self) -> Value {
        unmarked(self.marked())
    }

    /// Checks the exit code and that the message or hint holds `phrase`. Gives `stdout.error`, unmarked.
    #[track_caller]
    pub fn fails(&self, exit_code: u8, phrase: &str) -> Value {
        let envelope = unmarked(self.envelope());
        let told = envelope["stderr"].as_str().is_some_and(|text| text.contains(phrase));
        let failed = envelope["exit_code"] == exit_code && self.0["result"]["isError"] == true;
        assert!(failed && told, "expected exit {exit_code} with {phrase:?}: {:#}", self.shown());
        envelope["stdout"]["error"].clone()
    }

    /// Checks for a refusal of the arguments: an error with `phrase` as text, and no envelope.
    #[track_caller]
    pub fn rejects(&self, phrase: &str) {
        let bare = self.0["result"]["isError"] == true && self.envelope().is_null();
        assert!(
            bare && self.text().contains(phrase),
            "expected a bare error with {phrase:?}: {:#}",
            self.shown()
        );
    }

    /// Checks for the protocol error that a tool gets when it is not offered. Gives its message.
    #[track_caller]
    pub fn not_offered(&self) -> &str {
        assert_eq!(self.0["error"]["code"], -32602, "{:#}", self.shown());
        self.0["error"]["message"].as_str().unwrap()
    }

    fn shown(&self) -> &Value {
        if self.envelope().is_null() { &self.0 } else { self.envelope() }
    }
}

/// Whether `value` is one whole marked string.
pub fn is_marked(value: &Value) -> bool {
    value
        .as_str()
        .and_then(split_marked)
        .is_some_and(|(before, _, after)| before.is_empty() && after.is_empty())
}

/// `value` without its markers, each of which must be well formed.
pub fn unmarked(value: &Value) -> Value {
    match value {
        Value::String(text) => unmarked_text(text).into(),
        Value::Array(items) => items.iter().map(unmarked).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(key, _)| *key != "externalContent")
            .map(|(key, member)| (key.clone(), unmarked(member)))
            .collect(),
        other => other.clone(),
    }
}

fn unmarked_text(text: &str) -> String {
    match split_marked(text) {
        Some((before, inside, after)) => format!("{before}{inside}{}", unmarked_text(after)),
        None => text.to_owned(),
    }
}

fn split_marked(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(OPENING)?;
    let (id, rest) = rest.split_once("\">>>\nSource: google_api\n---\n").expect("a whole opening marker");
    assert!(id.len() == 16 && id.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')), "{id}");
    let closing = format!("\n<<<END_EXTERNAL_UNTRUSTED_CONTENT id=\"{id}\">>>");
    let (inside, after) = rest.split_once(&closing).expect("a closing marker with the same id");
    Some((before, inside, after))
}
