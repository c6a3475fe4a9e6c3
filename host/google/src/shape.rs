//! Holds a body to its Discovery schema, so that an inspector reads what Google will read.
//!
//! Google also takes `snake_case` keys, a lone item for a list and `"true"` for `true`. Each would slip past.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use gatehouse_base::{Failure, UniqueKeys};
use serde_json::Value;

use crate::method::Method;

#[derive(serde::Deserialize)]
struct Document {
    schemas: HashMap<String, Schema>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Schema {
    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    format: String,
    properties: HashMap<String, Schema>,
    additional_properties: Option<Box<Schema>>,
    items: Option<Box<Schema>>,
}

/// Where a body departs from its schema, innermost step first, and how.
struct Misfit(Vec<String>, String);

/// An API's Discovery document. Its schemas are parsed on the API's first write.
pub struct Discovery {
    json: &'static str,
    parsed: OnceLock<Option<Document>>,
}

impl Discovery {
    pub const fn new(json: &'static str) -> Self {
        Self { json, parsed: OnceLock::new() }
    }

    pub fn check(&self, method: &Method, body: Option<&Value>) -> Result<(), Failure> {
        let (Some(body), Some(name), id) = (body, method.body, method.id) else { return Ok(()) };
        let document = self.parsed.get_or_init(|| serde_json::from_str(self.json).ok()).as_ref();
        let found = document.and_then(|document| Some((document, document.schemas.get(name)?)));
        let (document, schema) =
            found.ok_or_else(|| Failure::internal(format!("the body of {id} has no schema")))?;
        document.check(schema, body).map_err(|Misfit(mut path, problem)| {
            path.reverse();
            Failure::usage(format!("the body of {id} has {problem}")).quoting(path.join(".")).with_hint(
                "Nothing was sent. Spell keys and types as Google's REST reference does, in camelCase.",
            )
        })
    }
}

impl Document {
    fn check(&self, schema: &Schema, value: &Value) -> Result<(), Misfit> {
        let schema = schema.reference.as_ref().and_then(|name| self.schemas.get(name)).unwrap_or(schema);
        let within = |step: &dyn fmt::Display, inner: Option<&Schema>, value| {
            let unknown = || Err(Misfit(Vec::new(), "an unknown key".to_owned()));
            inner.map_or_else(unknown, |inner| self.check(inner, value)).map_err(|mut misfit| {
                misfit.0.push(step.to_string());
                misfit
            })
        };
        match (schema.kind.as_str(), value) {
            ("any", _) | (_, Value::Null) | ("boolean", Value::Bool(_)) | ("string", Value::String(_)) => {
                Ok(())
            }
            ("integer" | "number", Value::Number(_) | Value::String(_)) => Ok(()),
            ("string", Value::Number(_)) if schema.format.ends_with("int64") => Ok(()),
            ("array", Value::Array(items)) => items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| within(&index, schema.items.as_deref(), item)),
            ("object", Value::Object(members)) => members.iter().try_for_each(|(key, member)| {
                within(key, schema.properties.get(key).or(schema.additional_properties.as_deref()), member)
            }),
            (kind, _) => Err(Misfit(Vec::new(), format!("a value that must be a JSON {kind}"))),
        }
    }
}

/// Whether some object in `json`, which is valid, has a key twice.
pub fn has_repeated_key(json: &str) -> bool {
    serde_json::from_str::<UniqueKeys>(json).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_repeated_only_within_one_object_however_it_is_escaped() {
        assert!(has_repeated_key(r#"{"a":[{"to":1,"\u0074o":2}]}"#));
        assert!(!has_repeated_key(r#"{"a":{"a":null},"b":[{"a":1.50},{"a":-1e400},true,"a"]}"#));
    }
}
