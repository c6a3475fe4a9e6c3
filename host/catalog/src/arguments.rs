//! From what a client sent to arguments that fit a tool's schema.

use std::fmt::Display;
use std::mem::take;

use gatehouse_base::{Failure, values_in};
use gatehouse_packer::{Field, Record, Type};
use serde_json::{Map, Value};

use crate::tool::Tool;

/// Problems beyond this many are not listed.
const MOST_PROBLEMS: usize = 5;

/// Listing problems finds all of them first, so arguments with more values than this get only the first.
const MOST_VALUES_EXPLAINED: usize = 1000;

/// A string grows up to fifty times when it is parsed as JSON, so it may hold only so many values.
pub const MOST_VALUES_IN_TEXT: usize = 500_000;

/// What n8n and Gemini CLI add to every call, for their own use.
pub const CLIENTS_OWN: [&str; 2] = ["toolCallId", "wait_for_previous"];

/// Fills defaults, drops nulls and converts what clients send as strings; then validates.
pub fn check(tool: &Tool, mut arguments: Map<String, Value>) -> Result<Map<String, Value>, Failure> {
    let record = tool.arguments();
    arguments.retain(|name, _| {
        !CLIENTS_OWN.contains(&name.as_str()) || record.fields.iter().any(|field| field.name == *name)
    });
    let mut room = MOST_VALUES_IN_TEXT;
    let arguments = tidy_record(&record, arguments, "", &mut room).map_err(Failure::bad_arguments)?.into();
    let validator = tool.validator()?;
    if !validator.is_valid(&arguments) {
        let describe = |error: jsonschema::ValidationError| match error.instance_path().as_str() {
            "" => error.masked().to_string(),
            path => format!("{}: {}", path[1..].replace('/', "."), error.masked()),
        };
        let problems: Vec<_> = match count_values(&arguments) <= MOST_VALUES_EXPLAINED {
            true => validator.iter_errors(&arguments).take(MOST_PROBLEMS).map(describe).collect(),
            false => validator.validate(&arguments).err().into_iter().map(describe).collect(),
        };
        return Err(Failure::bad_arguments(format!("invalid arguments: {}", problems.join("; "))));
    }
    match arguments {
        Value::Object(arguments) => Ok(arguments),
        _ => unreachable!("built from a map"),
    }
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        _ => 0,
    }
}

/// `room` is how many more values may be parsed out of strings.
fn tidy_record(
    record: &Record,
    mut given: Map<String, Value>,
    path: &str,
    room: &mut usize,
) -> Result<Map<String, Value>, String> {
    // Ignoring an unknown filter would return unfiltered data that looks right.
    if let Some(unknown) = given.keys().find(|key| record.fields.iter().all(|field| field.name != **key)) {
        let unknown = format!("{path}{}", &unknown[..unknown.floor_char_boundary(100)]);
        let valid: Vec<_> = record.fields.iter().map(|field| &*field.name).collect();
        return Err(match valid.join(", ").as_str() {
            "" => format!("unknown argument {unknown:?}; this tool takes none"),
            valid => format!("unknown argument {unknown:?}; the valid ones are {valid}"),
        });
    }
    let mut tidied = Map::new();
    for field in &record.fields {
        let value = given.swap_remove(&field.name).filter(|value| !is_absent(field, value));
        let Some(mut value) = value.or_else(|| field.default.clone()) else { continue };
        let path = format!("{path}{}", field.name);
        if field.required() && !field.allow_empty && is_blank(&value) {
            return Err(format!("empty {path}"));
        }
        if field.ty == Type::String && field.name.ends_with("_json") && value.is_array() {
            value = value.to_string().into();
        }
        tidy(&field.ty, &mut value, &path, room)?;
        tidied.insert(field.name.clone(), value);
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

fn tidy(ty: &Type, value: &mut Value, path: &dyn Display, room: &mut usize) -> Result<(), String> {
    if let Value::String(text) = value {
        *value = from_text(ty, take(text), room).ok_or_else(|| {
            format!("{path}: JSON that is sent as a string may hold at most {MOST_VALUES_IN_TEXT} values")
        })?;
    }
    match (ty, value) {
        (Type::Record(record), Value::Object(given)) => {
            *given = tidy_record(record, take(given), &format!("{path}."), room)?;
        }
        (Type::List(item), Value::Array(items)) => {
            for (index, value) in items.iter_mut().enumerate() {
                tidy(item, value, &format_args!("{path}.{index}"), room)?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// What a string means as a value of `ty`, unless that needs more than `room`.
/// Whatever does not convert is left for the schema to refuse.
fn from_text(ty: &Type, text: String, room: &mut usize) -> Option<Value> {
    Some(match ty {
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
        _ => {
            *room = room.checked_sub(values_in(text.as_bytes()))?;
            serde_json::from_str(&text).unwrap_or_else(|_| text.into())
        }
    })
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
    fn a_long_list_is_refused_at_its_first_wrong_item() {
        let refusal = |labels: Value| checked(json!({"query": "a", "labels": labels})).unwrap_err();
        assert_eq!(refusal(json!([0, 0])).matches("is not of type").count(), 2);
        assert_eq!(
            refusal(json!(vec![0; 2000])),
            "invalid arguments: labels.0: value is not of type \"string\""
        );
        assert!(
            refusal(json!(format!("[{}0]", "0,".repeat(MOST_VALUES_IN_TEXT)))).contains("at most 500000")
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
