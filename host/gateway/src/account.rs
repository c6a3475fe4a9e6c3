//! A Google account as this process serves it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use gatehouse_auth::Credentials;
use gatehouse_base::Failure;
use gatehouse_catalog::{Catalog, Tool};
use gatehouse_egress::Throttle;
use gatehouse_files::FilePolicy;
use gatehouse_google::{Recipient, Scopes, scopes};
use gatehouse_policy::{Policy, SIGN_IN_TOOL};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::holds::Holds;

use crate::fence::FenceMemory;
use crate::journal::Journal;

pub struct Account {
    pub credentials: Arc<Credentials>,
    pub policy: Policy,
    pub files: Arc<FilePolicy>,
    pub throttle: Arc<Throttle>,
    pub fence: FenceMemory,
    pub journal: Journal,
    pub holds: Holds,
    pub known_people: KnownPeople,
}

/// What Google has said of who the account is and whom it knows. A no about a person is never kept.
#[derive(Default)]
pub struct KnownPeople {
    pub(crate) address: OnceCell<Option<String>>,
    pub(crate) mailbox: OnceLock<String>,
    pub(crate) written_to: Mutex<BTreeSet<Recipient>>,
}

impl Account {
    /// What is not secret about the sign-in. It opens no keyring and calls nobody.
    pub fn status(&self, catalog: &Catalog) -> Value {
        json!({
            "account": self.credentials.address(),
            "auth_method": self.credentials.source.kind(),
            "signed_in": !self.credentials.is_signed_out(),
            "scopes": self.credentials.granted(),
            "missing_scopes": self.missing_scopes(catalog),
        })
    }

    /// What the offered tools need and the grant is known to lack.
    pub fn missing_scopes(&self, catalog: &Catalog) -> Scopes {
        match self.credentials.granted() {
            Some(granted) => scopes::missing(&granted, self.policy.methods(catalog)),
            None if self.credentials.is_signed_out() => self.credentials.needed.clone(),
            None => Scopes::new(),
        }
    }

    pub fn lacks_consent(&self, catalog: &Catalog) -> bool {
        self.credentials.is_signed_out() || !self.missing_scopes(catalog).is_empty()
    }

    /// The tool that signs in is offered whenever a sign-in is needed, even if the policy lists other tools.
    pub fn offers(&self, catalog: &Catalog, tool: &Tool) -> bool {
        let allowed = self.policy.decide(tool).is_ok();
        if tool.spec.name != SIGN_IN_TOOL {
            return allowed;
        }
        self.credentials.sign_in_tool.is_some() && (allowed || self.lacks_consent(catalog))
    }
}

pub fn sign_in_not_offered() -> Failure {
    Failure::refused(format!(
        "no tool named {SIGN_IN_TOOL:?} is offered: only a server on stdio that uses stored sign-ins has it. Run `gatehouse auth login`."
    ))
}
