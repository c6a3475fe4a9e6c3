//! Making, changing and publishing a form.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Request, Result, Value, args, context, json};

use crate::tools::{CreateArgs, PublishArgs, Question, State, UpdateArgs};
use crate::{api, diff, item, question, show};

const FORM: &str = "application/vnd.google-apps.form";

/// How often an update is worked out, if others keep getting in between.
const MOST_TRIES: usize = 25;

/// What both `forms_create` and `forms_update` take.
struct Changes {
    title: Option<String>,
    description: Option<String>,
    collect_email: Option<bool>,
    questions: Vec<Question>,
}

pub fn create(args: CreateArgs) -> Result<Value> {
    let CreateArgs { title, description, mut questions, collect_email, parent } = args;
    // Another form's questions can be passed on as they were read.
    questions.iter_mut().for_each(|question| question.id = None);
    let title = question::line(&title);
    let changes = Changes { title: Some(title.clone()), description, collect_email, questions };
    let blank = json!({"info": {"title": title}});
    let (has_more, folder) =
        (!diff::same(&blank, &changes.apply(&blank, Vec::new())?), args::parent_folder(&parent));
    if has_more || folder.is_some() {
        context::begin_steps();
    }
    // Google takes nothing but the titles with a new form.
    let (id, made) = match folder {
        Some(folder) => {
            let id = api::create_in(&folder, &title, FORM)?;
            let made = api::get(&id);
            (id, made)
        }
        None => {
            let made: Value = Request::google("forms.forms.create")
                .param("unpublished", true)
                .json(&json!({"info": {"title": title, "documentTitle": title}}))
                .send_json()?;
            (api::made_id(&made["formId"])?, Ok(made))
        }
    };
    let filled = made.and_then(|made| {
        if api::state_name(&made) != "unpublished" {
            return Err(Error::failed("Google published it, so nothing was put in it")
                .with_hint("Unpublish it with forms_publish, or add the questions with forms_update."));
        }
        api::edit(&made, diff::requests(&made, &changes.apply(&made, Vec::new())?))
    });
    filled.map(|form| show::form(&form)).map_err(|error| {
        error
            .context(format!("form {id} was created, but filling it failed"))
            .with_details(json!({"formId": id}))
    })
}

pub fn update(args: UpdateArgs) -> Result<Value> {
    let UpdateArgs { form_id, title, description, questions, remove, collect_email, clear } = args;
    let description = match (description.filter(|text| !text.trim().is_empty()), clear.is_empty()) {
        (description, true) => description,
        (None, false) => Some(String::new()),
        (Some(_), false) => return Err(question::given_and_cleared("description")),
    };
    let title = title.filter(|title| !title.trim().is_empty());
    if title.is_none()
        && description.is_none()
        && collect_email.is_none()
        && questions.is_empty()
        && remove.is_empty()
    {
        return Err(Error::usage("nothing to change")
            .with_hint("Give questions, remove, title, description, collect_email or clear."));
    }
    let (changes, mut tries) = (Changes { title, description, collect_email, questions }, 1);
    loop {
        let form = api::get(api::form_id(&form_id)?)?;
        let mut kept = items(&form["items"]).to_vec();
        for id in &remove {
            kept.remove(place(&kept, id)?);
        }
        match api::edit(&form, diff::requests(&form, &changes.apply(&form, kept)?)) {
            Err(error) if api::is_conflict(&error) && tries < MOST_TRIES => tries += 1,
            edited => return Ok(show::form(&edited?)),
        }
    }
}

fn place(list: &[Value], id: &str) -> Result<usize> {
    list.iter().position(|item| !id.is_empty() && item::id(item) == id).ok_or_else(|| {
        Error::not_found("the form has no question with this id")
            .quoting(id)
            .with_hint("forms_get gives the ids.")
    })
}

impl Changes {
    /// `form` as it should become, starting from the items in `list`.
    fn apply(&self, form: &Value, mut list: Vec<Value>) -> Result<Value> {
        let mut wanted = form.clone();
        if let Some(title) = self.title.as_deref().map(question::line) {
            wanted["info"]["title"] = title.into();
        }
        if let Some(description) = &self.description {
            wanted["info"]["description"] = description.as_str().into();
        }
        if let Some(collects) = self.collect_email.filter(|collects| *collects != show::collects_email(form))
        {
            wanted["settings"]["emailCollectionType"] =
                if collects { "VERIFIED" } else { "DO_NOT_COLLECT" }.into();
        }
        for (number, given) in (1..).zip(&self.questions) {
            put(&mut list, given).map_err(|error| error.context(format!("entry {number} of questions")))?;
            if given.correct.is_some() || given.points.is_some() {
                wanted["settings"]["quizSettings"]["isQuiz"] = true.into();
            }
        }
        wanted["items"] = list.into();
        Ok(wanted)
    }
}

fn put(list: &mut Vec<Value>, given: &Question) -> Result<()> {
    let (at, old) = match args::given(&given.id) {
        Some(id) => place(list, id).map(|at| (at, list.remove(at)))?,
        None => (list.len(), Value::Null),
    };
    let at = given.position.map_or(at, |position| position as usize - 1);
    if at > list.len() {
        return Err(Error::usage(format!("position can be {} at most", list.len() + 1)));
    }
    list.insert(at, question::build(given, &old)?);
    Ok(())
}

pub fn publish(args: PublishArgs) -> Result<Value> {
    let id = api::form_id(&args.form_id)?;
    let mut form = api::get(id)?;
    if form["publishSettings"].is_null() {
        return Err(Error::failed(
            "this form is older than Google's publish settings, so the API cannot change them",
        )
        .with_hint("It is published already. Open or close it in the browser."));
    }
    let wanted = [args.state != State::Unpublished, args.state == State::Open];
    if wanted != api::publish_state(&form) {
        form["publishSettings"] = api::publish(id, wanted)?["publishSettings"].take();
    }
    Ok(show::head(&form))
}
