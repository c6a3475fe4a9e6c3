//! `slides_create`, `slides_add` and `slides_replace`.

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, context, drive, json};

use crate::api::{self, Deck};
use crate::content::Content;
use crate::fill::{Batch, check_images};
use crate::markdown::parse::{self, Parsed};
use crate::tools::{AddArgs, CreateArgs, ReplaceArgs};
use crate::{layout, losses, page};

fn new_slides(source: &str) -> Result<Parsed> {
    let parsed = parse::deck(source)?;
    for slide in &parsed.slides {
        check_images(slide, &[])?;
        losses::check_characters(slide, &Content::default())?;
    }
    Ok(parsed)
}

pub fn create(args: CreateArgs) -> Result<Reply> {
    let parsed = new_slides(args.text.as_deref().unwrap_or_default())?;
    if !parsed.slides.is_empty() {
        context::begin_steps();
    }
    let request = match args::parent_folder(&args.parent) {
        Some(folder) => drive::create_in(&folder, &args.title, drive::SLIDES),
        None => Request::google("slides.presentations.create")
            .param("fields", "presentationId")
            .json(&json!({"title": args.title})),
    };
    let made = drive::make(request)?;
    let id = made["presentationId"].as_str().unwrap_or(text(&made["id"]));
    if parsed.slides.is_empty() {
        return Ok(json!({"presentationId": id, "url": api::url(id)}).into());
    }
    // Google starts a deck with an empty slide.
    let filled = Deck::read(id).and_then(|deck| insert(&deck, &parsed, 0, deck.slides())?.finish(&deck.id));
    filled.map_err(|error| {
        api::half_made(error, id, "read it, and write what is missing with slides_add or slides_replace")
    })
}

pub fn add(args: AddArgs) -> Result<Reply> {
    let parsed = new_slides(&args.text)?;
    if parsed.slides.is_empty() {
        return Err(Error::usage("text holds no slide").with_hint("For a blank slide, pass <!-- -->."));
    }
    let deck = Deck::read(&args.presentation_id)?.at(&args.revision_id);
    let count = deck.slides().len();
    let at = args.position.map_or(count, |position| position as usize - 1);
    if at > count {
        return Err(Error::usage(format!("position must be from 1 to {}", count + 1))
            .with_hint("Leave it out to add at the end."));
    }
    let is_at_end = args.position.is_none() && args::given(&args.revision_id).is_none();
    let add = |deck: &Deck| insert(deck, &parsed, if is_at_end { deck.slides().len() } else { at }, &[]);
    deck.edit(|_, _| is_at_end, add)?.finish(&deck.id)
}

/// Slides that are there, and the notes that each still lacks.
struct Inserted<'a> {
    reply: Reply,
    notes: Vec<(String, &'a str)>,
}

/// Puts the slides at the index `at`, and deletes the `dropped` ones.
fn insert<'a>(deck: &Deck, parsed: &'a Parsed, at: usize, dropped: &[Value]) -> Result<Inserted<'a>> {
    let neighbour = deck.slides().get(at.saturating_sub(1));
    let master = neighbour
        .map_or(&deck.json["masters"][0]["objectId"], |slide| &slide["slideProperties"]["masterObjectId"]);
    let (mut batch, mut notes) = (Batch::new(&deck.json), Vec::new());
    for (at, content) in (at..).zip(&parsed.slides) {
        let id = batch.new_id();
        let (request, slide) = layout::new_slide(&deck.json, content, &id, at, master);
        batch.requests.push(request);
        batch.fill(&slide, content, at + 1);
        notes.extend((!content.notes().is_empty()).then_some((id, content.notes())));
    }
    batch.requests.extend(dropped.iter().map(|slide| page::delete(page::id(slide))));
    if !notes.is_empty() {
        context::begin_steps();
    }
    let answer = deck.apply(batch.requests)?;
    let mut result = deck.result(&answer, deck.slides().len() + parsed.slides.len() - dropped.len());
    result["added"] = (at + 1..=at + parsed.slides.len()).collect();
    Ok(Inserted { reply: Reply::new(result).warn(parsed.warnings.clone()).warn(batch.warnings), notes })
}

impl Inserted<'_> {
    /// Google chooses the id of a slide's notes, so they take a second batch.
    fn finish(mut self, deck_id: &str) -> Result<Reply> {
        if self.notes.is_empty() {
            return Ok(self.reply);
        }
        let write = |deck: &Deck| {
            let mut batch = Batch::new(&deck.json);
            for slide in deck.slides() {
                if let Some((_, notes)) = self.notes.iter().find(|(id, _)| id == page::id(slide)) {
                    batch.notes(slide, notes);
                }
            }
            deck.apply(batch.requests)
        };
        let answer = Deck::read(deck_id).and_then(|deck| deck.edit(|_, _| true, write)).map_err(|error| {
            error
                .context("the slides were added, but not their notes")
                .with_hint("Do not add them again. Write the notes with slides_replace.")
        })?;
        self.reply.json["revision_id"] = answer["writeControl"]["requiredRevisionId"].clone();
        Ok(self.reply)
    }
}

pub fn replace(args: ReplaceArgs) -> Result<Reply> {
    let parsed = parse::deck(&args.text)?;
    let [content] = &parsed.slides[..] else {
        return Err(Error::usage(format!("text must hold one slide, and holds {}", parsed.slides.len()))
            .with_hint("Add further slides with slides_add, and remove one with slides_delete."));
    };
    let deck = Deck::read(&args.presentation_id)?.at(&args.revision_id);
    let is_same = |first: &Deck, now: &Deck| {
        args::given(&args.revision_id).is_none() && first.slide(args.slide).ok() == now.slide(args.slide).ok()
    };
    Ok(deck.edit(is_same, |deck| refill(deck, args.slide, content))?.warn(parsed.warnings))
}

fn refill(deck: &Deck, number: u32, content: &Content) -> Result<Reply> {
    let slide = deck.slide(number)?;
    let old = Content::of(slide);
    check_images(content, &old.blocks)?;
    losses::check_characters(content, &old)?;
    losses::check_resized_tables(content, slide)?;
    let mut batch = Batch::new(&deck.json);
    batch.fill(slide, content, number as usize);
    if let Some(notes) = &content.notes {
        batch.notes(slide, notes);
    }
    let is_changed = !batch.requests.is_empty();
    let mut result = deck.result(&deck.apply(batch.requests)?, deck.slides().len());
    result["changed"] = is_changed.into();
    Ok(Reply::new(result).warn(batch.warnings))
}
