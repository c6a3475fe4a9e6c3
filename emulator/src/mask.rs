//! Field masks: `a,b/c,d(e,f)`, `a.b` and `*`.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::discovery::{Api, Schema};
use crate::error::{Error, require};
use crate::json::string;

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

    /// The `fields` of one request in a `batchUpdate`, which must name at least one.
    pub(crate) fn of_request(api: &str, schema: &str, request: &Value) -> Result<Self, Error> {
        let fields = string(&request["fields"]);
        require(
            !fields.is_empty(),
            "At least one field must be listed in 'fields'. (Use '*' to indicate all fields.)",
        )?;
        Self::over(api, schema, fields)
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn parse(text: &str) -> Mask {
        Mask::parse(text).unwrap()
    }

    #[test]
    fn selects_through_objects_and_arrays() {
        let value = json!({"a": 1, "b": {"c": 2, "x": 3}, "d": [{"e": 4, "x": 5}], "x": 6});
        assert_eq!(
            parse("a, b/c,d(e,f)").select(value.clone()),
            json!({"a": 1, "b": {"c": 2}, "d": [{"e": 4}]})
        );
        assert_eq!(parse("b.*").select(value.clone()), json!({"b": {"c": 2, "x": 3}}));
        assert_eq!(parse("b/c,b").select(value.clone()), json!({"b": {"c": 2, "x": 3}}));
        assert_eq!(parse("*").select(value.clone()), value);
    }

    #[test]
    fn refuses_bad_syntax_and_deep_nesting() {
        for text in ["", "a,", "a(", "a()", "a(b", "a)", "a//b", "a b", "a(b)c", &"a(".repeat(100_000)] {
            assert_eq!(Mask::parse(text).unwrap_err().status, 400, "{text:.20}");
        }
    }

    #[test]
    fn names_must_be_in_the_schema() {
        assert!(Mask::over("drive", "FileList", "files(id,owners/emailAddress,properties/any)").is_ok());
        for (text, culprit) in [("files(title)", "title"), ("id", "id"), ("files/name/first", "first")] {
            let error = Mask::over("drive", "FileList", text).unwrap_err();
            assert_eq!(error.message, format!("Invalid field selection {culprit}"));
        }
    }

    #[test]
    fn an_update_sets_named_fields_and_clears_the_missing_ones() {
        let mut style = json!({"bold": true, "font": {"size": 9, "name": "Serif"}, "italic": true});
        parse("bold,font.size,link.url").update(&mut style, &json!({"font": {"size": 12}, "italic": false}));
        assert_eq!(style, json!({"font": {"size": 12, "name": "Serif"}, "italic": true}));
    }

    fn nested(mask: &Mask) -> String {
        let item = |(name, inner): (&String, &Mask)| {
            if inner.0.is_empty() { name.clone() } else { format!("{name}({})", nested(inner)) }
        };
        mask.0.iter().map(item).collect::<Vec<_>>().join(",")
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn spelling_and_order_do_not_change_a_mask(
            paths in prop::collection::vec(prop::collection::vec("[abc]", 1..4), 1..6),
        ) {
            let slashed: Vec<String> = paths.iter().map(|path| path.join("/")).collect();
            let dotted: Vec<String> = paths.iter().rev().map(|path| path.join(".")).collect();
            let mask = parse(&slashed.join(","));
            prop_assert_eq!(&parse(&dotted.join(", ")), &mask);
            prop_assert_eq!(&parse(&nested(&mask)), &mask);
        }

        #[test]
        fn any_text_is_refused_or_means_a_mask(text in "[aé*,./() ]{0,10}") {
            if let Ok(mask) = Mask::parse(&text) {
                prop_assert_eq!(parse(&nested(&mask)), mask);
            }
        }
    }
}
