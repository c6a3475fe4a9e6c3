//! `server://auth-status`: what is not secret about the sign-in. It opens no keyring and calls nobody.

use serde_json::{Value, json};

use super::{Accounts, Scopes, scopes};
use crate::call::Account;
use crate::catalog::Catalog;

pub const URI: &str = "server://auth-status";

pub fn report(accounts: &Accounts, catalog: &Catalog) -> Value {
    json!({
        "auth_method": accounts.first().credentials.source.kind(),
        "accounts": accounts.iter().map(|account| of_account(account, catalog)).collect::<Vec<_>>(),
        "files": accounts.first().files.status(),
    })
}

pub(super) fn of_account(account: &Account, catalog: &Catalog) -> Value {
    let credentials = &account.credentials;
    json!({
        "account": credentials.address(),
        "auth_method": credentials.source.kind(),
        "signed_in": !credentials.is_signed_out(),
        "scopes": credentials.granted(),
        "missing_scopes": missing_scopes(account, catalog),
    })
}

/// What the offered tools need and the grant is known to lack.
pub(super) fn missing_scopes(account: &Account, catalog: &Catalog) -> Scopes {
    let Some(granted) = account.credentials.granted() else {
        return if account.credentials.is_signed_out() {
            account.credentials.needed.clone()
        } else {
            Scopes::new()
        };
    };
    scopes::missing_under(&granted, &account.policy, catalog)
}
