//! Labels: finding them by name or id, and the tools that manage them.

use gatehouse_sdk::value::{take_items, text};
use gatehouse_sdk::{Error, Request, Result, Value, args, context, json};
use serde::Deserialize;

use crate::api::{self, Answers};
use crate::tools::{
    CreateLabelArgs, DeleteLabelArgs, LabelVisibility, ListLabelsArgs, MessageVisibility, UpdateLabelArgs,
};

/// Ids that every mailbox has, so that naming them costs no look-up.
pub const SYSTEM_IDS: [&str; 8] =
    ["INBOX", "UNREAD", "STARRED", "IMPORTANT", "SPAM", "TRASH", "SENT", "DRAFT"];

/// Labels on a page with counts, each of which is a request.
const MOST_COUNTED: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Labels {
    labels: Vec<Value>,
}

impl Labels {
    pub fn request() -> Request<'static> {
        Request::google("gmail.users.labels.list")
    }

    fn fetch() -> Result<Self> {
        Self::request().send_json()
    }

    /// The mailbox's labels, or none if `wanted` can be resolved without them.
    pub fn needed_for<'a>(wanted: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let wanted: Vec<&str> = wanted.into_iter().map(|label| label.trim()).collect();
        if wanted.contains(&"") {
            return Err(Error::invalid_arguments("a label must not be empty"));
        }
        if wanted.iter().all(|label| SYSTEM_IDS.contains(label)) {
            Ok(Self::default())
        } else {
            Self::fetch()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// By exact id, else by name in any case.
    fn find(&self, wanted: &str) -> Option<&Value> {
        let (id, name) = (wanted.trim(), wanted.trim().to_lowercase());
        let by_name = || self.labels.iter().find(|label| text(&label["name"]).to_lowercase() == name);
        self.labels.iter().find(|label| label["id"] == id).or_else(by_name)
    }

    fn require(&self, wanted: &str) -> Result<&Value> {
        self.find(wanted).ok_or_else(|| {
            Error::not_found("label not found").quoting(wanted).with_hint("List them with gmail_list_labels.")
        })
    }

    /// The id of a label that the user made.
    fn user_label(&self, wanted: &str) -> Result<&str> {
        let label = self.require(wanted)?;
        if label["type"] == "system" {
            return Err(Error::usage(format!(
                "{} is a system label and cannot be changed",
                text(&label["id"])
            ))
            .with_hint("Choose a label of type user."));
        }
        Ok(text(&label["id"]))
    }

    /// What is neither an id nor a name stays as it is, for Google to judge.
    pub fn ids(&self, wanted: &[String]) -> Vec<String> {
        let id =
            |wanted: &String| self.find(wanted).map_or(wanted.trim(), |label| text(&label["id"])).to_owned();
        wanted.iter().map(id).collect()
    }

    pub fn name<'a>(&'a self, id: &'a str) -> &'a str {
        self.labels.iter().find(|label| label["id"] == id).map_or(id, |label| text(&label["name"]))
    }

    /// Gmail takes names as the same whatever their case, and `/` as `-`.
    fn check_free(&self, name: &str, own_id: &str) -> Result<()> {
        let folded = |name: &str| name.to_lowercase().replace('/', "-");
        let mut others = self.labels.iter().filter(|label| label["id"] != own_id);
        match others.find(|label| folded(text(&label["name"])) == folded(name)) {
            Some(label) => Err(Error::usage("label already exists")
                .quoting(text(&label["name"]))
                .with_hint(format!("Use it by its id, {}, or choose another name.", text(&label["id"])))),
            None => Ok(()),
        }
    }

    /// The labels above `name` that do not exist, outermost first. Gmail nests a label only under one that does.
    fn missing_parents<'a>(&self, name: &'a str, own_id: &str) -> Result<Vec<&'a str>> {
        let exists = |parent: &str| {
            let mut others = self.labels.iter().filter(|label| label["id"] != own_id);
            others.any(|label| text(&label["name"]).to_lowercase() == parent.to_lowercase())
        };
        let parents = name.match_indices('/').map(|(at, _)| &name[..at]);
        let missing: Vec<_> = parents
            .filter(|parent| !parent.is_empty() && !parent.ends_with('/') && !exists(parent))
            .collect();
        for parent in &missing {
            self.check_free(parent, own_id)?;
        }
        Ok(missing)
    }

    /// The id and the new name of each label under the one with `id`, once that is called `name`.
    fn renamed_children(&self, id: &str, name: &str) -> Result<Vec<(&str, String)>> {
        let (prefix, mut renamed) = (format!("{}/", self.name(id)), Vec::new());
        for label in &self.labels {
            if let Some(rest) = text(&label["name"]).strip_prefix(&prefix) {
                let (child, new_name) = (text(&label["id"]), format!("{name}/{rest}"));
                self.check_free(&new_name, child)?;
                renamed.push((child, new_name));
            }
        }
        Ok(renamed)
    }
}

pub fn list(args: ListLabelsArgs) -> Result<Value> {
    let start = api::page_start(&args.page_token)?;
    let all = Labels::fetch()?;
    let chosen: Vec<&Value> = match args.labels.as_deref() {
        None | Some([]) => all.labels.iter().collect(),
        Some(wanted) => wanted.iter().map(|label| all.require(label)).collect::<Result<_>>()?,
    };
    let rest = chosen.iter().skip(start);
    let rows = if args.include_counts == Some(true) {
        let counted =
            |label: &&Value| Request::google("gmail.users.labels.get").param("id", text(&label["id"]));
        Answers::to(rest.take(MOST_COUNTED).map(counted)).rest()?
    } else {
        rest.map(|label| (*label).clone()).collect()
    };
    Ok(api::page("labels", &rows, start, chosen.len()))
}

pub fn create(args: CreateLabelArgs) -> Result<Value> {
    let mut label = style(
        [&args.text_color, &args.background_color],
        args.label_list_visibility.or(Some(LabelVisibility::Show)),
        args.message_list_visibility.or(Some(MessageVisibility::Show)),
    )?;
    label["name"] = args.name.trim().into();
    let labels = Labels::fetch()?;
    labels.check_free(args.name.trim(), "")?;
    let parents = labels.missing_parents(args.name.trim(), "")?;
    if !parents.is_empty() {
        context::begin_steps();
    }
    let saved = save(Request::google("gmail.users.labels.create"), &label)?;
    with_relatives(saved, &parents, &[])
}

pub fn update(args: UpdateLabelArgs) -> Result<Value> {
    let colours = [&args.text_color, &args.background_color];
    let mut changes = style(colours, args.label_list_visibility, args.message_list_visibility)?;
    let name = args::given(&args.name);
    if name.is_none() && changes == json!({}) {
        return Err(Error::usage("nothing to change").with_hint("Give a name, colours or a visibility."));
    }
    let labels = Labels::fetch()?;
    let id = labels.user_label(&args.label)?;
    let (mut parents, mut children) = (Vec::new(), Vec::new());
    if let Some(name) = name {
        labels.check_free(name, id)?;
        (parents, children) = (labels.missing_parents(name, id)?, labels.renamed_children(id, name)?);
        changes["name"] = name.into();
    }
    if !parents.is_empty() || !children.is_empty() {
        context::begin_steps();
    }
    let saved = save(Request::google("gmail.users.labels.patch").param("id", id), &changes)?;
    with_relatives(saved, &parents, &children)
}

/// Makes a saved label's parents and renames its children, and adds them to the result.
fn with_relatives(mut result: Value, parents: &[&str], children: &[(&str, String)]) -> Result<Value> {
    let parents =
        parents.iter().map(|name| ("createdParents", Request::google("gmail.users.labels.create"), *name));
    let children = children.iter().map(|(id, name)| {
        ("renamedChildren", Request::google("gmail.users.labels.patch").param("id", id), name.as_str())
    });
    for (key, request, name) in parents.chain(children) {
        let saved: Value = request.json(&json!({"name": name})).send_json().map_err(|error| {
            error
                .context("the label was saved, but not every label above and below it")
                .with_details(result.clone())
        })?;
        let mut done = take_items(&mut result, key);
        done.push(json!({"id": saved["id"], "name": saved["name"]}));
        result[key] = done.into();
    }
    Ok(result)
}

pub fn delete(args: DeleteLabelArgs) -> Result<Value> {
    let labels = Labels::fetch()?;
    let id = labels.user_label(&args.label)?;
    Request::google("gmail.users.labels.delete").param("id", id).send()?;
    Ok(json!({"deleted": true, "id": id, "name": labels.name(id)}))
}

fn save(request: Request, label: &Value) -> Result<Value> {
    let saved: Value = request.json(label).send_json().map_err(|error| match error.status() {
        Some(400) if label.get("color").is_some() => error.with_hint(
            "Gmail's palette includes #000000, #ffffff, #999999, #fb4c2f, #ffad47, #fad165, #16a766, #4a86e8, \
             #a479e2 and #f691b3.",
        ),
        _ => error,
    })?;
    Ok(json!({"label": api::stored(saved)?}))
}

fn style(
    colours: [&Option<String>; 2],
    in_labels: Option<LabelVisibility>,
    in_messages: Option<MessageVisibility>,
) -> Result<Value> {
    let colour = match colours.map(|colour| args::given(colour).map(str::to_ascii_lowercase)) {
        [Some(text), Some(background)] => json!({"textColor": text, "backgroundColor": background}),
        [None, None] => Value::Null,
        _ => {
            return Err(Error::usage("text_color and background_color go together")
                .with_hint("Give both or neither."));
        }
    };
    let in_labels = in_labels.map(|visibility| match visibility {
        LabelVisibility::Show => "labelShow",
        LabelVisibility::ShowIfUnread => "labelShowIfUnread",
        LabelVisibility::Hide => "labelHide",
    });
    let in_messages = in_messages.map(|visibility| match visibility {
        MessageVisibility::Show => "show",
        MessageVisibility::Hide => "hide",
    });
    Ok(api::without_empty(
        json!({"color": colour, "labelListVisibility": in_labels, "messageListVisibility": in_messages}),
    ))
}
