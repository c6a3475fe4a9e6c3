//! The `--assistant` preset: ordinary work flows, and the rest waits for a person.

use gatehouse_google::{Effects, Undoable};
use gatehouse_packer::Class;

use crate::budget::Budget;
use crate::recipients::{self, RecipientLimit};

pub const CLASSES: [Class; 4] = [Class::Write, Class::GmailSend, Class::Share, Class::Notify];

/// A call that changes more waits for a person.
pub const MAX_ITEMS: usize = 50;

/// The command that stays off although its class is allowed.
pub const FORWARDING: &str = "gmail.create_forwarding_filter";

const BUDGETS: [&str; 4] = ["gmail_send=20/hour", "gmail_send=100/day", "notify=30/hour", "share=100/hour"];

/// The preset's budgets for the classes that have none among `given`.
pub fn budgets(given: &[Budget]) -> Vec<Budget> {
    let own = BUDGETS.iter().map(|text| text.parse::<Budget>().expect("a valid budget"));
    own.filter(|own| given.iter().all(|given| given.class != own.class)).collect()
}

/// Why a request waits for a person, if it does.
pub fn reasons(limit: &RecipientLimit, effects: &Effects) -> Vec<String> {
    let strangers =
        recipients::others(effects).filter(|other| !effects.known.contains(other) && !limit.names(other));
    let mut reasons = Vec::from_iter(
        recipients::listed(strangers)
            .map(|strangers| format!("it would reach {strangers}, outside the known people")),
    );
    reasons.extend(
        effects.unbounded.iter().map(|reason| format!("its reach cannot be checked, because {reason}")),
    );
    if !effects.classes.contains(&Class::Write) {
        return reasons;
    }
    // No mail or invitation can be called back, and those to known people are what the preset is for.
    match effects.undoable {
        Undoable::No if !effects.classes.contains(&Class::GmailSend) => {
            reasons.push("it cannot be undone".to_owned())
        }
        Undoable::Partly if !effects.mails => reasons.push("part of it cannot be undone".to_owned()),
        _ => {}
    }
    if effects.lasting {
        reasons.push("it goes on acting afterwards".to_owned());
    }
    reasons.extend(too_many(effects.items));
    reasons
}

/// The reason to wait, if so many items are too many to change at once.
pub fn too_many(items: usize) -> Option<String> {
    (items > MAX_ITEMS).then(|| format!("it changes more than {MAX_ITEMS} items at once"))
}

/// What the preset does that no flag stands for.
pub fn rules() -> [(&'static str, String); 3] {
    let held = format!(
        "what reaches anyone else, cannot be undone, changes more than {MAX_ITEMS} items at once, or goes on acting afterwards"
    );
    [
        ("recipients", "known: your Workspace domain, and the people whom you have written to".to_owned()),
        ("held", held),
        ("off", "permanent deletion, forwarding filters".to_owned()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_held(class: Class, change: impl FnOnce(&mut Effects)) -> bool {
        let mut effects = Effects { undoable: Undoable::Wholly, items: 1, ..Effects::new("m", class) };
        change(&mut effects);
        !reasons(&RecipientLimit::default(), &effects).is_empty()
    }

    #[test]
    fn each_reason_holds_a_write_and_its_twin_goes() {
        assert!(is_held(Class::Write, |effects| effects.reach_address("a@x.test")));
        assert!(!is_held(Class::Write, |effects| {
            effects.reach_address("a@x.test");
            effects.known = effects.reaches.clone();
        }));
        assert!(is_held(Class::Write, |effects| effects.items = MAX_ITEMS + 1));
        assert!(!is_held(Class::Write, |effects| effects.items = MAX_ITEMS));
        assert!(is_held(Class::Write, |effects| effects.undoable = Undoable::Partly));
        assert!(is_held(Class::Share, |effects| (effects.undoable, effects.mails) = (Undoable::No, true)));
        assert!(
            !is_held(Class::Share, |effects| (effects.undoable, effects.mails) = (Undoable::Partly, true))
        );
        assert!(!is_held(Class::GmailSend, |effects| effects.undoable = Undoable::No));
        assert!(is_held(Class::GmailSend, |effects| effects.lasting = true));
        assert!(is_held(Class::Read, |effects| effects.cannot_bound("it fetches")));
        assert!(!is_held(Class::Read, |effects| effects.undoable = Undoable::No));
    }
}
