//! `gatehouse config show`: the settings in force, and where each came from.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use gatehouse_gateway::Gateway;
use serde_json::json;

use super::launch::{BAKED_PROFILE, Launch};
use super::terminal::{headed, print};
use crate::config::{Flags, credentials, files, journal};

/// A setting's name, value and source.
type Row = [String; 3];

/// Flags that choose a command or its output, and so are not settings.
const NOT_SETTINGS: [&str; 7] = ["help", "help-all", "list-tools", "format", "json", "no-lean", "home"];

/// Any other switch is off by default, and any other flag has no value.
const DEFAULTS: [(&str, &str); 19] = [
    ("--allow-tool", "all"),
    ("--include-tools", "all"),
    ("--services", "all"),
    ("--enable-commands", "all"),
    ("--enable-commands-exact", "all"),
    ("--allow-recipient", "anyone"),
    ("--within", "everything"),
    ("--write-within", "everything"),
    ("--undo-keep", journal::DEFAULT_KEEP),
    ("--undo-max-size", journal::DEFAULT_SIZE),
    ("--file-maintenance-tools", "off"),
    ("--auth", "oauth"),
    ("--client", gatehouse_auth::DEFAULT_CLIENT),
    ("GATEHOUSE_LOG", "warn"),
    ("GATEHOUSE_PROXY", "the system's"),
    ("GATEHOUSE_DRIVE_FOLDER_ID", "none"),
    ("GATEHOUSE_GMAIL_INCLUDE_ATTACHMENTS", "false"),
    ("GATEHOUSE_GMAIL_USE_INDEXED_ATTACHMENT_IDS", "false"),
    ("GATEHOUSE_GMAIL_AUTO_FROM_ADDRESSED_ALIAS", "false"),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the directories in use, and each setting with its value and source. Secrets are hidden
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
        let (mut rows, mut fence) = (given(launch), Vec::new());
        // Settings that would stop a server are when this command is needed most.
        let outcome = async { decide(launch, &*launch.gateway()?, &mut rows, &mut fence).await }.await;
        match outcome {
            Ok(()) => add_defaults(launch, &mut rows)?,
            Err(error) => rows.push(["error".into(), format!("{error:#}"), "the settings above".into()]),
        }
        if launch.flags.wants_json() {
            let mut report = json!({
                "directories": directories.map(|[name, path]| (name, path)).collect::<serde_json::Value>(),
                "settings": rows.into_iter()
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
        let rows = rows.into_iter().map(|[name, value, source]| [name, source, value]);
        let directories = headed(["DIRECTORY", "PATH"], directories);
        let rows = headed(["SETTING", "FROM", "VALUE"], rows);
        let fence =
            (!fence.is_empty()).then(|| format!("\n\n{}", headed(["ACCOUNT", "FENCE", "DECISION"], fence)));
        let fence = fence.unwrap_or_default();
        print(format_args!("{directories}\n\n{rows}{fence}"))
    }
}

/// What the operator has set, in the order of precedence.
fn given(launch: &Launch) -> Vec<Row> {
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
    rows.extend(BAKED_PROFILE.map(|text| ["--safety-profile", text, "the build"].map(String::from)));
    rows
}

/// Adds what follows from those for each account. Google is asked only if a fence is set.
async fn decide(launch: &Launch, gateway: &Gateway, rows: &mut Vec<Row>, fence: &mut Vec<Row>) -> Result<()> {
    let setup = launch.setup()?;
    let sources = credentials::sources(&launch.flags, &launch.settings, &setup)?;
    let (are_several, given) = (sources.len() > 1, rows.len());
    for source in sources {
        let mut decided = setup.report(&source)?;
        let account = gateway.account(source.value, gateway.files.clone(), false)?;
        let label = setup.named(&setup.store.index().unwrap_or_default(), launch.settings.account.as_deref());
        let address = account.credentials.address().or(label.map(|label| label.value));
        decided.extend(gateway.rules.report(address.as_deref(), &account.policy));
        let address = address.unwrap_or("-".to_owned());
        for [name, value, source] in decided {
            if rows[..given].iter().any(|row| sets(row, &name) && row[1] == value) {
                continue;
            }
            if let Some(flag) = rows[..given].iter_mut().find(|row| row[0] == name && value == "false") {
                flag[2] = format!("command line, overridden by {source}");
            }
            rows.push([name, value, if are_several { format!("{source}, for {address}") } else { source }]);
        }
        if !account.policy.fence().is_empty() {
            let explained = gateway.explain_fence(&account).await;
            fence.extend(explained.into_iter().map(|[name, decision]| [address.clone(), name, decision]));
        }
    }
    Ok(())
}

/// Every flag is listed, so a new one cannot be left out.
fn add_defaults(launch: &Launch, rows: &mut Vec<Row>) -> Result<()> {
    let settings = &launch.settings;
    let zone = jiff::tz::TimeZone::system();
    let mut values = vec![
        ("--file-access", format!("{:?}", files::default_mode(&launch.flags, settings)).to_lowercase()),
        ("--file-root", settings.paths.data.join("exchange").display().to_string()),
        ("--timeout-seconds", settings.timeout.as_secs().to_string()),
        ("--max-output-bytes", settings.max_output_bytes.to_string()),
        ("--cache", if settings.cache.keeps_content { "disk" } else { "memory" }.to_owned()),
        ("GATEHOUSE_CACHE_TTL", settings.cache.ttl_seconds.to_string()),
        ("GATEHOUSE_CALENDAR_CONCURRENCY", settings.calendar_concurrency.to_string()),
        ("GATEHOUSE_TIMEZONE", zone.iana_name().unwrap_or("the system's").to_owned()),
    ];
    values.extend(launch.setup()?.values());
    values.extend(DEFAULTS.map(|(name, value)| (name, value.to_owned())));
    let command = Flags::augment_args(clap::Command::new(""));
    let flags = command.get_arguments().filter(|arg| !arg.is_hide_set()).filter_map(|arg| {
        let flag = format!("--{}", arg.get_long().filter(|long| !NOT_SETTINGS.contains(long))?);
        let unset = if arg.get_action().takes_values() { "none" } else { "false" };
        let value = values.iter().find(|(name, _)| *name == flag).map_or(unset, |(_, value)| value);
        Some((flag, value.to_owned()))
    });
    for (name, value) in flags.chain(values.iter().map(|(name, value)| (name.to_string(), value.clone()))) {
        if !rows.iter().any(|row| sets(row, &name)) {
            rows.push([name, value, "default".to_owned()]);
        }
    }
    Ok(())
}

/// Whether `row` is the setting `name`, as a flag, a variable or a key of the config.
fn sets([given, ..]: &Row, name: &str) -> bool {
    let variable = variable_of(name);
    *given == name || *given == variable || variable_of(&format!("--{given}")) == variable
}

/// The variable that gives way to `flag`, if there is one by that name.
fn variable_of(flag: &str) -> String {
    match flag {
        "--include-tools" => "GATEHOUSE_TOOLS".to_owned(),
        "--default_timezone" => "GATEHOUSE_TIMEZONE".to_owned(),
        "--file-root" => "GATEHOUSE_FILE_ROOTS".to_owned(),
        _ => flag.replace("--", "GATEHOUSE_").replace('-', "_").to_uppercase(),
    }
}
