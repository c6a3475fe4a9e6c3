//! Field masks: `a,b/c,d(e,f)`, `a.b` and `*`.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::Error;
use crate::discovery::{Api, Schema};

const MAX_DEPTH: usize = 32;

/// A set of fields. One with no children stands for the whole value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mask(BTreeMap<String, Mask>);

impl Mask {
    /// Reads a mask without checking its names.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut rest = text;
        list(&mut rest, 0).filter(|_| rest.is_empty()).ok_or_else(|| invalid(text))
    }

    /// Reads a mask over a Discovery schema, as in `Mask::over("sheets", "CellData", text)`.
    pub fn over(api: &str, schema: &str, text: &str) -> Result<Self, Error> {
        let api = Api::of(api).expect("a known API");
        let mask = Self::parse(text)?;
        mask.check(api, api.schema(schema).expect("a schema of that API"))?;
        Ok(mask)
    }

    pub(crate) fn check(&self, api: &Api, schema: &Schema) -> Result<(), Error> {
        let schema = api.resolve(schema);
        if let Some(items) = &schema.items {
            return self.check(api, items);
        }
        if schema.kind == "any" {
            return Ok(());
        }
        self.0.iter().filter(|(name, _)| *name != "*").try_for_each(|(name, inner)| {
            let field = schema.properties.get(name).or(schema.additional_properties.as_deref());
            inner.check(api, field.ok_or_else(|| invalid(name))?)
        })
    }

    /// Whether the mask takes in a top-level field, wholly or in part.
    pub fn includes(&self, field: &str) -> bool {
        self.is_whole() || self.child(field).is_some()
    }

    /// The part of `value` that the mask names. It applies to each element of an array.
    pub fn select(&self, value: Value) -> Value {
        match value {
            _ if self.is_whole() => value,
            Value::Array(items) => items.into_iter().map(|item| self.select(item)).collect(),
            Value::Object(fields) => fields
                .into_iter()
                .filter_map(|(name, field)| self.child(&name).map(|inner| (name, inner.select(field))))
                .collect(),
            scalar => scalar,
        }
    }

    /// Applies an update mask: each named field is copied from `source`, or removed if `source` lacks it.
    pub fn update(&self, target: &mut Value, source: &Value) {
        if self.is_whole() {
            *target = source.clone();
            return;
        }
        let mut fields = if let Value::Object(fields) = target.take() { fields } else { Map::new() };
        for (name, inner) in &self.0 {
            if source[name].is_null() && (inner.is_whole() || !fields.contains_key(name)) {
                fields.shift_remove(name);
            } else {
                inner.update(fields.entry(name).or_insert(Value::Null), &source[name]);
            }
        }
        *target = fields.into();
    }

    fn child(&self, name: &str) -> Option<&Self> {
        self.0.get(name).or_else(|| self.0.get("*"))
    }

    fn is_whole(&self) -> bool {
        self.0.is_empty() || self.0.get("*").is_some_and(Self::is_whole)
    }

    fn add(&mut self, name: String, inner: Self) {
        match self.0.get_mut(&name) {
            Some(known) if known.0.is_empty() => {}
            Some(known) if !inner.0.is_empty() => {
                inner.0.into_iter().for_each(|(name, child)| known.add(name, child));
            }
            _ => drop(self.0.insert(name, inner)),
        }
    }
}

fn invalid(selection: &str) -> Error {
    Error::invalid_parameter("fields", format!("Invalid field selection {selection}"))
}

fn eat(rest: &mut &str, signs: &[char]) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(signs).map(|after| *rest = after.trim_start()).is_some()
}

fn list(rest: &mut &str, depth: usize) -> Option<Mask> {
    let mut mask = Mask::default();
    loop {
        let (name, inner) = item(rest, depth)?;
        mask.add(name, inner);
        if !eat(rest, &[',']) {
            return Some(mask);
        }
    }
}

fn item(rest: &mut &str, depth: usize) -> Option<(String, Mask)> {
    *rest = rest.trim_start();
    let end = rest.find([',', '/', '.', '(', ')', ' ']).unwrap_or(rest.len());
    let (name, after) = rest.split_at(end);
    *rest = after;
    if name.is_empty() || depth > MAX_DEPTH {
        return None;
    }
    let inner = if eat(rest, &['/', '.']) {
        Mask(BTreeMap::from([item(rest, depth + 1)?]))
    } else if eat(rest, &['(']) {
        list(rest, depth + 1).filter(|_| eat(rest, &[')']))?
    } else {
        Mask::default()
    };
    Some((name.to_owned(), inner))
}
