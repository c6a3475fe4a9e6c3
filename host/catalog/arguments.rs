//! From what a client sent to arguments that fit a tool's schema.

use gatehouse_packer::{Field, Record, Type};
use serde_json::{Map, Value};

use super::Tool;
use crate::failure::Failure;

/// Problems beyond this many are not listed.
const MOST_PROBLEMS: usize = 5;

/// Fills defaults, drops nulls and converts what clients send as strings; then validates.
pub fn check(tool: &Tool, arguments: Map<String, Value>) -> Result<Map<String, Value>, Failure> {
    let arguments = tidy_record(&tool.arguments(), arguments, "").map_err(Failure::bad_arguments)?.into();
    let validator = tool.validator()?;
    if !validator.is_valid(&arguments) {
        let describe = |error: jsonschema::ValidationError| match error.instance_path().as_str() {
            "" => error.masked().to_string(),
            path => format!("{}: {}", path[1..].replace('/', "."), error.masked()),
        };
        let problems: Vec<_> = validator.iter_errors(&arguments).take(MOST_PROBLEMS).map(describe).collect();
        return Err(Failure::bad_arguments(format!("invalid arguments: {}", problems.join("; "))));
    }
    match arguments {
        Value::Object(arguments) => Ok(arguments),
        _ => unreachable!("built from a map"),
    }
}

fn tidy_record(
    record: &Record,
    mut given: Map<String, Value>,
    path: &str,
) -> Result<Map<String, Value>, String> {
    // Ignoring an unknown filter would return unfiltered data that looks right.
    if let Some(unknown) = given.keys().find(|key| record.fields.iter().all(|field| field.name != **key)) {
        let unknown = format!("{path}{}", &unknown[..unknown.floor_char_boundary(100)]);
        return Err(
            match record.fields.iter().map(|field| &*field.name).collect::<Vec<_>>().join(", ").as_str() {
                "" => format!("unknown argument {unknown:?}; this tool takes none"),
                valid => format!("unknown argument {unknown:?}; the valid ones are {valid}"),
            },
        );
    }
    let mut tidied = Map::new();
    for field in &record.fields {
        let value = given.swap_remove(&field.name).filter(|value| !is_absent(field, value));
        let Some(value) = value.or_else(|| field.default.clone()) else { continue };
        let path = format!("{path}{}", field.name);
        if field.required() && !field.allow_empty && is_blank(&value) {
            return Err(format!("empty {path}"));
        }
        tidied.insert(field.name.clone(), tidy(&field.ty, value, &path)?);
    }
    Ok(tidied)
}

/// Models fill arguments they do not want with `null` or `""`. Only a string can mean something by `""`.
fn is_absent(field: &Field, value: &Value) -> bool {
    value.is_null() || (!field.required() && field.ty != Type::String && is_blank(value))
}

fn is_blank(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn tidy(ty: &Type, value: Value, path: &str) -> Result<Value, String> {
    let value = match value {
        Value::String(text) => from_text(ty, text),
        other => other,
    };
    Ok(match (ty, value) {
        (Type::Record(record), Value::Object(given)) => {
            tidy_record(record, given, &format!("{path}."))?.into()
        }
        (Type::List(item), Value::Array(items)) => {
            let tidy_item = |(index, value)| tidy(item, value, &format!("{path}.{index}"));
            items.into_iter().enumerate().map(tidy_item).collect::<Result<_, _>>()?
        }
        (_, other) => other,
    })
}

/// What a string means as a value of `ty`. Whatever does not convert is left for the schema to refuse.
fn from_text(ty: &Type, text: String) -> Value {
    match ty {
        Type::String | Type::Path(_) => text.into(),
        Type::Enum(cases) => {
            let exact = cases.iter().find(|(name, _)| *name == text);
            let case =
                exact.or_else(|| cases.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())));
            case.map_or(text, |(name, _)| name.clone()).into()
        }
        Type::Record(Record { shorthand: Some(field), .. }) if !text.trim_start().starts_with('{') => {
            Map::from_iter([(field.clone(), text.into())]).into()
        }
        _ => serde_json::from_str(&text).unwrap_or_else(|_| text.into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn checked(arguments: Value) -> Result<Value, String> {
        let guest = json!({"shorthand": "email", "fields": [{"name": "email", "wit": "", "type": "string"}]});
        let tool = Tool::sample(json!({"args": {"fields": [
            {"name": "query", "wit": "", "type": "string"},
            {"name": "max", "wit": "", "type": "u32", "default": 10, "max": 100},
            {"name": "unread", "wit": "", "type": "bool", "optional": true},
            {"name": "labels", "wit": "", "type": {"list": "string"}, "optional": true},
            {"name": "render", "wit": "", "type": {"enum": [["RAW", "RAW"]]}, "optional": true},
            {"name": "guests", "wit": "", "type": {"list": {"record": guest}}, "optional": true},
            {"name": "extra", "wit": "", "type": {"json": "object"}, "optional": true},
        ]}}));
        let arguments = serde_json::from_value(arguments).unwrap();
        check(&tool.unwrap(), arguments).map(Value::from).map_err(|failure| failure.message.clone())
    }

    #[test]
    fn strings_become_the_declared_type_but_text_stays_text() {
        assert_eq!(
            checked(
                json!({"query": "[1]", "max": "20", "unread": "true", "labels": "[\"7\"]", "render": "raw"})
            ),
            Ok(json!({"query": "[1]", "max": 20, "unread": true, "labels": ["7"], "render": "RAW"}))
        );
    }

    #[test]
    fn null_and_empty_optional_arguments_are_absent() {
        let arguments = json!({"query": "a", "max": null, "labels": null, "render": ""});
        assert_eq!(checked(arguments), Ok(json!({"query": "a", "max": 10})));
    }

    #[test]
    fn shorthand_expands_and_free_form_json_keeps_its_nulls() {
        assert_eq!(
            checked(json!({"query": "a", "guests": ["b@example.com"], "extra": {"date": null}})),
            Ok(
                json!({"query": "a", "max": 10, "guests": [{"email": "b@example.com"}], "extra": {"date": null}})
            )
        );
    }

    #[test]
    fn each_refusal_names_the_argument() {
        for (arguments, phrase) in [
            (json!({}), "\"query\" is a required property"),
            (json!({"query": " "}), "empty query"),
            (json!({"query": 7}), "query: value is not of type \"string\""),
            (json!({"query": "a", "max": 101}), "max: value is greater than the maximum of 100"),
            (json!({"query": "a", "max": "many"}), "max: value is not of type \"integer\""),
            (json!({"query": "a", "render": "cooked"}), "render: value is not one of"),
            (json!({"query": "a", "guests": [{"mail": "b"}]}), "\"guests.0.mail\"; the valid ones are email"),
        ] {
            let message = checked(arguments).unwrap_err();
            assert!(message.contains(phrase), "{message}");
        }
    }
}
