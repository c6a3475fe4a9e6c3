//! Describing and undoing a journalled write.

mod describe;
mod edits;

use gatehouse_restore::{is_own_grant, read_job, trash_file};
use gatehouse_sdk::drive::on_file;
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Class, Request, Result, Value, json};
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Action, Job, Outcome};

use crate::tools::UndoArgs;
use crate::{api, diff, show};

pub fn run(args: UndoArgs) -> Result<Value> {
    let job = read_job(&args.job)?;
    if matches!(job.action, Action::Describe | Action::Diff) {
        return Ok(json!(describe::run(&job.record)));
    }
    let outcome = match (job.record.method.as_str(), job.record.param("formId")) {
        (_, None) => trash(&job),
        ("forms.forms.setPublishSettings", Some(id)) => republish(&job, id),
        (_, Some(id)) => edits::restore(&job, id),
    };
    Ok(json!(match outcome {
        Err(error) if error.class() == Class::NotFound => Outcome::left("the form is gone"),
        outcome => outcome?,
    }))
}

/// A form that was made goes to the trash, unless someone has taken it into use.
fn trash(job: &Job) -> Result<Outcome> {
    let made = job.record.answer();
    // Only Drive can make a form in a folder. Its answer is a file.
    let by_drive = job.record.method == "drive.files.create";
    let Some(id) = made[if by_drive { "id" } else { "formId" }].as_str() else {
        return Ok(Outcome::lost(UNANSWERED));
    };
    let name = format!("the form {}", quoted(if by_drive { text(&made["name"]) } else { show::title(made) }));
    let state: Value = on_file("drive.files.get", id)
        .param("fields", "name,explicitlyTrashed,shared,starred,description,parents")
        .send_json()?;
    if state["explicitlyTrashed"] != true {
        if !api::responses(id, None)?.is_empty() {
            return Ok(Outcome::left(format!("{name}, which has responses")));
        }
        let now = api::get(id)?;
        // A plan runs before the same undo has taken back our own later writes.
        let awaits_undo =
            job.action == Action::Plan && job.later.iter().any(|later| !later.undone && !later.by_undo);
        let is_untouched = if by_drive {
            is_blank(&now, &made["name"])
                && ["name", "parents"].iter().all(|key| diff::same(&state[key], &made[key]))
                && !has_own_grant(on_file("drive.permissions.list", id))?
        } else {
            diff::same(&show::form(made), &show::form(&now))
                && state["name"] == made["info"]["documentTitle"]
                && state["shared"] != true
        };
        let is_as_made = is_untouched
            && ["starred", "description"].iter().all(|key| diff::same(&state[key], &Value::Null));
        if !is_as_made && !awaits_undo {
            return Ok(Outcome::left(format!("{name}, which has been edited, shared or published since")));
        }
        trash_file(job, id)?;
    }
    Ok(Outcome::restored(format!("{name} is in the trash")))
}

/// Whether `form` holds nothing but its file's name. How Drive left it published is not on record.
fn is_blank(form: &Value, name: &Value) -> bool {
    let blank = json!({"formId": form["formId"], "info": {"title": name},
        "responderUri": form["responderUri"], "publishSettings": form["publishSettings"]});
    diff::same(&show::form(&blank), &show::form(form))
}

/// Whether a file is shared with anyone besides those who have its folder.
fn has_own_grant(list: Request) -> Result<bool> {
    let answer: Value =
        list.param("fields", "permissions(id,role,permissionDetails(role,inherited))").send_json()?;
    Ok(items(&answer["permissions"]).iter().any(is_own_grant))
}

fn republish(job: &Job, id: &str) -> Result<Outcome> {
    let (before, now) = (job.record.before("form"), api::get(id)?);
    let (wanted, name) = (api::publish_state(before), quoted(show::title(before)));
    if api::publish_state(&now) != wanted {
        if api::publish_state(&now) != api::publish_state(&job.record.body) {
            return Ok(Outcome::left(format!("the form {name}, which is now {}", api::state_name(&now))));
        }
        if let Some(step) = describe::readmission(&job.record).filter(|_| !job.may_readmit) {
            return Ok(Outcome::withheld(step));
        }
        if job.action == Action::Restore {
            api::publish(id, wanted)?;
        }
    }
    Ok(Outcome::restored(format!("the form {name} is {} again", api::state_name(before))))
}
