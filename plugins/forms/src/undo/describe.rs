//! A write to a form in a person's words.

use gatehouse_sdk::Value;
use gatehouse_sdk::value::{items, text};
use gatehouse_undo::words::{counted, quoted};
use gatehouse_undo::{Description, Record};

use crate::{api, diff, item, show};

pub fn run(record: &Record) -> Description {
    let (before, left) = (record.before("form"), &record.answer()["form"]);
    let name = quoted(
        Some(show::title(before))
            .filter(|title| !title.is_empty())
            .or(record.param("formId"))
            .unwrap_or_default(),
    );
    match record.method.as_str() {
        "forms.forms.create" => Description {
            after: lines(&record.body),
            ..Description::of(format!("made the form {}", quoted(show::title(&record.body))))
        },
        "forms.forms.setPublishSettings" => {
            let [old, new] = [before, &record.body].map(api::state_name);
            Description {
                before: format!("{old}\n"),
                after: format!("{new}\n"),
                readmits: Vec::from_iter(readmission(record)),
                ..Description::of(format!("form {name}: {old} → {new}"))
            }
        }
        _ if before.is_null() || left.is_null() => Description::of(format!(
            "form {name}: {}",
            counted(items(&record.body["requests"]).len(), "edit")
        )),
        _ => Description {
            before: lines(before),
            after: lines(left),
            ..Description::of(format!("form {name}: {}", changes(before, left)))
        },
    }
}

/// The step of undoing a change of state that would let respondents back in.
pub fn readmission(record: &Record) -> Option<String> {
    let before = record.before("form");
    let opens = api::publish_state(before)
        .into_iter()
        .zip(api::publish_state(&record.body))
        .any(|(old, new)| old && !new);
    opens.then(|| {
        format!("publish the form {} again, {}", quoted(show::title(before)), api::state_name(before))
    })
}

fn changes(before: &Value, left: &Value) -> String {
    let (old, new) = (items(&before["items"]), items(&left["items"]));
    let is_changed =
        |new: &&Value| item::find(before, item::id(new)).is_some_and(|old| !diff::same(old, new));
    let groups: [(_, Vec<_>); 3] = [
        ("added", new.iter().filter(|new| item::find(before, item::id(new)).is_none()).collect()),
        ("changed", new.iter().filter(is_changed).collect()),
        ("removed", old.iter().filter(|old| item::find(left, item::id(old)).is_none()).collect()),
    ];
    let told = groups.iter().filter_map(|(verb, group)| match group[..] {
        [] => None,
        [only] => Some(format!("{verb} {}", quoted(text(&only["title"])))),
        _ => Some(format!("{verb} {}", counted(group.len(), "question"))),
    });
    let others = [
        ("moved questions", item::shared_order(before, left) != item::shared_order(left, before)),
        ("set the title or description", !diff::same(&before["info"], &left["info"])),
        ("changed settings", !diff::same(&before["settings"], &left["settings"])),
    ];
    let told: Vec<_> =
        told.chain(others.iter().filter(|(_, holds)| *holds).map(|(words, _)| (*words).to_owned())).collect();
    if told.is_empty() { "nothing changed".to_owned() } else { told.join(", ") }
}

fn lines(form: &Value) -> String {
    let (head, mut lines) = (show::head(form), String::new());
    let mut add = |indent: &str, key: &str, value: &Value| {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        lines.extend([indent, key, ": ", &value, "\n"]);
    };
    for key in
        ["title", "description", "collect_email", "quiz"].into_iter().filter(|key| !head[key].is_null())
    {
        add("", key, &head[key]);
    }
    for question in items(&form["items"]).iter().map(show::question) {
        add("", text(&question["type"]), &question["title"]);
        for (key, value) in question.as_object().into_iter().flatten() {
            if !matches!(key.as_str(), "id" | "title" | "type") {
                add("  ", key, value);
            }
        }
    }
    lines
}
