//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use gatehouse_emulator::Emulator;
use gatehouse_packer::Class;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::auth::Credentials;
use crate::call::{Account, Caller, Gateway};
use crate::catalog::Catalog;
use crate::config::{self, Paths, Settings};
use crate::mcp;
use crate::policy::Policy;

#[derive(Parser)]
#[command(version)]
pub struct Flags {
    #[command(subcommand)]
    command: Option<Command>,
    #[arg(long, global = true)]
    list_tools: bool,
    #[arg(long, global = true)]
    demo: bool,
    #[arg(long, global = true)]
    account: Option<String>,
    #[arg(long, global = true)]
    access_token: Option<String>,
    #[arg(long, global = true, value_parser = config::google_endpoint)]
    google_endpoint: Option<url::Url>,
    #[arg(long, global = true, default_value_t = 60)]
    timeout_seconds: u32,
    #[arg(long, global = true, default_value_t = 102_400)]
    max_output_bytes: usize,
    #[arg(long, global = true)]
    plugins: Vec<PathBuf>,
    #[arg(long, global = true)]
    allow_unsigned: bool,
    #[arg(long, global = true)]
    allow_write: bool,
    #[arg(long, global = true)]
    allow_gmail_send: bool,
    #[arg(long, global = true)]
    allow_gmail_delete: bool,
    #[arg(long, global = true)]
    allow_share: bool,
    #[arg(long, global = true)]
    allow_delete: bool,
    #[arg(long, global = true)]
    allow_notify: bool,
    #[arg(long, global = true)]
    force: bool,
    #[arg(long, global = true)]
    dry_run: bool,
    #[arg(long, global = true)]
    wrap_untrusted: bool,
}

#[derive(Subcommand)]
enum Command {
    Call { tool: String, arguments: Option<String> },
}

pub async fn run(flags: Flags) -> Result<ExitCode> {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let demo = flags.demo.then(Emulator::demo);
    let cache = variable("GATEHOUSE_CACHE_DIR").map(PathBuf::from);
    let cache = cache.or_else(|| Some(PathBuf::from(variable("GATEHOUSE_HOME")?).join("cache")));
    let from_variables = [
        ("drive_folder_id", "DRIVE_FOLDER_ID"),
        ("gmail_include_attachments", "GOG_GMAIL_INCLUDE_ATTACHMENTS"),
        ("gmail_use_indexed_attachment_ids", "GOG_GMAIL_USE_INDEXED_ATTACHMENT_IDS"),
        ("gmail_auto_from_addressed_alias", "GOG_GMAIL_AUTO_FROM_ADDRESSED_ALIAS"),
    ];
    let mut settings = Settings {
        paths: Paths { cache: cache.or_else(|| Some(dirs::cache_dir()?.join("gatehouse"))) },
        account: flags.account,
        access_token: flags.access_token.or_else(|| variable("GATEHOUSE_ACCESS_TOKEN")),
        quota_project: None,
        google_endpoint: flags.google_endpoint,
        demo: flags.demo,
        dry_run: flags.dry_run,
        timeout: Duration::from_secs(flags.timeout_seconds.into()),
        max_output_bytes: flags.max_output_bytes,
        wrap_cells: flags.wrap_untrusted,
        plugin_dirs: flags.plugins,
        allow_unsigned: flags.allow_unsigned,
        time_zone: variable("GATEHOUSE_TIMEZONE").or_else(|| variable("GOG_TIMEZONE")),
        plugin_settings: from_variables
            .into_iter()
            .filter_map(|(key, name)| Some((key, variable(name)?)))
            .collect(),
    };
    if let Some(google) = &demo {
        settings.google_endpoint = Some(google.url().parse()?);
        settings.access_token = Some(google.token().to_string());
        settings.account = Some("me@example.com".into());
    }
    let granted = [
        true,
        flags.allow_write,
        flags.allow_gmail_send,
        flags.allow_gmail_delete,
        flags.allow_share,
        flags.allow_delete,
        flags.allow_notify,
    ];
    let allowed = Class::ALL.into_iter().zip(granted).filter_map(|(class, on)| on.then_some(class)).collect();
    let catalog = Catalog::load(&settings)?;
    let account = Account::new(Credentials::new(&settings), Policy { allowed });
    let gateway = Gateway::new(settings, catalog)?;
    if flags.list_tools {
        let entry = |tool: &crate::catalog::Tool| json!({"description": tool.spec.description, "name": tool.spec.name, "risk": tool.risk(), "service": tool.service});
        let tools: Vec<_> = account.policy.offered(&gateway.catalog).map(|tool| entry(tool)).collect();
        println!("{:#}", json!({"tools": tools}));
    } else if let Some(Command::Call { tool, arguments }) = flags.command {
        let tool = account.policy.find(&gateway.catalog, &tool)?;
        let arguments =
            serde_json::from_str(arguments.as_deref().unwrap_or("{}")).context("invalid JSON arguments")?;
        let caller = Caller { account: account.clone(), cancelled: CancellationToken::new(), progress: None };
        let envelope = gateway.call(tool, arguments, caller).await;
        println!("{:#}", envelope.json);
        return Ok(envelope.exit_code.into());
    } else {
        mcp::stdio::serve(mcp::Server { gateway, account }).await?;
    }
    Ok(ExitCode::SUCCESS)
}
