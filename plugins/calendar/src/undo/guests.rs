//! A guest list goes back guest by guest, so that answers and guests that came since stay.

use std::collections::BTreeMap;

use gatehouse_sdk::Value;
use gatehouse_sdk::value::without_nulls;
use gatehouse_undo::Outcome;
use gatehouse_undo::compare::{self, Member, Reversal};

use crate::event::guests::{address, listed};

const DETAILS: &[Member] = &[
    ("responseStatus", "answer"),
    ("comment", "comment"),
    ("optional", "optional"),
    ("displayName", "name"),
    ("additionalGuests", "companions"),
];

fn by_address(event: &Value) -> BTreeMap<String, Value> {
    listed(event).into_iter().map(|guest| (address(&guest), guest)).collect()
}

/// Whether two states have the same guests, whatever those have answered.
pub fn are_same(one: &Value, other: &Value) -> bool {
    by_address(one).keys().eq(by_address(other).keys())
}

fn readmission(subject: &str, guest: &str) -> String {
    format!("put {guest} back on the guest list of {subject}")
}

/// A step for each guest whom the write removed.
pub fn readmissions(subject: &str, before: &Value, left: &Value) -> Vec<String> {
    let staying = by_address(left);
    by_address(before)
        .keys()
        .filter(|guest| !staying.contains_key(*guest))
        .map(|guest| readmission(subject, guest))
        .collect()
}

/// The list to send, if it is not the present one, and whether only the calendar's own answer differs.
pub fn reversed(
    subject: &str,
    [before, left, now]: [&Value; 3],
    may_readmit: bool,
    outcome: &mut Outcome,
) -> Option<(Vec<Value>, bool)> {
    let (old, written, present) = (by_address(before), by_address(left), by_address(now));
    let (mut list, mut is_changed, mut is_own_answer) = (Vec::new(), false, true);
    for mut guest in listed(now) {
        let email = address(&guest);
        let part = format!("{subject}: guest {email}");
        match (old.get(&email), written.get(&email)) {
            (None, Some(_)) => {
                (is_changed, is_own_answer) = (true, false);
                outcome.restored.push(format!("{part} is off the list"));
                continue;
            }
            (Some(old), Some(written)) => {
                let Reversal { body, outcome: result, .. } =
                    Reversal::new(&part, old, written, &guest).each(DETAILS);
                outcome.restored.extend(result.restored);
                outcome.left.extend(result.left);
                for (key, value) in body {
                    is_changed = true;
                    is_own_answer &=
                        guest["self"] == true && matches!(key.as_str(), "responseStatus" | "comment");
                    guest[&key] = if value.is_null() && key == "comment" { "".into() } else { value };
                }
            }
            _ => {}
        }
        list.push(without_nulls(guest));
    }
    for (position, guest) in listed(before).into_iter().enumerate() {
        let email = address(&guest);
        if written.contains_key(&email) || present.contains_key(&email) {
            continue;
        }
        if may_readmit {
            (is_changed, is_own_answer) = (true, false);
            outcome.restored.push(format!("{subject}: guest {email}"));
            let guest = compare::pick(&guest, &[DETAILS, &[("email", ""), ("resource", "")]].concat());
            list.insert(position.min(list.len()), guest);
        } else {
            outcome.withheld.push(readmission(subject, &email));
        }
    }
    is_changed.then_some((list, is_own_answer))
}
