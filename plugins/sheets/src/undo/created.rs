//! A spreadsheet that was made goes to the trash, unless someone has taken it into use.

use gatehouse_restore::trash_file;
use gatehouse_sdk::drive::on_file;
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value};
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Job, Outcome};

use super::book::{Book, TAB_PARTS, Tab};
use super::restore::present;

pub fn trash(job: &Job) -> Result<Outcome> {
    let made = job.record.answer();
    let Some(id) = made["spreadsheetId"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    let name = format!("the spreadsheet {}", quoted(text(&made["properties"]["title"])));
    let state: Value = on_file("drive.files.get", id)
        .param("fields", "explicitlyTrashed,shared,starred,description")
        .send_json()?;
    if state["explicitlyTrashed"] == true {
        return Ok(Outcome::restored(format!("{name} is in the trash")));
    }
    let (mut then, mut now) = (Book::default(), Book::default());
    then.read(&made.to_string())?;
    present::read(&mut now, id, &[], present::CELL_FIELDS)?;
    let comments: Value = Request::google("drive.comments.list")
        .param("fileId", id)
        .param("fields", "comments(id)")
        .send_json()?;
    let is_as_made = |(old, new): (&Tab, &Tab)| {
        TAB_PARTS.iter().all(|part| part.is_alike(&old.properties, &new.properties))
            && new.cells().all(|(at, cell)| {
                cell.holds(&old.cell(at).entry, old.cell(at)) && cell.unlike(old.cell(at)).next().is_none()
            })
    };
    let is_untouched = then.properties["title"] == now.properties["title"]
        && (then.tabs.len(), then.objects.len()) == (now.tabs.len(), now.objects.len())
        && then.tabs.iter().zip(&now.tabs).all(is_as_made)
        && items(&comments["comments"]).is_empty()
        && (state["shared"] != true && state["starred"] != true && text(&state["description"]).is_empty());
    if !is_untouched {
        return Ok(Outcome::left(format!("{name}, which has been edited, shared or commented on since")));
    }
    trash_file(job, id)?;
    Ok(Outcome::restored(format!("{name} is in the trash")))
}
