//! What a form holds, and the edits of `forms.batchUpdate`.
//!
//! Beside Discovery's rules, it has the refusals that users of the API have reported: a line break in a title or
//! an option, a repeated option, a value on the option "Other", and a new question for uploads.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::error::{Error, require};
use crate::json::items;
use crate::mask::Mask;
use crate::stamps::{new_hex_id, new_id};

const ITEM_KINDS: [&str; 6] =
    ["questionItem", "questionGroupItem", "pageBreakItem", "textItem", "imageItem", "videoItem"];

/// A Google Form.
#[derive(Clone, Debug, Default)]
pub struct Form {
    /// Its `Info`, less the file's name.
    pub info: Value,
    /// Its `FormSettings`.
    pub settings: Value,
    /// Its `Item`s.
    pub items: Vec<Value>,
    /// Whether it is published and whether it takes responses. A legacy form has neither setting.
    pub publish_state: Option<(bool, bool)>,
    /// The spreadsheet that collects its responses.
    pub linked_sheet: Option<String>,
    /// Its `FormResponse`s.
    pub responses: Vec<Value>,
    pub(crate) revision: u32,
    pub(crate) published_id: String,
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == ""
}

fn questions(item: &mut Value) -> Vec<&mut Value> {
    if item.get("questionItem").is_some() {
        return item.pointer_mut("/questionItem/question").into_iter().collect();
    }
    item.pointer_mut("/questionGroupItem/questions")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .collect()
}

impl Form {
    /// Empty and unpublished.
    pub fn blank() -> Self {
        Self {
            info: json!({}),
            settings: json!({"emailCollectionType": "DO_NOT_COLLECT"}),
            publish_state: Some((false, false)),
            published_id: format!("1FAIpQL{}", new_id(49)),
            ..Self::default()
        }
    }

    /// What Drive's copy of it holds.
    pub(crate) fn copy(&self) -> Self {
        Self {
            info: self.info.clone(),
            settings: self.settings.clone(),
            items: self.items.clone(),
            ..Self::blank()
        }
    }

    /// Applies one request of a batch, and gives its reply.
    pub(crate) fn edit(&mut self, kind: &str, edit: &Value) -> Result<Value, Error> {
        let mask = |schema| {
            let text = edit["updateMask"].as_str().filter(|text| !text.is_empty());
            Mask::over("forms", schema, text.ok_or_else(|| Error::bad_request("updateMask is required"))?)
        };
        let place = |key: &str, end: usize| {
            let index = edit[key]["index"].as_u64().map(|index| index as usize).filter(|index| *index < end);
            index.ok_or_else(|| Error::bad_request(format!("{key}.index is invalid or was not provided")))
        };
        let count = self.items.len();
        match kind {
            "updateFormInfo" => {
                mask("Info")?.update(&mut self.info, &edit["info"]);
                check_line(&self.info["title"])?;
            }
            "updateSettings" => {
                mask("FormSettings")?.update(&mut self.settings, &edit["settings"]);
                if self.settings["quizSettings"]["isQuiz"] != true {
                    for question in self.items.iter_mut().flat_map(questions) {
                        crate::patch::remove(question, &["grading"]);
                    }
                }
            }
            "createItem" => {
                let at = place("location", count + 1)?;
                let uploads = edit["item"]["questionItem"]["question"]["fileUploadQuestion"].is_object();
                require(!uploads, "Creation of file_upload question not supported")?;
                let question_ids = self.insert(at, edit["item"].clone())?;
                return Ok(json!({kind: {"itemId": self.items[at]["itemId"], "questionId": question_ids}}));
            }
            "updateItem" => {
                let at = place("location", count)?;
                let mut item = self.items.remove(at);
                let old_kind = ITEM_KINDS.into_iter().find(|kind| item[kind].is_object());
                mask("Item")?.update(&mut item, &edit["item"]);
                require(
                    old_kind.is_some_and(|kind| item[kind].is_object()),
                    "An item cannot change its kind",
                )?;
                self.insert(at, item)?;
            }
            "moveItem" => {
                let (from, to) = (place("originalLocation", count)?, place("newLocation", count)?);
                let item = self.items.remove(from);
                self.items.insert(to, item);
            }
            "deleteItem" => drop(self.items.remove(place("location", count)?)),
            other => return Err(Error::not_emulated(other)),
        }
        Ok(json!({}))
    }

    /// Checks an item and fills in its ids. Gives those of its questions.
    fn insert(&mut self, at: usize, mut item: Value) -> Result<Vec<Value>, Error> {
        let kinds = ITEM_KINDS.iter().filter(|kind| item[**kind].is_object());
        require(kinds.count() == 1, "An item must have exactly one kind")?;
        check_line(&item["title"])?;
        check_choices(&item["questionGroupItem"]["grid"]["columns"], false)?;
        let mut used: BTreeSet<_> = self.items.iter().map(|item| item["itemId"].to_string()).collect();
        used.extend(
            self.items.iter_mut().flat_map(questions).map(|question| question["questionId"].to_string()),
        );
        let mut claim = |id: &mut Value| {
            if is_blank(id) {
                *id = new_hex_id(8).into();
            }
            require(used.insert(id.to_string()), "The ID is already used in the form").map(|()| id.clone())
        };
        claim(&mut item["itemId"])?;
        let mut ids = Vec::new();
        for question in questions(&mut item) {
            let keys = question.as_object().into_iter().flat_map(|members| members.keys());
            require(
                keys.filter(|key| key.ends_with("Question")).count() == 1,
                "A question must have exactly one kind",
            )?;
            check_line(&question["rowQuestion"]["title"])?;
            check_choices(&question["choiceQuestion"], question["choiceQuestion"]["type"] != "DROP_DOWN")?;
            let may_grade = self.settings["quizSettings"]["isQuiz"] == true;
            require(may_grade || question["grading"].is_null(), "Grading needs a form that is a quiz")?;
            ids.push(claim(&mut question["questionId"])?);
        }
        self.items.insert(at, item);
        Ok(ids)
    }
}

pub(crate) fn check_line(text: &Value) -> Result<(), Error> {
    require(
        !text.as_str().unwrap_or_default().contains(['\n', '\r']),
        "Displayed text cannot contain newlines",
    )
}

fn check_choices(choices: &Value, may_have_other: bool) -> Result<(), Error> {
    require(
        choices.is_null() || !items(&choices["options"]).is_empty(),
        "ChoiceQuestion.options is required",
    )?;
    let mut seen = BTreeSet::new();
    for option in items(&choices["options"]) {
        check_line(&option["value"])?;
        if option["isOther"] == true {
            require(may_have_other, "This question cannot have the option Other")?;
            require(is_blank(&option["value"]), "Cannot set option.value when isOther is true")?;
        } else {
            require(!is_blank(&option["value"]), "option.value was not provided")?;
        }
        require(seen.insert(option["value"].to_string()), "Options must not be duplicated")?;
    }
    Ok(())
}
