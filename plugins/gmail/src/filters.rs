//! Filters, which act on mail as it arrives.

use gatehouse_sdk::value::take_items;
use gatehouse_sdk::{Error, Request, Result, Value, args, json};

use crate::api::{self, Answers};
use crate::label_change::{self, Change};
use crate::labels::Labels;
use crate::tools::{
    CreateFilterArgs, CreateForwardingFilterArgs, Criteria, DeleteFilterArgs, ListFiltersArgs,
};

pub fn list(args: ListFiltersArgs) -> Result<Value> {
    let start = api::page_start(&args.page_token)?;
    let mut answers = Answers::to([Request::google("gmail.users.settings.filters.list"), Labels::request()]);
    let mut filters = take_items(&mut answers.take()?, "filter");
    let labels: Labels = answers.take()?;
    for filter in &mut filters {
        for (ids, names) in [("addLabelIds", "addLabelNames"), ("removeLabelIds", "removeLabelNames")] {
            if let Some(ids) = filter["action"][ids].as_array() {
                let named: Value = ids.iter().filter_map(Value::as_str).map(|id| labels.name(id)).collect();
                filter["action"][names] = named;
            }
        }
    }
    Ok(api::page("filters", filters.get(start..).unwrap_or_default(), start, filters.len()))
}

pub fn create(args: CreateFilterArgs) -> Result<Value> {
    let criteria = criteria(&args.criteria)?;
    save(
        &criteria,
        &Change::resolve(args.add_labels, args.remove_labels)?.for_filter()?.required()?.to_json(),
    )
}

pub fn create_forwarding(args: CreateForwardingFilterArgs) -> Result<Value> {
    let criteria = criteria(&args.criteria)?;
    let mut action = Change::resolve(args.add_labels, args.remove_labels)?.for_filter()?.to_json();
    let mut known = Request::google("gmail.users.settings.forwardingAddresses.list").send_json()?;
    let known = take_items(&mut known, "forwardingAddresses");
    let mut verified = (known.iter().filter(|entry| entry["verificationStatus"] == "accepted"))
        .filter_map(|entry| entry["forwardingEmail"].as_str());
    let address =
        verified.find(|address| address.eq_ignore_ascii_case(args.forward_to.trim())).ok_or_else(|| {
            Error::failed("forward_to is not a verified forwarding address").with_hint(
                "gmail_get_settings lists them. The user can add one in Gmail's settings, under Forwarding.",
            )
        })?;
    action["forward"] = address.into();
    save(&criteria, &action)
}

pub fn delete(args: DeleteFilterArgs) -> Result<Value> {
    let call = |method| Request::google(method).param("id", args.filter_id.trim());
    let filter: Value = call("gmail.users.settings.filters.get").send_json()?;
    call("gmail.users.settings.filters.delete").send()?;
    Ok(json!({"deleted": true, "filter": filter}))
}

fn save(criteria: &Value, action: &Value) -> Result<Value> {
    let request = Request::google("gmail.users.settings.filters.create");
    let filter: Value = request
        .json(&json!({"criteria": criteria, "action": action}))
        .send_json()
        .map_err(label_change::explain)?;
    Ok(json!({"filter": api::stored(filter)?}))
}

fn criteria(given: &Criteria) -> Result<Value> {
    let bound = |bytes: Option<u32>| bytes.filter(|bytes| *bytes > 0);
    let (size, comparison) = match (bound(given.larger_than_bytes), bound(given.smaller_than_bytes)) {
        (Some(_), Some(_)) => {
            return Err(Error::usage("a filter takes only one of larger_than_bytes and smaller_than_bytes")
                .with_hint("Put the other bound in query, such as smaller:5M."));
        }
        (Some(size), None) => (Some(size), "larger"),
        (None, Some(size)) => (Some(size), "smaller"),
        (None, None) => (None, ""),
    };
    let criteria = api::without_empty(json!({
        "from": args::given(&given.from),
        "to": args::given(&given.to),
        "subject": args::given(&given.subject),
        "query": args::given(&given.query),
        "negatedQuery": args::given(&given.negated_query),
        // Gmail reads false as "either".
        "hasAttachment": given.has_attachment.filter(|has| *has),
        "size": size,
        "sizeComparison": comparison,
    }));
    if criteria == json!({}) {
        return Err(Error::usage("criteria must hold at least one condition")
            .with_hint("Give from, to, subject, query, negated_query, has_attachment=true or a size."));
    }
    Ok(criteria)
}
