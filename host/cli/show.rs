//! `gatehouse config show`: the settings in force, and where each came from.

use std::process::ExitCode;

use anyhow::Result;
use gatehouse_policy::assistant;
use serde_json::json;

use super::launch::Launch;
use super::terminal::{headed, print};
use crate::config::files;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the directories in use, and each setting with its source. Secrets are hidden
    Show,
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let settings = &launch.settings;
        let paths = &settings.paths;
        let mut directories = vec![
            ("config", &paths.config),
            ("data", &paths.data),
            ("cache", &paths.cache),
            ("state", &paths.state),
        ];
        directories
            .extend(paths.gog.iter().flat_map(|gog| [("gog_config", &gog.config), ("gog_data", &gog.data)]));
        let directories =
            directories.into_iter().map(|(name, path)| [name.to_owned(), path.display().to_string()]);
        let given = rows(launch).into_iter().chain(preset(launch)?);
        let fence = fence_rows(launch).await;
        if launch.flags.wants_json() {
            let mut report = json!({
                "directories": directories.map(|[name, path]| (name, path)).collect::<serde_json::Value>(),
                "settings": given
                    .map(|[name, value, source]| json!({"name": name, "value": value, "source": source}))
                    .collect::<Vec<_>>(),
            });
            if !fence.is_empty() {
                let row = |[account, name, decision]: &[String; 3]| json!({"account": account, "name": name, "decision": decision});
                report["fence"] = fence.iter().map(row).collect();
            }
            return print(format_args!("{report:#}"));
        }
        // The value goes last, since it can be a whole policy.
        let given = given.map(|[name, value, source]| [name, source, value]);
        let directories = headed(["DIRECTORY", "PATH"], directories);
        let given = headed(["SETTING", "FROM", "VALUE"], given);
        let fence =
            (!fence.is_empty()).then(|| format!("\n\n{}", headed(["ACCOUNT", "FENCE", "DECISION"], fence)));
        let fence = fence.unwrap_or_default();
        print(format_args!("{directories}\n\n{given}{fence}"))
    }
}

/// What each account's fence decides. Google is asked only if a fence is set.
async fn fence_rows(launch: &Launch) -> Vec<[String; 3]> {
    let is_flag = |flag: &str| ["--within", "--never", "--write-within"].contains(&flag);
    let is_key =
        |[_, value, _]: [String; 3]| ["within\":", "\"never\":"].iter().any(|key| value.contains(key));
    if !launch.flags.given.iter().any(|given| is_flag(&given.flag))
        && !launch.settings.config.describe().any(is_key)
    {
        return Vec::new();
    }
    let served = launch.gateway().and_then(|gateway| Ok((launch.accounts(&gateway, false)?, gateway)));
    let (accounts, gateway) = match served {
        Ok(served) => served,
        Err(error) => return vec![["-".to_owned(), "error".to_owned(), format!("{error:#}")]],
    };
    let mut rows = Vec::new();
    for account in accounts.iter().filter(|account| !account.policy.fence().is_empty()) {
        let address = account.credentials.address().unwrap_or("-".to_owned());
        let explained = gateway.explain_fence(account).await;
        rows.extend(explained.into_iter().map(|[name, decision]| [address.clone(), name, decision]));
    }
    rows
}

/// Name, value and source, in the order of precedence.
fn rows(launch: &Launch) -> Vec<[String; 3]> {
    let (settings, flags) = (&launch.settings, &launch.flags.given);
    let mut rows: Vec<_> =
        flags.iter().map(|given| [given.flag.clone(), given.shown(), "command line".to_owned()]).collect();
    for [name, value, source] in settings.variables.describe() {
        let winner =
            flags.iter().find(|given| variable_of(&given.flag) == name && !given.shown().trim().is_empty());
        let adds_up = ["GATEHOUSE_DISABLE_COMMANDS", "GATEHOUSE_SAFETY_PROFILE"].contains(&name.as_str());
        rows.push(match winner {
            Some(given) if !adds_up => [name, value, format!("{source}, overridden by {}", given.flag)],
            _ => [name, value, source],
        });
    }
    rows.extend(settings.config.describe());
    let file_access = files::default_mode(&launch.flags, settings);
    for (name, value) in [
        ("--file-access", format!("{file_access:?}").to_lowercase()),
        ("--file-maintenance-tools", "off".to_owned()),
        ("GATEHOUSE_LOG", "warn".to_owned()),
        ("--timeout-seconds", settings.timeout.as_secs().to_string()),
        ("--max-output-bytes", settings.max_output_bytes.to_string()),
        ("--cache", if settings.cache.keeps_content { "disk" } else { "memory" }.to_owned()),
        ("GATEHOUSE_CACHE_TTL", settings.cache.ttl_seconds.to_string()),
        ("GATEHOUSE_CALENDAR_CONCURRENCY", settings.calendar_concurrency.to_string()),
    ] {
        if !rows.iter().any(|row| row[0] == name || row[0] == variable_of(name)) {
            rows.push([name.to_owned(), value, "default".to_owned()]);
        }
    }
    rows
}

/// What `--assistant` stands for, if it is on.
fn preset(launch: &Launch) -> Result<Vec<[String; 3]>> {
    let block: Option<serde_json::Value> = launch.settings.config.get("mcp")?;
    if !launch.flags.policy.assistant && block.is_none_or(|block| block["assistant"] != true) {
        return Ok(Vec::new());
    }
    let policy = launch.gateway()?.rules.for_account(launch.settings.account.as_deref())?;
    let settings = assistant::settings(&policy.guards().budgets).into_iter();
    Ok(settings.map(|(name, value)| [name, value, "--assistant".to_owned()]).collect())
}

/// The variable that gives way to `flag`, if there is one by that name.
fn variable_of(flag: &str) -> String {
    match flag {
        "--include-tools" => "GATEHOUSE_TOOLS".to_owned(),
        "--file-root" => "GATEHOUSE_FILE_ROOTS".to_owned(),
        _ => flag.replace("--", "GATEHOUSE_").replace('-', "_").to_uppercase(),
    }
}
