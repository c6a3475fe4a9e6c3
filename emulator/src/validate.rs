//! Refuses parameters and bodies that Discovery does not describe.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use serde_json::Value;

use crate::discovery::{Api, Endpoint, Schema};
use crate::error::Error;

pub(crate) fn parameters(endpoint: Endpoint, given: &[(String, String)]) -> Result<(), Error> {
    let Endpoint { api, method } = endpoint;
    if method.is_link {
        return Ok(());
    }
    let count = |name: &str| given.iter().filter(|(other, _)| other == name).count();
    for (name, value) in given {
        let refuse = |message: String| Err(Error::invalid_parameter(name, message));
        let Some(schema) = method.parameters.get(name).or_else(|| api.common_parameter(name)) else {
            return refuse(format!("Unknown name \"{name}\": Cannot bind query parameter."));
        };
        if !schema.repeated && count(name) > 1 {
            return refuse(format!("Parameter '{name}' is not repeated but was given more than once."));
        }
        if let Err(expected) = parameter(schema, value) {
            return refuse(format!("Invalid value '{value}' for parameter '{name}': expected {expected}."));
        }
        if name == "alt" && value != "json" && !(value == "media" && method.supports_media_download) {
            return refuse(format!("Unsupported alt type \"{value}\" for {}.", method.id));
        }
    }
    match method.parameters.iter().find(|(name, schema)| schema.required && count(name) == 0) {
        Some((name, _)) => Err(Error::new(400, "required", format!("Required parameter: {name}")).at(name)),
        None => Ok(()),
    }
}

fn parameter(schema: &Schema, text: &str) -> Result<(), String> {
    match schema.kind.as_str() {
        "boolean" => expect(matches!(text, "true" | "false"), "true or false"),
        "integer" => integer(schema, text),
        _ if schema.format == "date-time" => expect(is_instant(text), "an RFC 3339 time with an offset"),
        _ => string(schema, text),
    }
}

fn expect(holds: bool, expected: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(expected.to_owned()) }
}

fn integer(schema: &Schema, text: &str) -> Result<(), String> {
    let (lowest, highest): (i128, i128) = match schema.format.as_str() {
        "uint32" => (0, u32::MAX.into()),
        "int64" => (i64::MIN.into(), i64::MAX.into()),
        "uint64" => (0, u64::MAX.into()),
        _ => (i32::MIN.into(), i32::MAX.into()),
    };
    let bound = |stated: &Option<String>| stated.as_deref().and_then(|text| text.parse().ok());
    let (lowest, highest) =
        (bound(&schema.minimum).unwrap_or(lowest), bound(&schema.maximum).unwrap_or(highest));
    match text.parse::<i128>() {
        Ok(number) if (lowest..=highest).contains(&number) => Ok(()),
        _ => Err(format!("an integer within the range [{lowest}, {highest}]")),
    }
}

/// jiff also reads forms that RFC 3339 lacks, such as a time without seconds.
fn has_rfc3339_layout(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.get(10) == Some(&b'T') && bytes.get(16) == Some(&b':') && !text.contains('[')
}

fn is_instant(text: &str) -> bool {
    has_rfc3339_layout(text) && text.parse::<Timestamp>().is_ok()
}

fn string(schema: &Schema, text: &str) -> Result<(), String> {
    if !schema.choices.is_empty() && !schema.choices.iter().any(|choice| choice == text) {
        return Err(format!("one of {}", schema.choices.join(", ")));
    }
    match schema.format.as_str() {
        "int64" | "uint64" => integer(schema, text),
        "date" => expect(text.len() == 10 && text.parse::<Date>().is_ok(), "a date as yyyy-mm-dd"),
        // Calendar takes a local time when a zone is named beside it.
        "date-time" => {
            let is_local = has_rfc3339_layout(text) && text.parse::<DateTime>().is_ok();
            expect(is_local || is_instant(text), "an RFC 3339 time")
        }
        "google-datetime" => expect(is_instant(text), "an RFC 3339 time with an offset"),
        "byte" => {
            let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(&byte);
            expect(text.trim_end_matches('=').bytes().all(is_digit), "base64")
        }
        _ => Ok(()),
    }
}

pub(crate) fn body(endpoint: Endpoint, body: &Value) -> Result<(), Error> {
    match &endpoint.method.request {
        Some(schema) => value(endpoint.api, schema, body, ""),
        None if body.as_object().is_some_and(|fields| fields.is_empty()) => Ok(()),
        None => Err(Error::bad_request(format!("{} takes no request body.", endpoint.method.id))),
    }
}

fn value(api: &Api, schema: &Schema, given: &Value, path: &str) -> Result<(), Error> {
    let schema = api.resolve(schema);
    let outcome = match (schema.kind.as_str(), given) {
        ("any", _) | (_, Value::Null) | ("boolean", Value::Bool(_)) | ("number", Value::Number(_)) => Ok(()),
        ("string", Value::String(text)) => string(schema, text),
        ("integer", Value::Number(number)) => integer(schema, &number.to_string()),
        ("string", Value::Number(number)) if schema.format.ends_with("int64") => {
            integer(schema, &number.to_string())
        }
        ("array", Value::Array(items)) => {
            let Some(inner) = &schema.items else { return Ok(()) };
            let mut items = items.iter().enumerate();
            return items.try_for_each(|(index, item)| value(api, inner, item, &format!("{path}[{index}]")));
        }
        ("object", Value::Object(fields)) => {
            return fields.iter().try_for_each(|(name, field)| {
                let Some(inner) = schema.properties.get(name).or(schema.additional_properties.as_deref()) else {
                    let message = format!(
                        "Invalid JSON payload received. Unknown name \"{name}\" at '{path}': Cannot find field."
                    );
                    return Err(Error::invalid(message));
                };
                value(api, inner, field, format!("{path}.{name}").trim_start_matches('.'))
            });
        }
        (kind, _) => Err(format!("a JSON {kind}")),
    };
    outcome.map_err(|expected| Error::invalid(format!("Invalid value at '{path}': expected {expected}.")))
}
