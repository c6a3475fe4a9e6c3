//! The addresses that the account may send from.

use gatehouse_sdk::{Class, Error, Request, Result, args, context};
use serde::Deserialize;

use crate::api;
use crate::message::Message;
use crate::message::address::{self, Mailbox};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Senders {
    send_as: Vec<Alias>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Alias {
    send_as_email: String,
    display_name: Option<String>,
    is_primary: bool,
    verification_status: Option<String>,
}

impl Alias {
    /// Gmail gives no status for the account's own address, or for an alias within its Workspace.
    fn is_usable(&self) -> bool {
        self.verification_status.as_deref().is_none_or(|status| status != "pending")
    }

    fn mailbox(&self) -> Mailbox {
        Mailbox {
            name: self.display_name.clone().filter(|name| !name.is_empty()),
            email: self.send_as_email.clone(),
        }
    }
}

/// The `from` argument.
pub fn requested(from: &Option<String>) -> Result<Option<String>> {
    args::given(from).map(|from| address::one_line("from", from).map(str::to_owned)).transpose()
}

impl Senders {
    pub fn request() -> Request<'static> {
        Request::google("gmail.users.settings.sendAs.list")
    }

    /// A grant that can only compose or send cannot list aliases. It still sends as the account.
    pub fn of(answer: Result<Self>) -> Result<Self> {
        match answer {
            Err(error) if error.status() == Some(403) && error.class() == Class::AuthRequired => {
                let own = |send_as_email| Alias { send_as_email, is_primary: true, ..Alias::default() };
                Ok(Self { send_as: context::account().map(own).into_iter().collect() })
            }
            answer => answer,
        }
    }

    fn find(&self, mailbox: &Mailbox) -> Option<&Alias> {
        self.send_as.iter().find(|alias| mailbox.is(&alias.send_as_email))
    }

    pub fn includes(&self, mailbox: &Mailbox) -> bool {
        self.find(mailbox).is_some()
    }

    /// The From header. Without one, Gmail puts in the account's address.
    pub fn choose(&self, requested: Option<&str>, parent: Option<&Message>) -> Result<Option<Mailbox>> {
        if let Some(requested) = requested {
            return self.verified(requested).map(Some);
        }
        let addressed =
            parent.filter(|_| api::switch("gmail_auto_from_addressed_alias")).and_then(|parent| {
                let recipients = [parent.addresses("To"), parent.addresses("Cc")].concat();
                recipients.iter().filter_map(|recipient| self.find(recipient)).find(|alias| alias.is_usable())
            });
        Ok(addressed.or_else(|| self.send_as.iter().find(|alias| alias.is_primary)).map(Alias::mailbox))
    }

    /// Gmail would silently put the account's address in place of any other.
    fn verified(&self, requested: &str) -> Result<Mailbox> {
        let refusal = |why: &str| {
            Error::failed(format!("invalid --from address: it {why}"))
                .with_hint("gmail_get_settings lists the aliases that the account can send from.")
        };
        let given = address::parse("from", Some(requested)).unwrap_or_default();
        let [given] = given.as_slice() else { return Err(refusal("is not one address")) };
        let alias = self.find(given).ok_or_else(|| refusal("is not one of the account's aliases"))?;
        if !alias.is_usable() {
            return Err(refusal("is not verified"));
        }
        let stored = alias.mailbox();
        Ok(Mailbox { name: given.name.clone().or(stored.name), ..stored })
    }
}
