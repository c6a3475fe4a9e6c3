//! What one request would do, in the terms that the guards and the audit log use.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use gatehouse_base::Response;
use gatehouse_packer::Class;
use gatehouse_undo::Undoable;
use serde_json::value::RawValue;

use crate::recipient::Recipient;

/// Counting the items of a write stops here.
pub const MOST_COUNTED: usize = 50_000;

#[derive(Debug, Default)]
pub struct Effects {
    /// The Discovery id, or a web request's verb and origin.
    pub method: String,
    /// Every class that it belongs to. A gated write is also a write.
    pub classes: BTreeSet<Class>,
    /// The ids of the commands whose job a write does.
    pub jobs: BTreeSet<&'static str>,
    /// Whether it sends mail or has Google send some, which the no-send settings forbid.
    pub mails: bool,
    pub sharing: Sharing,
    /// The ids of what it acts on.
    pub resources: Vec<String>,
    /// How many messages, files or events a write touches.
    pub items: usize,
    /// The member of a successful answer that holds the id of what it made.
    pub made_id_key: &'static str,
    pub reaches: BTreeSet<Recipient>,
    /// Why `reaches` may not be everyone. These are the host's words alone.
    pub unbounded: BTreeSet<String>,
    /// Why it could store a formula that imports another file.
    pub imports: Option<String>,
    /// Whether the audit log has its refusal already, with a reason that the plugin is not told.
    pub is_on_record: bool,
    /// What the journal and the audit log both call a write.
    pub id: Option<String>,
    /// How much of it `gatehouse undo` could put back, with this sign-in and these settings.
    pub undoable: Undoable,
    /// Whether it goes on acting afterwards, as a filter or an auto-reply does.
    pub lasting: bool,
    /// The account itself, if its address is known.
    pub own: Option<Recipient>,
    /// Those of `reaches` that the account is found to know. Only those on whom a guard's verdict turns are looked up.
    pub known: BTreeSet<Recipient>,
    /// Whether a person has said yes to it.
    pub approved: bool,
}

/// Whether a request gives others access by putting something into a folder, calendar or spreadsheet that they can open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sharing {
    #[default]
    No,
    /// It names such a place, whose readers have not been looked up.
    Possible,
    Yes,
}

impl Effects {
    /// As [`Self::items`]: too many to count.
    pub const UNCOUNTED: usize = usize::MAX;

    pub fn new(method: impl Into<String>, class: Class) -> Self {
        Self {
            method: method.into(),
            classes: [class.min(Class::Write), class].into(),
            made_id_key: "id",
            items: 1,
            ..Self::default()
        }
    }

    /// The id of what the request made, if `response` gives one.
    pub fn made_id(&self, response: &Response) -> Option<String> {
        let members: HashMap<Cow<str>, &RawValue> = serde_json::from_slice(&response.body).ok()?;
        serde_json::from_str(members.get(self.made_id_key)?.get()).ok()
    }

    /// Whether approval and budgets for `class` apply to it.
    pub fn counts_as(&self, class: Class) -> bool {
        self.classes.contains(&class) || (class == Class::Share && self.sharing == Sharing::Yes)
    }

    pub fn cannot_bound(&mut self, reason: impl Into<String>) {
        self.unbounded.insert(reason.into());
    }

    pub fn may_import(&mut self, reason: &str) {
        self.cannot_bound(reason);
        self.imports = Some(reason.to_owned());
    }

    pub fn notify(&mut self) {
        self.classes.insert(Class::Notify);
        self.mails = true;
    }

    pub fn reach_address(&mut self, address: &str) {
        self.reach(Recipient::address(address));
    }

    /// The grantee of a Drive permission or a calendar rule.
    pub fn reach_grantee(&mut self, kind: &str, address: &str, domain: &str) {
        self.reach(match kind {
            "user" | "group" => Recipient::address(address),
            "domain" => Recipient::domain(domain),
            _ => Some(Recipient::Anyone),
        });
    }

    fn reach(&mut self, recipient: Option<Recipient>) {
        match recipient {
            Some(recipient) => _ = self.reaches.insert(recipient),
            None => self.cannot_bound("a recipient is not a plain address or domain"),
        }
    }
}
