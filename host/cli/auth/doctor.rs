//! `gatehouse auth doctor`.

use std::collections::HashSet;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::join_all;
use gatehouse_auth::{Entry, Setup, Source, Stored, TOKEN_ORIGIN, Why, is_undelegated};
use gatehouse_base::{Exit, Failure};
use gatehouse_egress::Egress;
use gatehouse_gateway::{Account, Gateway};
use gatehouse_google::{APIS, Api, scopes};
use serde::Serialize;
use serde_json::json;

use super::prompts::{answer, unlock};
use crate::cli::launch::Launch;
use crate::cli::terminal::table;
use crate::config::credentials;

#[derive(clap::Args)]
pub struct Command {
    /// Also test the connection to Google, get a token and make one read in each service
    #[arg(long)]
    check: bool,
}

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    ok: bool,
    value: String,
    /// The reason for the value, or what to do about a problem.
    detail: String,
}

fn fact(name: &'static str, value: impl ToString, detail: impl ToString) -> Finding {
    Finding { name, ok: true, value: value.to_string(), detail: detail.to_string() }
}

fn problem(name: &'static str, detail: impl ToString) -> Finding {
    Finding { ok: false, ..fact(name, "PROBLEM", detail) }
}

impl Command {
    /// Exits with 1 if anything is wrong.
    pub async fn run(&self, launch: &Launch, setup: &Arc<Setup>) -> Result<ExitCode> {
        let gateway = launch.gateway()?;
        let home = match &setup.home {
            Some(home) => format!("the home is {}", home.display()),
            None => "the platform's data directory".into(),
        };
        let mut findings = vec![fact("store", setup.store.directory.display(), home)];
        findings.extend(of_network(&gateway.egress));
        for Why { value: source, why } in credentials::sources(&launch.flags, &launch.settings, setup)? {
            let account = &gateway.account(source, gateway.files.clone(), false)?;
            let credentials = &account.credentials;
            findings.push(fact("method", credentials.source.kind(), why));
            match &credentials.source {
                Source::Stored(stored) => findings.extend(self.of_stored(launch, stored)?),
                _ => findings.push(fact("account", credentials.address().unwrap_or("unknown".into()), "")),
            }
            if self.check && !credentials.is_signed_out() {
                findings.extend(check(&gateway, account).await);
            }
            findings.extend(of_scopes(&gateway, account));
        }
        // Reads that worked have shown the way. Without them, only trying shows whether a proxy or CA is right.
        let network = gateway.egress.network();
        let is_set = network.proxy.is_some() || !network.authorities.is_empty();
        let is_in_doubt = if self.check { findings.iter().any(|finding| !finding.ok) } else { is_set };
        if is_in_doubt {
            findings.extend(test_the_way(&gateway).await);
        }
        let ok = findings.iter().all(|finding| finding.ok);
        let rows = findings.iter().map(|Finding { name, value, detail, .. }| {
            [name.to_string(), if detail.is_empty() { value.clone() } else { format!("{value}: {detail}") }]
        });
        answer(launch, json!({"ok": ok, "findings": findings}), table(rows))?;
        Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn of_stored(&self, launch: &Launch, stored: &Stored) -> Result<Vec<Finding>> {
        let (setup, entry) = (&stored.setup, stored.entry()?);
        let index = setup.store.index()?;
        let typed = launch.flags.accounts.iter().chain(&launch.settings.account);
        let named = typed
            .filter_map(|typed| setup.named(&index, Some(typed)))
            .find(|named| Some(&named.value) == stored.pinned.get());
        let account = named.or_else(|| setup.default_account(&index));
        let name = setup.client_name(&index, stored.pinned.get().map(String::as_str));
        let backend = match &entry {
            Some(Entry { token, signed_in_at, .. }) => {
                fact("backend", token.backend().name(), format!("the sign-in of {signed_in_at} is there"))
            }
            None => fact("backend", setup.store.vault.backend.name(), &setup.store.vault.backend_reason),
        };
        if let Some(entry) = entry.filter(|_| self.check) {
            unlock(launch, setup, entry.token.backend())?;
        }
        Ok(vec![
            account.map_or(problem("account", "none is named, and there is no default"), |found| {
                fact("account", found.value, found.why)
            }),
            fact("client", &name.value, &name.why),
            match setup.oauth_client(&index, &name.value) {
                Ok(Some(client)) => fact("client_id", client.value.id, client.why),
                Ok(None) => problem(
                    "client_id",
                    "OAuth client credentials missing. `gatehouse auth login` says how to get them.",
                ),
                Err(error) => problem("client_id", format!("{error:#}")),
            },
            backend,
        ])
    }
}

fn of_network(egress: &Egress) -> Vec<Finding> {
    let network = egress.network();
    let source = network.proxy.as_ref().map_or("the system's settings", |proxy| &proxy.why);
    let mut findings = vec![match network.proxy_for(&egress.url(TOKEN_ORIGIN, "/")) {
        Some(proxy) => fact("proxy", proxy, source),
        None => fact("proxy", "none", "set HTTPS_PROXY if this network needs one; --check tests the way"),
    }];
    findings.extend(network.authorities.iter().map(|added| fact("ca", &added.why, "")));
    findings
}

/// A filter can allow one of Google's hosts and block the next. That of a service that is off does not matter.
async fn test_the_way(Gateway { egress, catalog, .. }: &Gateway) -> Vec<Finding> {
    let methods = || catalog.tools().iter().flat_map(|tool| tool.methods());
    let in_use = APIS.iter().filter(|api| methods().any(|method| method.api_name() == api.name));
    let probes = in_use.map(|api| (api.probe_method().verb, api.probe_method().origin, api.probe.target));
    let mut seen = HashSet::new();
    let probes = [("POST", TOKEN_ORIGIN, "/token")].into_iter().chain(probes);
    let probes = probes.filter(|(_, origin, _)| seen.insert(egress.url(origin, "")));
    let reach = async |(verb, origin, target)| match egress.reach(verb, origin, target).await {
        Ok(()) => fact("network", egress.url(origin, ""), "Google answers"),
        Err(failure) => problem("network", format!("{}: {failure}", egress.url(origin, ""))),
    };
    join_all(probes.map(reach)).await
}

fn of_scopes(gateway: &Gateway, account: &Account) -> Vec<Finding> {
    let credentials = &account.credentials;
    let mut findings = vec![fact("needed", scopes::short_list(&credentials.needed), "")];
    findings.extend(credentials.granted().map(|granted| fact("granted", scopes::short_list(&granted), "")));
    let missing = account.missing_scopes(&gateway.catalog);
    if !missing.is_empty() {
        let failure = Failure::usage(format!("not granted: {}.", scopes::short_list(&missing)));
        findings.push(problem("scopes", credentials.with_remedy(failure, &missing)));
    }
    findings
}

async fn check(gateway: &Gateway, account: &Account) -> Vec<Finding> {
    let credentials = &account.credentials;
    let access = match credentials.access(None).await {
        Ok(access) => Some(access),
        // An administrator may have delegated other scopes, which each service then tries for itself.
        Err(failure) if is_undelegated(&failure) && matches!(credentials.source, Source::Service(_)) => None,
        Err(failure) => return vec![problem("token", failure)],
    };

    let methods: Vec<_> = account.policy.offered(&gateway.catalog).flat_map(|tool| &tool.uses).collect();
    let in_use = |api: &&&Api| methods.iter().any(|method| method.api_name() == api.name);
    let granted = access.as_ref().and_then(|access| access.scopes.as_ref()).unwrap_or(&credentials.needed);
    let read = async |&checked: &&'static Api| {
        let (method, api) = (checked.probe_method(), checked.name);
        if !scopes::permits(granted, method) {
            return fact(api, "not checked", "the scopes do not allow a read");
        }
        let token = &match credentials.token(method, &[]).await {
            Ok(token) => token,
            Err(failure) => return problem(api, failure),
        };
        match gateway.egress.probe(checked, token, credentials.quota_project()).await {
            Ok(_) => fact(api, "works", ""),
            Err(failure) if failure.http_status == Some(401) => {
                problem(api, credentials.explain_rejection(failure))
            }
            Err(failure) if failure.exit == Exit::AuthRequired => {
                problem(api, credentials.explain_scope(failure, method))
            }
            Err(failure) => problem(api, failure),
        }
    };
    let mut findings = join_all(APIS.iter().filter(in_use).map(read)).await;
    findings.extend(
        access.iter().flat_map(|access| &access.clock_warning).map(|warning| problem("clock", warning)),
    );
    findings
}
