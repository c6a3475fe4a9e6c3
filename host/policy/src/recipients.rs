//! Whom data may reach besides the account itself.

use anyhow::{Context, Result};
use gatehouse_base::{Failure, entries};
use gatehouse_google::{Effects, Recipient};

/// The entry that stands for the account's Workspace domain and the people whom it has written to.
const KNOWN: &str = "known";

/// The most recipients that a message names.
const MAX_NAMED: usize = 10;

/// The list of each level that has one. A recipient must be allowed by all of them.
#[derive(Clone, Debug, Default)]
pub struct RecipientLimit(Vec<List>);

#[derive(Clone, Debug)]
struct List {
    named: Vec<Recipient>,
    known: bool,
}

impl List {
    fn names(&self, recipient: &Recipient) -> bool {
        self.named.iter().any(|entry| entry.covers(recipient))
    }
}

impl RecipientLimit {
    pub fn new(list: Option<&[String]>) -> Result<Self> {
        let Some(list) = list else { return Ok(Self::default()) };
        let (known, named): (Vec<_>, Vec<_>) =
            entries(list).partition(|entry| entry.eq_ignore_ascii_case(KNOWN));
        let named = named.into_iter().map(recipient).collect::<Result<_>>()?;
        Ok(Self(vec![List { named, known: !known.is_empty() }]))
    }

    pub fn is_set(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn admits_known(&self) -> bool {
        self.0.iter().any(|list| list.known)
    }

    /// Each level's list, as it would be written.
    pub fn lists(&self) -> Vec<String> {
        let written = |list: &List| {
            let named = list.named.iter().map(ToString::to_string);
            let entries: Vec<_> = named.chain(list.known.then(|| KNOWN.to_owned())).collect();
            if entries.is_empty() { "only the account itself".to_owned() } else { entries.join(",") }
        };
        self.0.iter().map(written).collect()
    }

    pub fn and(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    /// An entry of `other` that `self` could never allow.
    pub fn first_outside(&self, other: &Self) -> Option<String> {
        let named = other.0.iter().flat_map(|list| &list.named).find(|entry| !self.allows(entry, true));
        let known = other.admits_known() && self.0.iter().any(|list| !list.known);
        named.map(ToString::to_string).or(known.then(|| KNOWN.to_owned()))
    }

    /// Whether the operator has listed the recipient, or their domain.
    pub fn names(&self, recipient: &Recipient) -> bool {
        self.0.iter().any(|list| list.names(recipient))
    }

    pub fn allows(&self, recipient: &Recipient, is_known: bool) -> bool {
        self.0.iter().all(|list| list.names(recipient) || (list.known && is_known))
    }

    /// Holds everyone that a request reaches against the limit.
    pub fn admit(&self, effects: &Effects) -> Result<(), Failure> {
        if !self.is_set() {
            return Ok(());
        }
        let outside = others(effects).filter(|other| !self.allows(other, effects.known.contains(other)));
        let problem = match (listed(outside), effects.unbounded.first()) {
            (Some(outside), _) => format!("it would reach {outside}"),
            (_, Some(reason)) => format!("its reach cannot be checked, because {reason}"),
            _ => return Ok(()),
        };
        let hint = "It was not sent. Tell the user rather than trying another way: only they can change --allow-recipient.";
        let message = format!("{} is blocked by the recipient limit: {problem}", effects.method);
        Err(Failure::refused(message).with_hint(hint))
    }
}

/// Whom a request reaches besides the account itself, which is always allowed.
pub fn others(effects: &Effects) -> impl Iterator<Item = &Recipient> {
    effects.reaches.iter().filter(|recipient| effects.own.as_ref() != Some(recipient))
}

/// The first few and a count of the rest, if there are any.
pub fn listed<'a>(recipients: impl Iterator<Item = &'a Recipient>) -> Option<String> {
    let all: Vec<_> = recipients.map(ToString::to_string).collect();
    match all.split_at_checked(MAX_NAMED) {
        Some((named, more @ [_, ..])) => Some(format!("{} and {} more", named.join(", "), more.len())),
        _ => (!all.is_empty()).then(|| all.join(", ")),
    }
}

fn recipient(entry: &str) -> Result<Recipient> {
    entry.strip_prefix('@').map_or_else(|| Recipient::address(entry), Recipient::domain).with_context(|| {
        format!(
            "{entry:?} is not a recipient; write ann@example.com, @example.com or {KNOWN}, in ASCII and without wildcards"
        )
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;

    const ENTRIES: [&str; 6] = ["a@x.test", "B@X.test", "@x.test", "@sub.x.test", "a@y.test", KNOWN];

    fn limited(entries: &[&str]) -> RecipientLimit {
        RecipientLimit::new(Some(&[entries.join(",")])).unwrap()
    }

    #[test]
    fn a_domain_covers_its_own_addresses_and_nothing_that_looks_like_them() {
        let limit = limited(&["@X.test", "a@y.test"]);
        let allows = |entry| limit.allows(&recipient(entry).unwrap(), true);
        assert!(["b@x.test", "@x.test", "A@Y.test"].into_iter().all(allows));
        assert!(
            !["b@notx.test", "b@x.test.evil.test", "b@sub.x.test", "x.test@y.test", "@y.test", "a+b@y.test"]
                .into_iter()
                .any(allows)
        );
        assert!(!limit.allows(&Recipient::Anyone, false));
    }

    #[test]
    fn known_is_wider_than_any_list_of_names() {
        assert_eq!(limited(&["@x.test"]).first_outside(&limited(&[KNOWN])).as_deref(), Some(KNOWN));
        assert_eq!(limited(&[KNOWN]).first_outside(&limited(&["a@x.test", "Known"])), None);
    }

    proptest! {
        #![proptest_config(gatehouse_base::seeded!())]

        #[test]
        fn two_levels_allow_only_what_both_allow(
            global in proptest::option::of(subsequence(&ENTRIES[..], 0..=3)),
            own in proptest::option::of(subsequence(&ENTRIES[..], 0..=3)),
            tried in select(&ENTRIES[..5]),
            is_known: bool,
        ) {
            let [global, own] = [global, own].map(|list| list.map(|list| limited(&list)).unwrap_or_default());
            let allows = |limit: &RecipientLimit| limit.allows(&recipient(tried).unwrap(), is_known);
            prop_assert_eq!(allows(&global.and(&own)), allows(&global) && allows(&own));
        }
    }
}
