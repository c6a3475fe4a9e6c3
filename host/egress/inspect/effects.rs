//! What one request would do, in the terms that the guards and the audit log use.

use std::collections::BTreeSet;
use std::fmt;

use gatehouse_packer::Class;

use super::{body, each_scalar};
use crate::egress::GoogleRequest;

/// The query parameters and body members that hold ids.
const ID_PARAMS: [&str; 4] = ["addParents", "removeParents", "destination", "driveId"];
const ID_KEYS: [&str; 4] = ["id", "ids", "parents", "destinationSpreadsheetId"];

#[derive(Debug, Default)]
pub struct Effects {
    /// The Discovery id, or a web request's verb and origin.
    pub method: String,
    /// Every class that it belongs to. A gated write is also a write.
    pub classes: BTreeSet<Class>,
    /// Whether it sends mail or has Google send some, which the no-send settings forbid.
    pub mails: bool,
    /// The ids of what it acts on.
    pub resources: Vec<String>,
    pub reaches: BTreeSet<Recipient>,
    /// Why `reaches` may not be everyone. These are the host's words alone.
    pub unbounded: BTreeSet<String>,
    /// What a person needs to judge it. This is content, so it is never logged.
    pub facts: Vec<(&'static str, String)>,
}

/// Addresses and domains are plain ASCII in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recipient {
    Anyone,
    Domain(String),
    Address(String),
}

impl Effects {
    pub fn new(method: impl Into<String>, class: Class) -> Self {
        Self { method: method.into(), classes: [class.min(Class::Write), class].into(), ..Self::default() }
    }

    /// What the method and ids alone say.
    pub fn of(request: &GoogleRequest) -> Self {
        let method = request.method;
        let in_path = method.params.iter().filter(|param| param.in_path).map(|param| param.name);
        let names = in_path.filter(|name| !matches!(*name, "userId" | "range")).chain(ID_PARAMS);
        let mut resources: Vec<_> = names.filter_map(|name| request.param(name)).map(str::to_owned).collect();
        for key in ID_KEYS {
            each_scalar(key, &body(request)[key], &mut |_, id| {
                resources.extend(id.as_str().map(str::to_owned))
            });
        }
        Self { mails: method.class == Class::GmailSend, resources, ..Self::new(method.id, method.class) }
    }

    pub fn cannot_bound(&mut self, reason: impl Into<String>) {
        self.unbounded.insert(reason.into());
    }

    pub(super) fn notify(&mut self) {
        self.classes.insert(Class::Notify);
        self.mails = true;
    }

    pub(super) fn reach_address(&mut self, address: &str) {
        self.reach(Recipient::address(address));
    }

    /// The grantee of a Drive permission or a calendar rule.
    pub(super) fn reach_grantee(&mut self, kind: &str, address: &str, domain: &str) {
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

    pub fn note(&mut self, label: &'static str, value: &str) {
        if !value.is_empty() {
            self.facts.push((label, value.to_owned()));
        }
    }
}

impl Recipient {
    /// Only the plainest form is taken. Quotes, `%`, `!` and encoded words can each route mail elsewhere.
    pub fn address(text: &str) -> Option<Self> {
        let (local, domain) = text.split_once('@')?;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-'=#&/".contains(&byte);
        let plain = (1..=128).contains(&local.len()) && local.bytes().all(is_plain) && is_domain(domain);
        plain.then(|| Self::Address(text.to_ascii_lowercase()))
    }

    pub fn domain(text: &str) -> Option<Self> {
        is_domain(text).then(|| Self::Domain(text.to_ascii_lowercase()))
    }

    /// Whether allowing `self` allows `other`. A domain does not cover its subdomains.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Domain(domain), Self::Address(address)) => address.split('@').nth(1) == Some(domain),
            _ => self == other,
        }
    }
}

fn is_domain(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    text.len() <= 253 && text.contains('.') && text.split('.').all(is_label)
}

impl fmt::Display for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anyone => f.write_str("anyone"),
            Self::Domain(domain) => write!(f, "@{domain}"),
            Self::Address(address) => f.write_str(address),
        }
    }
}
