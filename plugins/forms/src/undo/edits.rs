//! Taking back a `batchUpdate`, from the form before it, as it left it, and now.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Result, Value};
use gatehouse_undo::words::quoted;
use gatehouse_undo::{Action, Job, Outcome};

use crate::{api, diff, item, show};

/// How far Google's time of a response may be behind ours, in milliseconds.
const CLOCK_SLACK: i64 = 5000;

pub fn restore(job: &Job, id: &str) -> Result<Outcome> {
    let (before, left, now) = (job.record.before("form"), &job.record.answer()["form"], api::get(id)?);
    let name = format!("the form {}", quoted(show::title(before)));
    if left.is_null() {
        return Ok(match diff::requests(&now, before).is_empty() {
            true => Outcome::restored(format!("{name} is as it was")),
            false => Outcome::left(format!("{name}, since Google never said what the edit made of it")),
        });
    }
    let responses = api::responses(id, None)?;
    if items(&before["items"]).is_empty() && !responses.is_empty() && !items(&left["items"]).is_empty() {
        return Ok(Outcome::left(format!("the questions of {name}, which has responses")));
    }
    let (list, outcome) = (items(&now["items"]).to_vec(), Outcome::default());
    let mut way = Way { before, left, now: &now, responses, time: job.record.time, list, outcome };
    way.order();
    way.added_and_changed();
    way.removed();
    let wanted = way.form();
    if job.action == Action::Restore {
        api::edit(&now, diff::requests(&now, &wanted))?;
    }
    Ok(way.outcome)
}

/// The way back.
struct Way<'a> {
    before: &'a Value,
    left: &'a Value,
    now: &'a Value,
    responses: Vec<Value>,
    /// Of the write.
    time: i64,
    /// The items as they should become.
    list: Vec<Value>,
    outcome: Outcome,
}

fn name(item: &Value) -> String {
    format!("the question {}", quoted(text(&item["title"])))
}

/// `now`, with the members that the write changed as they were before. `None` if one has been changed again.
fn reverted(before: &Value, left: &Value, now: &Value) -> Option<Value> {
    let mut wanted = now.clone();
    for path in diff::paths(before, left) {
        let [old, new, present] = [before, left, now].map(|state| diff::at(state, &path));
        let has_holder = path.is_empty() || diff::at(now, &path[..path.len() - 1]).is_object();
        if !(has_holder && (diff::same(present, new) || diff::same(present, old))) {
            return None;
        }
        diff::set(&mut wanted, &path, old.clone());
    }
    Some(wanted)
}

impl Way<'_> {
    fn place(&self, id: &str) -> Option<usize> {
        self.list.iter().position(|item| item::id(item) == id)
    }

    fn is_answered_since(&self, item: &Value, time: i64) -> bool {
        let mut recent = self
            .responses
            .iter()
            .filter(|response| api::milliseconds(&response["lastSubmittedTime"]) >= time);
        let questions = item::questions(item);
        recent.any(|response| {
            questions.iter().any(|asked| response["answers"][text(&asked["questionId"])].is_object())
        })
    }

    /// The items that all three states have go back into each other's places.
    fn order(&mut self) {
        let order = |form| {
            let mut ids = item::shared_order(form, self.now);
            ids.retain(|id| item::find(self.before, id).and(item::find(self.left, id)).is_some());
            ids
        };
        let [old, new, present] = [self.before, self.left, self.now].map(order);
        if old == new {
            return;
        }
        let part = "the order of the questions".to_owned();
        if present != new && present != old {
            return self.outcome.left.push(part);
        }
        let slots = self.list.iter_mut().filter(|item| old.contains(&item::id(item)));
        for (slot, item) in slots.zip(old.iter().filter_map(|id| item::find(self.now, id))) {
            *slot = item.clone();
        }
        self.outcome.restored.push(part);
    }

    /// A question that people have answered stays as they saw it.
    fn added_and_changed(&mut self) {
        for new in items(&self.left["items"]) {
            let (old, name) = (item::find(self.before, item::id(new)), name(new));
            if old.is_some_and(|old| diff::same(old, new)) {
                continue;
            }
            let Some(at) = self.place(item::id(new)) else {
                match old {
                    Some(_) => self.outcome.left.push(format!("{name}, which has been removed since")),
                    None => self.outcome.restored.push(format!("{name} is gone")),
                }
                continue;
            };
            let present = &self.list[at];
            let wanted = match old {
                Some(old) => reverted(old, new, present),
                None => diff::same(new, present).then_some(Value::Null),
            };
            let is_answered = self.is_answered_since(present, self.time - CLOCK_SLACK);
            match wanted {
                None => self.outcome.left.push(format!("{name}, which has been changed since")),
                Some(wanted) if is_answered && !diff::same(&wanted, present) => {
                    self.outcome.left.push(format!("{name}, which has been answered since"));
                }
                Some(Value::Null) => {
                    self.list.remove(at);
                    self.outcome.restored.push(format!("{name} is gone"));
                }
                Some(wanted) if needs_image(present, &wanted) => {
                    self.outcome.lost.push(format!("{name} as it was, since an image cannot be put back"));
                }
                Some(wanted) => {
                    self.list[at] = wanted;
                    self.outcome.restored.push(format!("{name} is as it was"));
                }
            }
        }
    }

    /// An item comes back under its old ids, behind the one that it followed.
    fn removed(&mut self) {
        let mut next = 0;
        for old in items(&self.before["items"]) {
            let (at, name) = (self.place(item::id(old)), name(old));
            next = at.map_or(next, |at| at + 1);
            if item::find(self.left, item::id(old)).is_some() {
                continue;
            }
            if at.is_none() {
                if matches!(item::kind(old), "image" | "upload" | "unknown") {
                    self.outcome.lost.push(format!("{name}, whose type the Forms API cannot make again"));
                    continue;
                }
                self.outcome.lost.extend(item::has_image(old).then(|| format!("the images of {name}")));
                self.list.insert(next, item::without(old, "image"));
                next += 1;
            }
            self.outcome
                .restored
                .push(format!("{name} is back, without any formatting or rules for answers"));
        }
    }

    /// The whole form as it should become.
    fn form(&mut self) -> Value {
        let mut wanted = self.now.clone();
        let is_graded = self.list.iter().flat_map(item::questions).any(|asked| asked["grading"].is_object());
        for (key, part) in [("info", "the title and description"), ("settings", "the settings")] {
            if diff::same(&self.before[key], &self.left[key]) {
                continue;
            }
            // Google deletes every right answer when a form stops being a quiz.
            let keeps_grading =
                |value: &Value| key != "settings" || !is_graded || value["quizSettings"]["isQuiz"] == true;
            match reverted(&self.before[key], &self.left[key], &self.now[key]).filter(keeps_grading) {
                Some(value) => {
                    wanted[key] = value;
                    self.outcome.restored.push(part.to_owned());
                }
                None => self.outcome.left.push(format!("{part}, which later changes rest on")),
            }
        }
        // Google takes no empty title, and shows the file's name in place of one.
        if wanted["info"]["title"].is_null() && !self.now["info"]["title"].is_null() {
            wanted["info"]["title"] = self.now["info"]["documentTitle"].clone();
        }
        wanted["items"] = std::mem::take(&mut self.list).into();
        wanted
    }
}

fn needs_image(now: &Value, wanted: &Value) -> bool {
    diff::paths(now, wanted).iter().any(|path| {
        let value = diff::at(wanted, path);
        item::has_image(value) || (!value.is_null() && path.iter().any(|key| key == "image"))
    })
}
