//! Styles and other properties, stored once however many units share them.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::Arc;

use serde_json::{Value, json};

/// A handle to a JSON object. Equal objects have equal handles, and the default one is `{}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Props(u32);

#[derive(Clone, Debug)]
pub struct PropsTable {
    values: Vec<Arc<Value>>,
    handles: HashMap<Arc<str>, Props>,
}

impl PropsTable {
    pub fn new() -> Self {
        let mut table = Self { values: Vec::new(), handles: HashMap::new() };
        table.add(json!({}));
        table
    }

    pub fn add(&mut self, mut value: Value) -> Props {
        value.sort_all_objects();
        *self.handles.entry(value.to_string().into()).or_insert_with(|| {
            self.values.push(Arc::new(value));
            Props(self.values.len() as u32 - 1)
        })
    }

    /// The handle of a changed copy.
    pub fn change(&mut self, props: Props, change: impl FnOnce(&mut Value)) -> Props {
        let mut value = self[props].clone();
        change(&mut value);
        self.add(value)
    }
}

impl Index<Props> for PropsTable {
    type Output = Value;

    fn index(&self, props: Props) -> &Value {
        &self.values[props.0 as usize]
    }
}
