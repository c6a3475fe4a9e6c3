//! A form's responses as a table.

use std::collections::BTreeSet;

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Result, Value, args, context, json, paging};
use jiff::Timestamp;
use jiff::civil::Date;

use crate::tools::ListResponsesArgs;
use crate::{api, item, show};

pub struct Table {
    pub form: Value,
    /// Oldest first.
    pub responses: Vec<Value>,
    columns: Vec<(String, Source)>,
}

enum Source {
    Member(&'static str),
    Answer { question_id: String, is_number: bool },
}

/// Google's order is not defined.
fn order(response: &Value) -> (i64, String) {
    (api::milliseconds(&response["createTime"]), text(&response["responseId"]).to_owned())
}

fn start(since: &str) -> Result<Timestamp> {
    let midnight = || {
        let day: Date = since.parse().ok().filter(|_| since.len() == 10)?;
        Some(day.in_tz(&context::time_zone()).ok()?.timestamp())
    };
    since.parse().ok().or_else(midnight).ok_or_else(|| {
        Error::usage("since is not a date or a time with an offset")
            .quoting(since)
            .with_hint("Write it as 2031-05-19 or 2031-05-19T14:00:00Z.")
    })
}

impl Table {
    pub fn read(form_id: &str, since: &Option<String>) -> Result<Self> {
        let (id, since) = (api::form_id(form_id)?, args::given(since).map(start).transpose()?);
        Ok(Self::new(api::get(id)?, api::responses(id, since)?))
    }

    fn new(form: Value, mut responses: Vec<Value>) -> Self {
        responses.sort_by_cached_key(order);
        let mut columns = Vec::new();
        for (title, key) in [
            ("Response", "responseId"),
            ("Submitted", "lastSubmittedTime"),
            ("Email", "respondentEmail"),
            ("Score", "totalScore"),
        ] {
            if columns.len() < 2 || responses.iter().any(|response| !response[key].is_null()) {
                columns.push((title.to_owned(), Source::Member(key)));
            }
        }
        let answers = responses.iter().filter_map(|response| response["answers"].as_object());
        let mut unclaimed: BTreeSet<_> =
            answers.flat_map(|answers| answers.keys().map(String::as_str)).collect();
        let answer = |id: &str, is_number| Source::Answer { question_id: id.to_owned(), is_number };
        for item in items(&form["items"]) {
            let title = item["title"].as_str().unwrap_or("Untitled question");
            for question in item::questions(item) {
                let (id, row) = (text(&question["questionId"]), question["rowQuestion"]["title"].as_str());
                let title = row.map_or_else(|| title.to_owned(), |row| format!("{title} [{row}]"));
                columns.push((title, answer(id, matches!(item::kind(item), "scale" | "rating"))));
                unclaimed.remove(id);
            }
        }
        columns.extend(unclaimed.into_iter().map(|id| (format!("Removed question {id}"), answer(id, false))));
        Self { form, responses, columns }
    }

    /// The titles, with a number on each that comes again.
    pub fn header(&self) -> Vec<Value> {
        let mut seen = BTreeSet::new();
        let distinct = |(title, _): &(String, Source)| {
            let mut names =
                [title.clone()].into_iter().chain((2..).map(|number| format!("{title} ({number})")));
            json!(names.find(|name| seen.insert(name.clone())))
        };
        self.columns.iter().map(distinct).collect()
    }

    pub fn row(&self, response: &Value) -> Vec<Value> {
        let cell = |(_, source): &(String, Source)| match source {
            Source::Member(key) => response.get(key).cloned().unwrap_or_else(|| "".into()),
            Source::Answer { question_id, is_number } => {
                let answer = &response["answers"][question_id];
                let texts =
                    items(&answer["textAnswers"]["answers"]).iter().map(|one| text(&one["value"]).to_owned());
                let files = items(&answer["fileUploadAnswers"]["answers"]).iter().map(upload);
                let joined = texts.chain(files).collect::<Vec<_>>().join(", ");
                joined.parse::<u8>().ok().filter(|_| *is_number).map_or(joined.into(), Value::from)
            }
        };
        self.columns.iter().map(cell).collect()
    }
}

/// A fence can hide which file it is.
fn upload(file: &Value) -> String {
    match file["fileId"].as_str() {
        Some(id) => format!("{} (https://drive.google.com/open?id={id})", text(&file["fileName"])),
        None => "(a file)".to_owned(),
    }
}

/// A page token names the last response given, so one that arrives meanwhile shifts nothing.
pub fn list(args: ListResponsesArgs) -> Result<Value> {
    let read_token = |token: &str| {
        let last =
            token.split_once('.').and_then(|(time, id)| Some((time.parse::<i64>().ok()?, id.to_owned())));
        last.ok_or_else(|| {
            Error::usage("invalid page token").with_hint("Pass the nextPageToken of the last result.")
        })
    };
    let last = args::given(&args.page_token).map(read_token).transpose()?;
    let table = Table::read(&args.form_id, &args.since)?;
    let rest = &table.responses[table.responses.partition_point(|response| Some(order(response)) <= last)..];
    let rows: Vec<_> = rest.iter().take(args.max as usize).map(|response| table.row(response)).collect();
    let header = table.header();
    Ok(paging::fitted(rows.len(), |count| {
        let last = rest[..count].last().filter(|_| count < rest.len()).map(order);
        json!({
            "formId": table.form["formId"],
            "title": show::title(&table.form),
            "columns": header,
            "rows": rows[..count],
            "count": count,
            "total": table.responses.len(),
            "has_more": last.is_some(),
            "nextPageToken": last.map(|(time, id)| format!("{time}.{id}")).unwrap_or_default(),
        })
    }))
}
