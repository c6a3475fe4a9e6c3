//! `slides_fill_template`.

use std::collections::{BTreeMap, BTreeSet};

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Reply, Result, args, context, drive, json};
use gatehouse_text::characters::storable;

use crate::api::{self, Deck};
use crate::tools::FillTemplateArgs;
use crate::{page, text};

/// Each `{{ name }}` in `text`, as it is spelt.
fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let whole = text.split_inclusive("}}").filter(|piece| piece.ends_with("}}"));
    whole.filter_map(|piece| Some(&piece[piece.rfind("{{")?..])).filter(|found| !found.contains('\n'))
}

fn name(placeholder: &str) -> &str {
    placeholder.trim().trim_start_matches("{{").trim_end_matches("}}").trim()
}

/// Each placeholder, with the pages on which it can be replaced. In word art it cannot.
fn find(deck: &Deck) -> BTreeMap<String, BTreeSet<&str>> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    for sheet in deck.slides().iter().flat_map(|slide| [slide, &slide["slideProperties"]["notesPage"]]) {
        for element in page::leaves(page::elements(sheet)) {
            for holder in page::cells(element).map(|(_, cell)| cell).chain([&element["shape"]]) {
                for placeholder in placeholders(&text::plain(&holder["text"])) {
                    found.entry(placeholder.to_owned()).or_default().insert(page::id(sheet));
                }
            }
            for placeholder in placeholders(text(&element["wordArt"]["renderedText"])) {
                found.entry(placeholder.to_owned()).or_default();
            }
        }
    }
    found
}

pub fn fill(args: FillTemplateArgs) -> Result<Reply> {
    let mut values = BTreeMap::new();
    for filling in &args.values {
        if values.insert(name(&filling.name), storable(&filling.value)?).is_some() {
            return Err(Error::usage(format!("values names {:?} twice", filling.name)));
        }
    }
    // Google makes one replacement after another, so it would fill this one as well.
    if let Some(inner) =
        values.values().flat_map(|value| placeholders(value)).find(|inner| values.contains_key(name(inner)))
    {
        return Err(Error::usage(format!("a value holds the placeholder {inner}"))
            .with_hint("Write its text out in that value."));
    }
    let deck = Deck::read(&args.presentation_id)?;
    let found = find(&deck);
    if !found.keys().any(|placeholder| values.contains_key(name(placeholder))) {
        let all: Vec<_> = found.keys().map(String::as_str).collect();
        return Err(Error::usage("none of the names is in the deck, whose placeholders are")
            .quoting(if all.is_empty() { "none".to_owned() } else { all.join(", ") })
            .with_hint("Names are matched exactly, capitals included."));
    }
    let Some(title) = args::given(&args.title) else {
        if args::given(&args.parent).is_some() {
            return Err(Error::invalid_arguments("parent is for a copy, and needs title"));
        }
        return deck.edit(|_, _| true, |deck| replace(deck, &values));
    };
    context::begin_steps();
    let mut file = json!({"name": title});
    if let Some(folder) = args::parent_folder(&args.parent) {
        file["parents"] = json!([folder]);
    }
    let request = drive::on_file("drive.files.copy", &deck.id);
    let made = drive::make(request.param("fields", "id,trashed").json(&file))?;
    let id = text(&made["id"]);
    Deck::read(id)
        .and_then(|copy| replace(&copy, &values))
        .map_err(|error| api::half_made(error, id, "fill it by its id, with no title"))
}

fn replace(deck: &Deck, values: &BTreeMap<&str, String>) -> Result<Reply> {
    let found = find(deck);
    let (filled, unfilled): (Vec<_>, Vec<_>) = found
        .iter()
        .partition(|(placeholder, pages)| values.contains_key(name(placeholder)) && !pages.is_empty());
    let request = |(placeholder, pages): &(&String, &BTreeSet<&str>)| {
        let wanted = json!({"text": placeholder, "matchCase": true});
        json!({"replaceAllText": {"containsText": wanted, "replaceText": values[name(placeholder)], "pageObjectIds": pages}})
    };
    let answer = deck.apply(filled.iter().map(request).collect())?;
    let mut result = deck.result(&answer, deck.slides().len());
    let counts = items(&answer["replies"])
        .iter()
        .map(|reply| page::index(&reply["replaceAllText"]["occurrencesChanged"]));
    result["replaced"] = counts.sum::<usize>().into();
    result["unfilled"] = unfilled.iter().map(|(placeholder, _)| placeholder.as_str()).collect();
    let unused =
        values.keys().filter(|given| filled.iter().all(|(placeholder, _)| name(placeholder) != **given));
    Ok(Reply::new(result).warn(unused.map(|name| format!("Nothing was replaced for {name:?}."))))
}
