//! `gmail_search`: one round trip for the ids and label names, and one for all the hits.

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, context, json};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use mail_parser::DateTime;

use super::list::{self, Kind, Listing};
use super::view::{self, View};
use super::{fit, lean};
use crate::api::{self, Answers};
use crate::labels::Labels;
use crate::message::{self, Message};
use crate::tools::SearchArgs;

const RECIPIENTS: [&str; 3] = ["To", "Cc", "Bcc"];

pub fn run(args: SearchArgs) -> Result<Reply> {
    let view = View::new(args.sanitize_content, args.keep_links, &args.headers)?;
    // A body is what a person would see even when it is not sanitised, and then keeps its links.
    let body_view = match view.sanitise || api::is_gog_form() {
        true => View::new(args.sanitize_content, args.keep_links, &None)?,
        false => View::new(true, Some(true), &None)?,
    };
    let wanted = args.labels.as_deref().unwrap_or_default();
    let known = Labels::needed_for(wanted)?;
    let listing = Listing {
        kind: Kind::Messages,
        query: Some(args.query.trim()),
        label_ids: known.ids(wanted),
        spam_and_trash: args.include_spam_trash,
        max: args.max,
        token: args::given(&args.page_token),
    };
    let mut answers =
        Answers::to([listing.request()].into_iter().chain(known.is_empty().then(Labels::request)));
    let page = listing.page(answers.take()?)?;
    let labels = if known.is_empty() { answers.take()? } else { known };

    let with_attachments = args.include_body
        || args.include_attachments == Some(true)
        || api::switch("gmail_include_attachments");
    let recipients: &[&str] = if args.include_recipients { &RECIPIENTS } else { &[] };
    let request = |hit: &Value| {
        let id = text(&hit["id"]);
        let request = if with_attachments {
            api::get_message(id, "full")
        } else {
            api::get_message(id, "metadata")
                .params("metadataHeaders", ["From", "Subject", "Date"].iter().chain(recipients))
                .params("metadataHeaders", &view.header_names)
        };
        request.param("fields", "id,threadId,labelIds,internalDate,payload")
    };
    let (hits, failed) = fetch(&page.rows, request, args.include_body)?;

    let zone = api::zone();
    let row = |hit: &Message| {
        let mut row = json!({
            "id": hit.id,
            "threadId": hit.thread_id,
            "date": local_date(&hit.header("Date"), &zone),
            "internalDateIso": api::rfc3339(&hit.internal_date, &zone),
            "from": view.header(hit, "From"),
            "subject": view.header(hit, "Subject"),
            "labels": hit.label_ids.iter().map(|id| labels.name(id)).collect::<Vec<_>>(),
            "unsent": view::unsent(hit),
            "headers": view.chosen_headers(hit),
            "attachments": with_attachments.then(|| view::attachments(hit)),
            "body": args.include_body.then(|| body_view.body(hit)),
        });
        for name in recipients {
            row[name.to_ascii_lowercase()] = view.header(hit, name).into();
        }
        if context::lean() {
            lean::hit(&mut row, &view);
        }
        api::without_empty(row)
    };
    let wrap = |rows: Vec<Value>| {
        let mut result = list::result("messages", &rows, &page.token);
        if !failed.is_empty() {
            result["failed"] = failed.clone().into();
        }
        result
    };
    let note = (!failed.is_empty()).then(|| {
        format!(
            "{} of {} hits could not be read; see failed. One that is not_found was deleted during the search. \
             Read any other with gmail_get_message.",
            failed.len(),
            page.rows.len()
        )
    });
    Ok(fit::rows(hits.iter().map(row).collect(), &body_view, 0, wrap, "").warn(note))
}

/// The hits that could be read, and an entry for each of the others. The search fails only if Gmail has hits
/// and gives none of them.
fn fetch(
    listed: &[Value],
    request: impl Fn(&Value) -> Request<'static>,
    with_bodies: bool,
) -> Result<(Vec<Message>, Vec<Value>)> {
    let mut answers = Answers::to(listed.iter().map(request));
    let (mut fetched, mut errors) = (Vec::new(), Vec::<(Value, Error)>::new());
    for hit in listed {
        match answers.take::<Message>() {
            Ok(message) => fetched.push(message),
            Err(error) => errors.push((hit["id"].clone(), error)),
        }
    }
    let mut outcomes =
        if with_bodies { message::load_each_body(&mut fetched) } else { Vec::new() }.into_iter();
    let mut hits = Vec::new();
    for message in fetched {
        match outcomes.next() {
            Some(Err(error)) => errors.push((message.id.into(), error)),
            _ => hits.push(message),
        }
    }
    if hits.is_empty()
        && let Some(position) = errors.iter().position(|(_, error)| error.status() != Some(404))
    {
        return Err(errors.swap_remove(position).1);
    }
    Ok((hits, errors.iter().map(|(id, error)| json!({"id": id, "error": error.to_json()})).collect()))
}

/// A Date header in `zone`, or as it was sent if it is no date.
fn local_date(header: &str, zone: &TimeZone) -> String {
    let parsed = DateTime::parse_rfc822(header).filter(DateTime::is_valid);
    match parsed.and_then(|date| Timestamp::from_second(date.to_timestamp()).ok()) {
        Some(time) => zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string(),
        None => view::date_as_sent(header).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_shown_in_the_output_zone_or_as_sent() {
        let zone = TimeZone::get("America/New_York").unwrap();
        assert_eq!(local_date("Tue, 1 Dec 2026 09:00:00 +0100 (CET)", &zone), "2026-12-01 03:00");
        assert_eq!(local_date("last week", &zone), "last week");
    }
}
