//! From a line to a message, or to the error that answers it.

use std::fmt;

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcError, JsonRpcMessage, RequestId};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::lines::{Line, MAX_LINE_BYTES};

/// `None` for a line that needs no answer: a blank one, or a notification that we cannot read.
pub fn message(line: &Line) -> Result<Option<ClientJsonRpcMessage>, Box<JsonRpcError>> {
    let bytes = line.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line.bytes).trim_ascii();
    let refuse = |error| Err(Box::new(JsonRpcError::new(Outline::of(bytes).id, error)));
    if line.too_long {
        let message = format!("the message is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
        return refuse(ErrorData::invalid_request(message, None));
    }
    let is_notification = || matches!(Outline::of(bytes), Outline { has_method: true, has_id: false, .. });
    match serde_json::from_slice(bytes) {
        // A request whose id is unusable would otherwise pass for a notification and get no answer.
        Ok(JsonRpcMessage::Notification(_)) if !is_notification() => refuse(invalid()),
        Ok(message) => Ok(Some(message)),
        Err(_) if bytes.is_empty() => Ok(None),
        Err(error) if !error.is_data() => {
            refuse(ErrorData::parse_error(format!("not JSON, or nested more than 127 deep: {error}"), None))
        }
        Err(_) if is_notification() => Ok(None),
        Err(_) => refuse(invalid()),
    }
}

fn invalid() -> ErrorData {
    let expected =
        r#"one object with "jsonrpc": "2.0", a string or integer id, a method, and params that fit it"#;
    ErrorData::invalid_request(format!("not a JSON-RPC request: expected {expected}"), None)
}

/// What can be told of a message's top level, however deep or broken the rest is.
#[derive(Default)]
struct Outline {
    id: Option<RequestId>,
    has_id: bool,
    has_method: bool,
}

impl Outline {
    fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        _ = serde_json::Deserializer::from_slice(bytes).deserialize_map(&mut outline);
        outline
    }
}

impl<'de> Visitor<'de> for &mut Outline {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if key == "id" {
                self.has_id = true;
                self.id = Some(members.next_value()?);
            } else if key == "method" {
                members.next_value::<String>()?;
                self.has_method = true;
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
