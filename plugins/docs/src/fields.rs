//! JSON objects that leave out what has no value.

use serde_json::{Map, Value};

/// The members of a result, or of an update together with its field mask.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(Map<String, Value>);

impl Fields {
    /// Fields that are in the mask and have no value.
    pub fn resetting<'a>(fields: impl IntoIterator<Item = &'a str>) -> Self {
        Self(fields.into_iter().map(|field| (field.to_owned(), Value::Null)).collect())
    }

    /// Sets `field`, if there is a value for it.
    pub fn with(mut self, field: &str, value: Option<impl Into<Value>>) -> Self {
        self.0.extend(value.map(|value| (field.to_owned(), value.into())));
        self
    }

    /// The members of an object.
    pub fn copied(style: &Value) -> Self {
        Self(style.as_object().cloned().unwrap_or_default())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn mask(&self) -> String {
        self.names().collect::<Vec<_>>().join(",")
    }

    pub fn values(&self) -> Value {
        self.0.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, value.clone())).collect()
    }
}
