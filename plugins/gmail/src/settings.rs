//! The mailbox's profile and settings.

use gatehouse_sdk::value::take_items;
use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, context, json};
use jiff::Timestamp;

use crate::api::{self, Answers};
use crate::message::address;
use crate::tools::{GetSettingsArgs, Section, SetVacationArgs, VacationField};

const GET_VACATION: &str = "gmail.users.settings.getVacation";

/// The host refuses a member that it does not know, so only these are sent back.
#[rustfmt::skip]
const VACATION_KEYS: [&str; 8] = [
    "enableAutoReply", "responseSubject", "responseBodyPlainText", "responseBodyHtml", "restrictToContacts",
    "restrictToDomain", "startTime", "endTime",
];

/// Each read with its section and its key in the result.
const READS: [(Section, &str, &str); 4] = [
    (Section::Vacation, GET_VACATION, "vacation"),
    (Section::SendAs, "gmail.users.settings.sendAs.list", "sendAs"),
    (Section::Forwarding, "gmail.users.settings.getAutoForwarding", "autoForwarding"),
    (Section::Forwarding, "gmail.users.settings.forwardingAddresses.list", "forwardingAddresses"),
];

pub fn profile() -> Result<Value> {
    let mut profile: Value = Request::google("gmail.users.getProfile").send_json()?;
    profile["scopes"] = context::granted_scopes().into();
    Ok(api::without_empty(profile))
}

pub fn get(args: GetSettingsArgs) -> Result<Value> {
    let sections = args.sections.unwrap_or_default();
    let reads = || READS.iter().filter(|(section, ..)| sections.is_empty() || sections.contains(section));
    let mut answers = Answers::to(reads().map(|(_, method, _)| Request::google(method)));
    let mut result = json!({});
    for &(_, method, key) in reads() {
        let mut answer: Value = answers.take()?;
        result[key] = match method {
            GET_VACATION => shown(answer),
            _ if method.ends_with(".list") => {
                take_items(&mut answer, key).into_iter().map(api::without_empty).collect()
            }
            _ => answer,
        };
    }
    Ok(result)
}

pub fn set_vacation(args: SetVacationArgs) -> Result<Reply> {
    let mut changes = vec![("enableAutoReply", json!(args.enabled))];
    for field in args.clear.iter().flatten() {
        let (key, argument, value) = match field {
            VacationField::Subject => ("responseSubject", "subject", &args.subject),
            VacationField::Start => ("startTime", "start", &args.start),
            VacationField::End => ("endTime", "end", &args.end),
        };
        if args::given(value).is_some() {
            return Err(Error::usage(format!("{argument} is both given and in clear"))
                .with_hint("A given value replaces the old one by itself."));
        }
        changes.push((key, Value::Null));
    }
    if let Some(subject) = args::given(&args.subject) {
        changes.push(("responseSubject", address::one_line("subject", subject)?.into()));
    }
    // Gmail prefers the HTML, so a new body of either kind replaces both.
    let bodies = [
        ("responseBodyPlainText", args::given(&args.body)),
        ("responseBodyHtml", args::given(&args.body_html)),
    ];
    if bodies.iter().any(|(_, body)| body.is_some()) {
        changes.extend(bodies.map(|(key, body)| (key, json!(body))));
    }
    for (key, argument, time) in [("startTime", "start", &args.start), ("endTime", "end", &args.end)] {
        if let Some(time) = args::given(time) {
            changes.push((key, milliseconds(argument, time)?.into()));
        }
    }
    for (key, only) in [("restrictToContacts", args.contacts_only), ("restrictToDomain", args.domain_only)] {
        changes.extend(only.map(|only| (key, json!(only))));
    }

    // An update replaces the whole resource.
    let stored: Value = Request::google(GET_VACATION).send_json()?;
    let is_set =
        |value: &Value| ![json!(null), json!(false), json!(""), json!([]), json!({})].contains(value);
    let mut members = stored.as_object().into_iter().flatten();
    if let Some((key, _)) =
        members.find(|(key, value)| !VACATION_KEYS.contains(&key.as_str()) && is_set(value))
    {
        return Err(Error::failed(
            "nothing was changed, because it would reset a setting that is newer than this server",
        )
        .quoting(key)
        .with_hint("Change the auto-reply in Gmail, or upgrade Gatehouse."));
    }
    let mut vacation: Value = VACATION_KEYS.into_iter().map(|key| (key, stored[key].clone())).collect();
    for (key, value) in changes {
        vacation[key] = value;
    }
    let request = Request::google("gmail.users.settings.updateVacation").json(&api::without_empty(vacation));
    let saved: Value = request.send_json()?;
    let end = saved["endTime"].as_str().and_then(|end| end.parse::<i64>().ok());
    let is_over = args.enabled && end.is_some_and(|end| end < context::now());
    let note = is_over.then_some(
        "The end time has passed, so no reply will go out. Set a later end, or name end in clear.",
    );
    Ok(Reply::new(json!({"vacation": shown(saved)})).warn(note))
}

fn milliseconds(argument: &str, time: &str) -> Result<String> {
    let time: Timestamp = time.parse().map_err(|_| {
        Error::usage(format!("invalid {argument}"))
            .quoting(time)
            .with_hint("Use RFC 3339 with an offset, such as 2030-07-01T09:00:00+02:00.")
    })?;
    Ok(time.as_millisecond().to_string())
}

/// With readable times.
fn shown(mut vacation: Value) -> Value {
    for key in ["startTime", "endTime"] {
        vacation[key] = vacation[key].as_str().and_then(|time| api::rfc3339(time, &api::zone())).into();
    }
    api::without_empty(vacation)
}
