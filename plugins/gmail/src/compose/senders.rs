//! The addresses that the account may send from.

use gatehouse_sdk::value::{take_items, text};
use gatehouse_sdk::{Class, Error, Request, Result, Value, args, context};
use serde::Deserialize;

use crate::api::{self, Answers};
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
    is_default: bool,
    verification_status: Option<String>,
}

impl Alias {
    /// Gmail gives no status for the account's own address, or for an alias within its Workspace.
    fn is_usable(&self) -> bool {
        self.verification_status.as_deref().is_none_or(|status| status != "pending")
    }

    /// Gmail often has no name for the account's own address, and would send it bare.
    fn mailbox(&self, name: Option<String>) -> Mailbox {
        let email = self.send_as_email.clone();
        let name = name.or_else(|| self.display_name.clone().filter(|name| !name.is_empty()));
        Mailbox { name: name.or_else(|| self.is_primary.then(|| own_name(&email)).flatten()), email }
    }
}

/// The name in the account's profile, which only Drive tells. Without Drive, it is the name on recent sent mail.
/// Mail can leave without a name, so a failure here stops nothing.
fn own_name(email: &str) -> Option<String> {
    let may_ask_drive =
        context::granted_scopes().is_none_or(|all| all.iter().any(|scope| scope.contains("drive")));
    if may_ask_drive
        && let Ok(about) =
            Request::google("drive.about.get").param("fields", "user(displayName)").send_json::<Value>()
    {
        return about["user"]["displayName"]
            .as_str()
            .filter(|name| !name.is_empty() && *name != email)
            .map(Into::into);
    }
    let list = Request::google("gmail.users.messages.list").param("labelIds", "SENT").param("maxResults", 5);
    let sent = take_items(&mut list.param("q", format!("from:{email}")).send_json().ok()?, "messages");
    let header =
        |one: &Value| api::get_message(text(&one["id"]), "metadata").param("metadataHeaders", "From");
    let sent: Vec<Message> = Answers::to(sent.iter().map(header)).rest().ok()?;
    sent.iter()
        .flat_map(|message| message.addresses("From"))
        .filter(|from| from.is(email))
        .find_map(|from| from.name)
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
        // gog always sends from the account's own address.
        let default =
            self.send_as.iter().find(|alias| alias.is_default && alias.is_usable() && !api::is_gog_form());
        let primary = self.send_as.iter().find(|alias| alias.is_primary);
        Ok(addressed.or(default).or(primary).map(|alias| alias.mailbox(None)))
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
        Ok(alias.mailbox(given.name.clone()))
    }
}
