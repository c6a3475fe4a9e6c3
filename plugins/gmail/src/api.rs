//! What the tools' requests and results have in common.

use base64::Engine as _;
use base64::alphabet::URL_SAFE;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gatehouse_sdk::{Error, Request, Response, Result, Value, args, context, fetch_all, json, paging};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;

/// Gmail's base64, which comes with and without padding.
pub const BASE64: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A larger message goes as an upload instead of as base64 inside JSON.
pub const MAX_INLINE_BYTES: usize = 3 << 20;

pub fn decode(data: &str) -> Result<Vec<u8>> {
    BASE64.decode(data).map_err(|_| Error::upstream("Gmail sent content that is not base64"))
}

pub fn get_message(id: &str, format: &str) -> Request<'static> {
    Request::google("gmail.users.messages.get").param("id", id).param("format", format)
}

pub fn get_thread(id: &str, format: &str) -> Request<'static> {
    Request::google("gmail.users.threads.get").param("id", id).param("format", format)
}

pub fn get_draft(id: &str, format: &str) -> Request<'static> {
    Request::google("gmail.users.drafts.get").param("id", id.trim()).param("format", format)
}

pub fn get_attachment(message_id: &str, id: &str) -> Request<'static> {
    Request::google("gmail.users.messages.attachments.get").param("messageId", message_id).param("id", id)
}

/// The answer to a write, which must name what was stored. A proxy can answer with JSON of its own.
pub fn stored(answer: Value) -> Result<Value> {
    if answer["id"].as_str().is_none_or(str::is_empty) {
        return Err(Error::failed("outcome unknown: the answer names nothing that was stored")
            .with_hint("Check whether the change took effect before trying again."));
    }
    Ok(answer)
}

/// The answers to requests that went out together, to be taken in the same order.
pub struct Answers(std::vec::IntoIter<Result<Response>>);

impl Answers {
    pub fn to<'a>(requests: impl IntoIterator<Item = Request<'a>>) -> Self {
        Self(fetch_all(requests).into_iter())
    }

    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.0.next().expect("one answer is taken for each request")?.json()
    }

    pub fn rest<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        self.0.map(|answer| answer?.json()).collect()
    }
}

/// An object without the members that say nothing.
pub fn without_empty(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, member| match member {
            Value::Null => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            _ => true,
        });
    }
    object
}

/// Where a page starts in a list that Gmail only gives whole.
pub fn page_start(token: &Option<String>) -> Result<usize> {
    args::given(token).map_or(Ok(0), str::parse).map_err(|_| {
        Error::usage("invalid page_token").with_hint("Pass the nextPageToken of this tool's last result.")
    })
}

/// As many of `rows` as fit. They begin at `start` in a list of `total`.
pub fn page(key: &str, rows: &[Value], start: usize, total: usize) -> Value {
    paging::fitted(rows.len(), |count| {
        let next = (start + count < total).then(|| (start + count).to_string());
        let mut page = json!({key: rows[..count]});
        if let Some(next) = next {
            page["nextPageToken"] = next.into();
        }
        page
    })
}

/// The part of `text` from a caller's `offset`, and where it really begins.
pub fn from_offset(text: &str, offset: Option<u32>) -> Result<(usize, &str)> {
    let offset = offset.unwrap_or_default() as usize;
    if offset > text.len() {
        return Err(Error::usage(format!(
            "offset {offset} is past the end of the text ({} bytes)",
            text.len()
        ))
        .with_hint("Pass the nextOffset of the last result, with the same other arguments."));
    }
    let offset = text.floor_char_boundary(offset);
    Ok((offset, &text[offset..]))
}

/// Whether the operator has switched this on.
pub fn switch(setting: &str) -> bool {
    context::setting(setting).is_some_and(|value| value == "true")
}

/// Whether the server runs as `gatehouse mcp`, where gog's defaults hold.
pub fn is_gog_form() -> bool {
    switch("gog_form")
}

/// The zone in which the operator wants times shown.
pub fn zone() -> TimeZone {
    TimeZone::get(&context::time_zone()).unwrap_or(TimeZone::UTC)
}

/// Gmail's milliseconds since 1970, as RFC 3339.
pub fn rfc3339(milliseconds: &str, zone: &TimeZone) -> Option<String> {
    let time = Timestamp::from_millisecond(milliseconds.parse().ok()?).ok()?;
    let text = time.display_with_offset(zone.to_offset(time)).to_string();
    Some(text.replace("+00:00", "Z"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base64_decodes_with_and_without_padding() {
        assert_eq!([decode("-_8=").unwrap(), decode("-_8").unwrap()], [[0xfb, 0xff]; 2]);
    }

    #[test]
    fn a_time_shows_its_offset_and_only_real_fractions() {
        let zone = TimeZone::get("Asia/Tokyo").unwrap();
        assert_eq!(rfc3339("1000", &zone).unwrap(), "1970-01-01T09:00:01+09:00");
        assert_eq!(rfc3339("1250", &TimeZone::UTC).unwrap(), "1970-01-01T00:00:01.25Z");
    }
}
