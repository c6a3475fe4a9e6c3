//! The accounts that one server offers, each under its own policy.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::choose::Chooser;
use super::credentials::Source;
use super::setup::{Setup, Why, because};
use super::{Credentials, scopes, tool};
use crate::call::{Account, Gateway};
use crate::catalog::{Catalog, Tool, schema};
use crate::failure::Failure;

const ARGUMENT: &str = "account";

pub struct Accounts {
    /// Never empty. Each comes with the reason for its kind of credentials.
    pub(super) served: Vec<Why<Arc<Account>>>,
    /// Whether each call must name its account. There is no default, so none can act on the wrong one.
    by_argument: bool,
}

impl Accounts {
    /// Those that the operator chose. `in_chat` lets `google_authenticate` be offered. No keyring is opened.
    pub fn new(gateway: &Gateway, in_chat: bool) -> Result<Self> {
        Self::with_setup(gateway, &Setup::new(&gateway.settings)?, in_chat)
    }

    /// A team server's user.
    pub fn one(account: Arc<Account>) -> Self {
        Self { served: vec![because(account, "they signed in to this server")], by_argument: false }
    }

    pub(super) fn with_setup(gateway: &Gateway, setup: &Arc<Setup>, in_chat: bool) -> Result<Self> {
        let Gateway { settings, catalog, rules, .. } = gateway;
        let listed = &settings.sign_in.accounts;
        let serve = |Why { value: source, why }: Why<Source>| {
            let address = source.proven_address();
            let stored = matches!(source, Source::Stored(_));
            ensure!(
                !(stored && address.is_none() && rules.varies_by_account()),
                "resolve account for MCP policy: missing --account"
            );
            let policy = rules.for_account(address.as_deref())?;
            let mut credentials = Credentials::new(source, scopes::needed(&policy, catalog));
            credentials.in_chat = in_chat && stored && policy.offers_newer_tools();
            Ok(because(Account::new(credentials, policy, gateway.files.clone()), why))
        };
        if let Some(token) = &settings.access_token {
            ensure!(
                listed.is_empty(),
                "--accounts needs stored sign-ins, but a direct token or --demo has one account"
            );
            let direct =
                because(Source::Direct(token.into(), settings.account.clone()), "an access token was given");
            return Ok(Self { served: vec![serve(direct)?], by_argument: false });
        }
        let index = &setup.store.index()?;
        if listed.is_empty() {
            let named = setup.named(index, settings.account.as_deref()).map(|named| named.value);
            let source = Chooser { setup, index, named: named.as_deref() }.source()?;
            return Ok(Self { served: vec![serve(source)?], by_argument: false });
        }
        let mut accounts = Self { served: Vec::new(), by_argument: true };
        for typed in listed.iter().filter(|typed| !typed.trim().is_empty()) {
            let named = setup.named(index, Some(typed)).map(|named| named.value);
            let Some(named) = named.filter(|named| named.contains('@')) else {
                bail!(
                    "--accounts takes addresses and aliases, and {typed:?} is neither; `host auth list` shows them"
                );
            };
            let source = Chooser { setup, index, named: Some(&named) }.source()?;
            ensure!(
                source.value.proven_address().as_ref() == Some(&named),
                "--accounts needs stored sign-ins or a service account's key, but ADC has one account"
            );
            if accounts.by_address(&named).is_none() {
                accounts.served.push(serve(source)?);
            }
        }
        ensure!(!accounts.served.is_empty(), "--accounts must name at least one account");
        let has_own = |tool: &&Arc<Tool>| tool.arguments().fields.iter().any(|field| field.name == ARGUMENT);
        if let Some(tool) = accounts.offered(catalog).find(has_own) {
            bail!(
                "{} has its own `account` argument, so it cannot be offered with --accounts",
                tool.spec.name
            );
        }
        Ok(accounts)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Account>> {
        self.served.iter().map(|served| &served.value)
    }

    pub fn first(&self) -> &Arc<Account> {
        &self.served[0].value
    }

    /// Whether a server may start: one account with tools is enough.
    pub fn admit_server(&self, catalog: &Catalog) -> Result<(), Failure> {
        let verdicts = self.iter().map(|account| account.policy.admit_server(catalog));
        verdicts.reduce(Result::or).unwrap_or(Ok(()))
    }

    /// The tools that at least one account may use.
    pub fn offered<'a>(&'a self, catalog: &'a Catalog) -> impl Iterator<Item = &'a Arc<Tool>> {
        catalog.tools().iter().filter(move |tool| self.iter().any(|account| offers(account, catalog, tool)))
    }

    /// Those, and the tools that only wait for the operator's approval.
    pub fn listed<'a>(&'a self, catalog: &'a Catalog) -> impl Iterator<Item = &'a Arc<Tool>> {
        let waiting = self.first().policy.listed(catalog).filter(|tool| tool.is_pending());
        self.offered(catalog).chain(waiting)
    }

    /// The tool's input schema. Its `account` lists only the accounts that may use it.
    pub fn schema(&self, catalog: &Catalog, tool: &Tool) -> Map<String, Value> {
        let mut schema = schema::of_record(&tool.arguments());
        if self.by_argument {
            schema.entry("properties").or_insert(json!({}))[ARGUMENT] = json!({"type": "string", "enum": self.addresses(catalog, tool), "description": "The Google account to use."});
            if let Value::Array(required) = schema.entry("required").or_insert(json!([])) {
                required.push(ARGUMENT.into());
            }
        }
        schema
    }

    /// The tool and the account for a call. It takes `account` out of the arguments.
    pub fn route<'a>(
        &self,
        catalog: &'a Catalog,
        name: &str,
        arguments: &mut Map<String, Value>,
    ) -> Result<(&'a Arc<Tool>, Arc<Account>), Failure> {
        let usable = |tool: &&Arc<Tool>| self.iter().any(|account| offers(account, catalog, tool));
        let Some(tool) = catalog.find(name).filter(usable) else {
            return Err(self.first().policy.find(catalog, name).err().unwrap_or_else(tool::not_offered));
        };
        if !self.by_argument {
            return Ok((tool, self.first().clone()));
        }
        let given = arguments.shift_remove(ARGUMENT).unwrap_or_default();
        let account = given.as_str().and_then(|address| self.by_address(address.trim()));
        let problem = match account {
            Some(account) if offers(account, catalog, tool) => return Ok((tool, account.clone())),
            Some(_) => format!("that account's policy does not offer {name}"),
            None if given.is_null() => "account is required".to_owned(),
            None => "that account is not offered".to_owned(),
        };
        Err(Failure::bad_arguments(format!(
            "{problem}; {name} takes as account: {}",
            self.addresses(catalog, tool).join(", ")
        )))
    }

    fn by_address(&self, address: &str) -> Option<&Arc<Account>> {
        self.iter().find(|account| {
            account.credentials.address().is_some_and(|own| own.eq_ignore_ascii_case(address))
        })
    }

    fn addresses(&self, catalog: &Catalog, tool: &Tool) -> Vec<String> {
        let allowed = self.iter().filter(|account| offers(account, catalog, tool));
        allowed.filter_map(|account| account.credentials.address()).collect()
    }
}

fn offers(account: &Account, catalog: &Catalog, tool: &Tool) -> bool {
    let allowed = account.policy.decide(tool).is_ok();
    if tool.spec.name != tool::NAME {
        return allowed;
    }
    account.credentials.in_chat && (allowed || tool::lacks_consent(account, catalog))
}
