//! `tasks_lists` and `tasks_list`.

use gatehouse_sdk::args::given;
use gatehouse_sdk::paging::{self, Cursor, Page};
use gatehouse_sdk::value::items;
use gatehouse_sdk::{Reply, Request, Result, Value, json};

use crate::tools::{ListArgs, ListsArgs};
use crate::{due, outline, task};

/// How many of Google's pages, of 100 tasks each, are put in order together.
const PAGES_AT_ONCE: usize = 10;

pub fn lists(args: ListsArgs) -> Result<Value> {
    let request = |token: Option<&str>| {
        Request::google("tasks.tasklists.list").param("maxResults", 100).params("pageToken", token)
    };
    let row = |list: Value| Some(json!({"id": list["id"], "title": list["title"]}));
    Ok(Page::read("items", Cursor::of(&args.page_token), request, row)?.result("tasklists", json!({})))
}

pub fn tasks(args: ListArgs) -> Result<Reply> {
    let bound = |name, text| given(text).map(|text| due::day(name, text)).transpose();
    // Tasks that were ticked in Google's own apps are hidden, and assigned ones are left out unless asked for.
    let request = Request::google("tasks.tasks.list")
        .param("tasklist", &args.tasklist)
        .param("showCompleted", args.include_completed)
        .param("showHidden", args.include_completed)
        .param("showAssigned", true)
        .param("maxResults", 100)
        .params("dueMin", bound("due_min", &args.due_min)?.map(due::midnight))
        .params("dueMax", bound("due_max", &args.due_max)?.map(|day| format!("{day}T23:59:59.000Z")));
    let start = Cursor::of(&args.page_token);
    let (mut tasks, mut token) = (Vec::new(), start.token().map(str::to_owned));
    for _ in 0..PAGES_AT_ONCE {
        let answer: Value = request.clone().params("pageToken", &token).send_json()?;
        tasks.extend_from_slice(items(&answer["items"]));
        token = paging::next_token(&answer);
        if token.is_none() {
            break;
        }
    }
    let warning = (token.is_some() || start.token().is_some())
        .then_some("The list is long, so it is put in order one part at a time. Narrow it with due_max.");
    let answer = json!({"items": outline::ordered(&tasks), "nextPageToken": token});
    let page = Page::new(answer, "items", start, |task| Some(task::show(&task)));
    let result = paging::fitted(page.rows.len().min(args.max as usize), |count| {
        let rest = page.rest(count);
        json!({
            "tasks": page.rows[..count],
            "count": count,
            "has_more": rest.is_some(),
            "nextPageToken": rest.unwrap_or_default().to_string(),
        })
    });
    Ok(Reply::new(result).warn(warning))
}
