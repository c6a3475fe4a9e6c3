//! The requests that put back each part which is still as the write left it.

use gatehouse_sdk::Value;
use gatehouse_sdk::value::items;
use gatehouse_undo::Outcome;

use super::change::{Change, Written, shared, slides};
use super::compare::{find, key, new_id, place, same};
use super::describe::name;
use super::rebuild::Rebuilder;
use crate::arrange::{index_after, put_after};
use crate::page;
use crate::text::{self, Holder};

fn same_slide(one: &Value, other: &Value) -> bool {
    same(one, other) && same(page::notes(one).1, page::notes(other).1)
}

pub fn plan(written: &Written, now: &Value, with_images: bool) -> (Vec<Value>, Outcome) {
    let (before, after, present) = (slides(written.before), slides(written.after), slides(now));
    let (mut builder, mut outcome) = (Rebuilder { requests: Vec::new(), with_images }, Outcome::default());
    let (mut removals, mut deleted, mut moves_back) = (Vec::new(), Vec::new(), false);
    for change in written.changes() {
        let (what, is_back) = match change {
            Change::Added(made) => {
                let found = find(present, made);
                let is_untouched = found.is_none_or(|slide| same_slide(slide, made));
                removals.extend(found.filter(|_| is_untouched).map(|slide| page::delete(page::id(slide))));
                (format!("the adding of {}", name(written.after, made)), is_untouched)
            }
            Change::Deleted(was) => {
                deleted.push(was);
                (name(written.before, was), true)
            }
            Change::Edited(was, left) => {
                let is_back =
                    find(present, was).is_some_and(|slide| edit(written, [was, left, slide], &mut builder));
                (name(written.before, was), is_back)
            }
            Change::Moved => {
                let is_in_order = |model| shared(present, model) == shared(model, present);
                moves_back = !is_in_order(before) && is_in_order(after);
                ("the order of the slides".to_owned(), moves_back || is_in_order(before))
            }
        };
        if is_back {
            outcome.restored.push(what)
        } else {
            outcome.left.push(format!("{what}, changed since"))
        }
    }

    // Each slide that is to come back goes after the nearest one that it once followed.
    let new_ids: Vec<_> = before.iter().map(new_id).collect();
    let (mut order, mut previous): (Vec<_>, _) = (present.iter().map(page::id).collect(), None);
    for (was, id) in before.iter().zip(&new_ids) {
        if let Some(slide) = find(present, was) {
            if moves_back && written.has_moved(was) {
                builder.requests.extend(put_after(&mut order, page::id(slide), previous));
            }
            previous = Some(page::id(slide));
        } else if deleted.iter().any(|slide| key(slide) == key(was)) {
            let at = index_after(&order, previous);
            builder.slide(was, now, at);
            order.insert(at, id);
            previous = Some(id);
        }
    }
    builder.requests.extend(removals);
    builder.requests.extend(missing_notes(written, now));
    (builder.requests, outcome)
}

/// Puts back the elements and notes of one slide. Gives whether none of them has been changed since.
fn edit(written: &Written, [was, left, now]: [&Value; 3], builder: &mut Rebuilder) -> bool {
    let [before, after, present] = [was, left, now].map(page::elements);
    let mut is_back = true;
    let mut order: Vec<_> = present.iter().map(|element| page::id(element).to_owned()).collect();
    for made in after.iter().filter(|element| find(before, element).is_none() && written.names(element)) {
        match find(present, made) {
            Some(element) if same(element, made) => {
                builder.requests.push(page::delete(page::id(element)));
                order.retain(|id| id != page::id(element));
            }
            found => is_back &= found.is_none(),
        }
    }
    let mut restacks = written.each("updatePageElementsZOrder").next().is_some()
        && shared(present, after) == shared(after, present);
    for old in before.iter().filter(|element| written.touches(element)) {
        match (find(after, old), find(present, old)) {
            (None, None) => {
                order.extend(builder.element(old, page::id(now)));
                restacks = true;
            }
            (Some(new), found) if !same(old, new) => {
                is_back &= found.is_some_and(|element| rewrite([old, new, element], builder));
            }
            _ => {}
        }
    }
    let mut wanted = order.clone();
    wanted.sort_by_key(|id| {
        before.iter().position(|old| page::id(old) == id || new_id(old) == *id).unwrap_or(usize::MAX)
    });
    if restacks && wanted != order {
        builder.requests.extend(page::stack(wanted.iter().map(String::as_str)));
    }
    if written.changed_notes(was, left) {
        let (id, notes) = page::notes(now);
        is_back &= retype(Holder::new(id, notes), page::notes(was).1, page::notes(left).1, builder);
    }
    is_back
}

/// The same for one element: its place, its description, and each text in it.
fn rewrite([was, left, now]: [&Value; 3], builder: &mut Rebuilder) -> bool {
    let (id, mut is_back) = (page::id(now), true);
    let mut is_due = |part: fn(&Value) -> Value| {
        let is_changed = part(was) != part(left) && part(was) != part(now);
        is_back &= !is_changed || part(left) == part(now);
        is_changed && part(left) == part(now)
    };
    if is_due(place) {
        builder.transform(id, was);
    }
    if is_due(|element| ["title", "description"].iter().map(|key| element[key].clone()).collect()) {
        builder.describe(id, was);
    }
    let holder = Holder { is_body: page::is_body(now), ..Holder::new(id, &now["shape"]["text"]) };
    is_back &= retype(holder, &was["shape"]["text"], &left["shape"]["text"], builder);
    let places = |table| page::cells(table).map(|(at, _)| at);
    if !places(left).eq(places(now)) {
        return false;
    }
    for (((_, old), (_, new)), (at, cell)) in page::cells(was).zip(page::cells(left)).zip(page::cells(now)) {
        is_back &= retype(
            Holder { cell: Some(at), ..Holder::new(id, &cell["text"]) },
            &old["text"],
            &new["text"],
            builder,
        );
    }
    let [before, after, present] = [was, left, now].map(|group| items(&group["elementGroup"]["children"]));
    for old in before {
        if let Some(new) = find(after, old).filter(|new| !same(old, new)) {
            is_back &= find(present, old).is_some_and(|child| rewrite([old, new, child], builder));
        }
    }
    is_back
}

fn retype(holder: Holder, was: &Value, left: &Value, builder: &mut Rebuilder) -> bool {
    if same(was, left) || same(was, holder.old) {
        return true;
    }
    let is_as_left = same(left, holder.old);
    if is_as_left {
        holder.write(&text::read(was), &mut builder.requests);
    }
    is_as_left
}

/// For the deleted slides that are there again.
pub fn missing_notes(written: &Written, now: &Value) -> Vec<Value> {
    let mut requests = Vec::new();
    for change in written.changes() {
        if let Change::Deleted(was) = change
            && let Some((id, notes)) = find(slides(now), was).map(page::notes)
            && text::plain(notes).is_empty()
        {
            Holder::new(id, notes).write(&text::read(page::notes(was).1), &mut requests);
        }
    }
    requests
}

/// Where Google's result is not what the deck had before the write.
pub fn differences(written: &Written, now: &Value) -> Vec<String> {
    let differs = |change: Change| {
        let (was, left) = match change {
            Change::Deleted(was) => (was, &Value::Null),
            Change::Edited(was, left) => (was, left),
            Change::Added(_) | Change::Moved => return None,
        };
        let present = page::elements(find(slides(now), was)?);
        let was_deleted = |old: &&Value| find(page::elements(left), old).is_none();
        let mut remade = page::elements(was).iter().filter(was_deleted);
        remade
            .any(|old| find(present, old).is_none_or(|element| !same(old, element)))
            .then(|| format!("some of the formatting of {}", name(written.before, was)))
    };
    written.changes().into_iter().filter_map(differs).collect()
}
