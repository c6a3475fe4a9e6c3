//! Turning a `question` argument into one of Google's items. What Google would refuse is refused here, since
//! by then a new form would exist without its questions.

use std::collections::BTreeSet;

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Result, Value, args, json};

use crate::item;
use crate::tools::{Kind, Question, QuestionField};

const CHOICES: &[&str] = &["choice", "checkboxes", "dropdown", "grid", "checkbox_grid"];
const GRIDS: &[&str] = &["grid", "checkbox_grid"];
const GRADED: &[&str] = &["text", "choice", "checkboxes", "dropdown"];

/// Google refuses a line break in a title or an option.
pub fn line(text: &str) -> String {
    let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join(" ")
}

fn name(kind: Kind) -> &'static str {
    match kind {
        Kind::Text => "text",
        Kind::Paragraph => "paragraph",
        Kind::Choice => "choice",
        Kind::Checkboxes => "checkboxes",
        Kind::Dropdown => "dropdown",
        Kind::Scale => "scale",
        Kind::Rating => "rating",
        Kind::Date => "date",
        Kind::Time => "time",
        Kind::Grid => "grid",
        Kind::CheckboxGrid => "checkbox_grid",
        Kind::Section => "section",
        Kind::Note => "note",
    }
}

/// The member of an item that holds this kind.
fn holder(kind: &str) -> &'static str {
    match kind {
        "grid" | "checkbox_grid" => "questionGroupItem",
        "section" => "pageBreakItem",
        "note" => "textItem",
        "image" => "imageItem",
        "video" => "videoItem",
        _ => "questionItem",
    }
}

fn require(holds: bool, problem: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::usage(problem)) }
}

pub fn given_and_cleared(field: &str) -> Error {
    Error::usage(format!("{field} is both given and in clear"))
        .with_hint("A given value replaces the old one by itself.")
}

/// Takes the fields in `clear` out of an item.
fn clear(item: &mut Value, given: &Question) -> Result<()> {
    for field in given.clear.iter().flatten() {
        let (name, is_given, holder, keys): (_, _, _, &[&str]) = match field {
            QuestionField::Description => {
                ("description", args::given(&given.description).is_some(), "", &["description"])
            }
            QuestionField::Labels => (
                "a label",
                args::given(&given.low_label).or(args::given(&given.high_label)).is_some(),
                "/questionItem/question/scaleQuestion",
                &["lowLabel", "highLabel"],
            ),
            QuestionField::Correct => (
                "correct",
                given.correct.is_some(),
                "/questionItem/question/grading",
                &["correctAnswers", "whenRight", "whenWrong"],
            ),
        };
        if is_given {
            return Err(given_and_cleared(name));
        }
        if let Some(members) = item.pointer_mut(holder).and_then(Value::as_object_mut) {
            members.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    Ok(())
}

/// `old`, or a new item if that is null, with what is `given`.
pub fn build(given: &Question, old: &Value) -> Result<Value> {
    let kind = match given.type_ {
        Some(kind) => name(kind),
        None if !old.is_null() => item::kind(old),
        None if given.rows.is_some() => "grid",
        None if given.options.is_some() => "choice",
        None => "text",
    };
    check_fit(given, kind)?;
    let mut new = if old.is_null() { json!({holder(kind): {}}) } else { old.clone() };
    let is_retyped = old.is_null() || item::kind(old) != kind;
    require(
        !is_retyped || new[holder(kind)].is_object(),
        format!("Google cannot make a {kind} of a {}; remove it and add a new one", item::kind(old)),
    )?;
    clear(&mut new, given)?;
    if let Some(title) = args::given(&given.title) {
        new["title"] = line(title).into();
    }
    require(!old.is_null() || !text(&new["title"]).is_empty(), "it needs a title")?;
    if args::given(&given.description).is_some() {
        new["description"] = json!(given.description);
    }
    match holder(kind) {
        "questionGroupItem" => {
            let group = &mut new["questionGroupItem"];
            group["grid"]["columns"] = choices(given, kind, item::choices(old))?;
            group["questions"] = rows(given, item::questions(old))?;
        }
        "questionItem" if kind != "unknown" => {
            let question = &mut new["questionItem"]["question"];
            if is_retyped {
                require(
                    GRADED.contains(&kind) || question["grading"]["correctAnswers"].is_null(),
                    format!("the type {kind} has no right answers; to give them up, put correct in clear"),
                )?;
                retype(question, kind);
            }
            fill(question, given, kind, item::choices(old))?;
        }
        _ => {}
    }
    Ok(new)
}

fn check_fit(given: &Question, kind: &str) -> Result<()> {
    let asks = holder(kind).starts_with("question");
    let misfits = [
        ("options", given.options.is_some() && !CHOICES.contains(&kind)),
        ("other", given.other == Some(true) && !matches!(kind, "choice" | "checkboxes")),
        ("rows", given.rows.is_some() && !GRIDS.contains(&kind)),
        (
            "low or labels",
            (given.low.is_some()
                || args::given(&given.low_label).or(args::given(&given.high_label)).is_some())
                && kind != "scale",
        ),
        ("high", given.high.is_some() && !matches!(kind, "scale" | "rating")),
        ("correct", given.correct.is_some() && !GRADED.contains(&kind)),
        ("points", given.points.is_some() && holder(kind) != "questionItem"),
        ("required", given.required == Some(true) && !asks),
    ];
    misfits
        .iter()
        .try_for_each(|(argument, misfits)| require(!misfits, format!("the type {kind} takes no {argument}")))
}

fn retype(question: &mut Value, kind: &str) {
    if let Some(members) = question.as_object_mut() {
        members.retain(|key, _| !key.ends_with("Question"));
    }
    let (key, start) = match kind {
        "text" | "paragraph" => ("textQuestion", json!({"paragraph": kind == "paragraph"})),
        "scale" => ("scaleQuestion", json!({"low": 1, "high": 5})),
        "rating" => ("ratingQuestion", json!({"ratingScaleLevel": 5, "iconType": "STAR"})),
        "date" => ("dateQuestion", json!({"includeYear": true})),
        "time" => ("timeQuestion", json!({})),
        _ => ("choiceQuestion", json!({})),
    };
    question[key] = start;
}

fn fill(question: &mut Value, given: &Question, kind: &str, old_choices: &Value) -> Result<()> {
    if let Some(required) = given.required {
        question["required"] = required.into();
    }
    if CHOICES.contains(&kind) {
        question["choiceQuestion"] = choices(given, kind, old_choices)?;
    } else if kind == "scale" {
        let labels = [&given.low_label, &given.high_label].map(|label| json!(args::given(label).map(line)));
        let values = [json!(given.low), json!(given.high)].into_iter().chain(labels);
        for (key, value) in ["low", "high", "lowLabel", "highLabel"].into_iter().zip(values) {
            if !value.is_null() {
                question["scaleQuestion"][key] = value;
            }
        }
    } else if let Some(high) = given.high {
        require(high >= 3, "a rating has from 3 to 10 steps")?;
        question["ratingQuestion"]["ratingScaleLevel"] = high.into();
    }
    grade(question, given)
}

fn grade(question: &mut Value, given: &Question) -> Result<()> {
    if let Some(correct) = &given.correct {
        let answers: Value = lines("correct", correct)?.iter().map(|value| json!({"value": value})).collect();
        if question["grading"].is_null() {
            question["grading"]["pointValue"] = 1.into();
        }
        question["grading"]["correctAnswers"]["answers"] = answers;
    }
    if let Some(points) = given.points {
        question["grading"]["pointValue"] = points.into();
    }
    let options = items(&question["choiceQuestion"]["options"]);
    let is_offered = |answer: &Value| options.iter().any(|option| option["value"] == answer["value"]);
    let answers = items(&question["grading"]["correctAnswers"]["answers"]);
    require(
        options.is_empty() || answers.iter().all(is_offered),
        "each of correct must be one of the options",
    )
}

fn lines(argument: &str, given: &[String]) -> Result<Vec<String>> {
    let (lines, mut seen) = (given.iter().map(|text| line(text)).collect::<Vec<_>>(), BTreeSet::new());
    let is_sound = !lines.is_empty() && lines.iter().all(|line| !line.is_empty() && seen.insert(line));
    require(is_sound, format!("{argument} needs at least one entry, and none may be blank or given twice"))?;
    Ok(lines)
}

/// An option that stays keeps the section that it leads to.
fn choices(given: &Question, kind: &str, old: &Value) -> Result<Value> {
    let (others, mut options): (Vec<_>, Vec<_>) =
        items(&old["options"]).iter().cloned().partition(|option| option["isOther"] == true);
    if let Some(values) = &given.options {
        let option = |value: &String| {
            options
                .iter()
                .find(|option| option["value"] == *value)
                .cloned()
                .unwrap_or_else(|| json!({"value": value}))
        };
        let wanted: Vec<_> = lines("options", values)?.iter().map(option).collect();
        let leads_on = |option: &Value| option.get("goToSectionId").or(option.get("goToAction")).is_some();
        // A renamed option cannot be told from one that is removed and one that is added.
        require(
            wanted.iter().all(|option| options.contains(option))
                || options.iter().all(|option| wanted.contains(option) || !leads_on(option)),
            "an option that leads to a section would lose that; rename it in the browser, or remove it in a call of its own",
        )?;
        options = wanted;
    }
    require(!options.is_empty(), format!("the type {kind} needs options"))?;
    let has_other = given.other.unwrap_or(!others.is_empty());
    require(!has_other || kind != "dropdown", "a dropdown has no Other; to give it up, set other to false")?;
    if has_other {
        options.push(others.into_iter().next().unwrap_or_else(|| json!({"isOther": true})));
    }
    let mut new = old.clone();
    new["options"] = options.into();
    require(
        new["options"] == old["options"] || !item::has_image(old),
        "its options have images, which Google would drop; change them in the browser",
    )?;
    new["type"] = match kind {
        "choice" | "grid" => "RADIO",
        "dropdown" => "DROP_DOWN",
        _ => "CHECKBOX",
    }
    .into();
    Ok(new)
}

/// A row that stays keeps its id, and with that its answers.
fn rows(given: &Question, old: &[Value]) -> Result<Value> {
    let row = |title: &String| {
        let new = || json!({"rowQuestion": {"title": title}, "required": old.iter().any(|row| row["required"] == true)});
        old.iter().find(|row| row["rowQuestion"]["title"] == *title).cloned().unwrap_or_else(new)
    };
    let mut rows = match &given.rows {
        Some(titles) => lines("rows", titles)?.iter().map(row).collect(),
        None => old.to_vec(),
    };
    require(!rows.is_empty(), "a grid needs rows")?;
    if let Some(required) = given.required {
        rows.iter_mut().for_each(|row| row["required"] = required.into());
    }
    Ok(rows.into())
}
