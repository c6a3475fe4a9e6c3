//! What results leave out under `--lean`: second copies, and what no job needs.

use gatehouse_sdk::Value;
use gatehouse_sdk::value::remove_members;

use super::quotes::Earlier;
use super::view::View;

/// A message in any of its shapes, or a draft.
pub fn message(row: &mut Value, view: &View) {
    let has_date = row["headers"].get("date").is_some_and(|date| date != "");
    let has_body = row.get("body").is_some();
    let trim = |resource: &mut Value| {
        remove_members(resource, &["sizeEstimate", "historyId"]);
        remove_members(resource, if has_date { &["internalDate"] } else { &[] });
        remove_members(resource, if has_body { &["snippet"] } else { &[] });
    };
    trim(row);
    if let Some(resource) = row.get_mut("message") {
        trim(resource);
    }
    if let Some(headers) = row.get_mut("headers").filter(|_| view.header_names.is_empty()) {
        // A reply is made from the message's id.
        remove_members(headers, &["message_id", "in_reply_to", "references"]);
    }
    for attachment in row.get_mut("attachments").and_then(Value::as_array_mut).into_iter().flatten() {
        remove_members(attachment, &["sizeHuman"]);
    }
    super::fit::strip_data(row);
}

pub fn draft(row: &mut Value, view: &View) {
    remove_members(&mut row["message"], &["payload"]);
    message(row, view);
}

/// The messages of a thread, oldest first, without what each repeats of those before it.
pub fn thread(mut rows: Vec<Value>, view: &View, fits: impl Fn(&[Value]) -> bool) -> Vec<Value> {
    for row in &mut rows {
        message(row, view);
        remove_members(row, &["threadId"]);
    }
    let (mut shorter, mut last) = (without_quotations(rows.clone(), false), None);
    for row in &mut shorter {
        let subject =
            row["headers"]["subject"].as_str().map(|text| text.trim_start_matches("Re: ").to_owned());
        if subject.is_some() && subject == last {
            remove_members(&mut row["headers"], &["subject"]);
        }
        last = subject;
    }
    // Bodies will be cut, and gmail_get_message must be able to go on from the cut.
    if fits(&shorter) { shorter } else { without_quotations(rows, true) }
}

fn without_quotations(mut rows: Vec<Value>, only_last: bool) -> Vec<Value> {
    let mut earlier = Earlier::default();
    for row in &mut rows {
        if let Some(Value::String(body)) = row.get_mut("body") {
            *body = earlier.strip(body, only_last);
        }
    }
    rows
}

/// A search's hit, with one time that has its zone.
pub fn hit(row: &mut Value, view: &View) {
    if let Some(time) = row["internalDateIso"].as_str() {
        row["date"] = without_fraction(time).into();
        remove_members(row, &["internalDateIso"]);
    }
    message(row, view);
}

fn without_fraction(time: &str) -> String {
    let (seconds, rest) = time.split_once('.').unwrap_or((time, ""));
    seconds.to_owned() + rest.trim_start_matches(|letter: char| letter.is_ascii_digit())
}
