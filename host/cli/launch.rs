//! Wiring: from the settings to the libraries that a subcommand needs.

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::Result;
use gatehouse_auth::{Setup, Source, Why};
use gatehouse_catalog::Catalog;
use gatehouse_egress::{Egress, Web};
use gatehouse_gateway::journal::Journals;
use gatehouse_gateway::{Accounts, Cache, Gateway, GatewayOptions, OutputOptions};
use gatehouse_policy::{FileTools, Inputs, PolicyVariables, Rules};
use gatehouse_sandbox::{Sandbox, SandboxOptions};
use gatehouse_server::Server;

use super::demo::{self, Demo};
use super::warm;
use crate::config::{
    Config, Flags, Form, Settings, Var, credentials, files, journal, origin, read_file, sign_in,
};
use crate::logging;

/// A safety profile's name or YAML, fixed when the program was built.
pub const BAKED_PROFILE: Option<&str> = option_env!("GATEHOUSE_BAKED_PROFILE");

pub struct Launch {
    pub flags: Flags,
    pub settings: Arc<Settings>,
    pub demo: Option<Demo>,
}

impl Launch {
    pub fn new(flags: Flags) -> Result<Self> {
        let mut settings = Settings::resolve(&flags)?;
        // The process that compiles plugins would repeat the server's warnings.
        if flags.compile.is_empty() {
            logging::start(&settings.variables)?;
        }
        settings.warn_of_unknown_names();
        let demo = if flags.demo { Some(Demo::start()?) } else { None };
        if let Some(demo) = &demo {
            _ = writeln!(io::stderr(), "{}", demo::NOTICE);
            settings.google_endpoint = Some(demo.url.parse()?);
            settings.access_token = Some(demo.token.clone());
            settings.account = Some(demo.account.to_owned());
        }
        Ok(Self { flags, settings: Arc::new(settings), demo })
    }

    /// Everything that running tools needs.
    pub fn gateway(&self) -> Result<Arc<Gateway>> {
        let (settings, plugins) = (&self.settings, &self.flags.plugins);
        let catalog = plugins.catalog(&settings.with, &settings.paths.plugins)?;
        let (files, file_tools) = files::policy(&self.flags, settings)?;
        let rules = self.rules(&catalog, file_tools)?;
        let (paths, dry_run, max_bytes) =
            (settings.paths.clone(), rules.dry_run(), settings.max_output_bytes);
        let sandbox = Sandbox::new(SandboxOptions {
            cache: paths.cache.join("compiled"),
            time_zone: settings.time_zone.clone(),
            settings: settings.plugin_settings.clone(),
            max_output_bytes: max_bytes,
            dry_run,
            lean: settings.lean,
            logs_third_parties: plugins.allow_unsigned,
        });
        let egress = Arc::new(Egress::new(
            settings.google_endpoint.clone(),
            settings.quota_project.clone(),
            settings.calendar_concurrency,
            Web::new(plugins.allowed_origins.clone(), settings.network.clone()),
            if settings.demo { None } else { Some(sign_in::store(settings)?) },
        ));
        let options = GatewayOptions {
            state: paths.state.clone(),
            origin: origin::of(&self.flags, settings),
            timeout: settings.timeout,
            dry_run,
            output: OutputOptions {
                max_bytes,
                wrap_cells: settings.wrap_cells,
                lean: settings.lean,
                projection: settings.projection.clone(),
            },
            journals: Journals::new(journal::options(&self.flags, settings)?, &paths.state),
            account_label: settings.account.clone(),
            announces_direct_token: !settings.demo && !settings.lean,
            no_send: Box::new(move || Config::load(&paths)?.no_send()),
        };
        let (files, cache, (audit, waiting)) =
            (Arc::new(files), Cache::new(&settings.cache), Default::default());
        Ok(Arc::new(Gateway { options, catalog, rules, files, sandbox, egress, cache, audit, waiting }))
    }

    pub fn setup(&self) -> Result<Arc<Setup>> {
        sign_in::setup(&self.flags, &self.settings)
    }

    /// The accounts that the operator chose. Only a server on stdio can open a browser to sign in from the chat.
    pub fn accounts(&self, gateway: &Gateway, as_server: bool) -> Result<Accounts> {
        let in_chat = as_server && self.flags.form == Form::Usual;
        let account = |source: Why<Source>| gateway.account(source.value, gateway.files.clone(), in_chat);
        let sources = credentials::sources(&self.flags, &self.settings, &self.setup()?)?;
        let mut served = sources.into_iter().map(account).collect::<Result<Vec<_>>>()?;
        if self.flags.accounts.is_empty() {
            return Ok(Accounts::one(served.remove(0)));
        }
        Accounts::by_argument(served, &gateway.catalog)
    }

    /// The MCP server for those accounts.
    pub async fn server(&self) -> Result<Server> {
        let gateway = self.gateway()?;
        let accounts = self.accounts(&gateway, true)?;
        accounts.admit_server(&gateway.catalog)?;
        accounts.admit_fences(&gateway).await?;
        warm::in_background(&gateway, accounts.offered(&gateway.catalog));
        for account in accounts.iter() {
            tokio::spawn(gateway.clone().withdraw_abandoned_links(account.clone()));
        }
        tokio::spawn(gateway.options.journals.clone().sweep());
        if accounts.iter().any(|account| account.policy.guards().asks()) {
            // Listing deletes the content of what has expired.
            let holds = accounts.first().holds.clone();
            tokio::spawn(async move { holds.list().await });
        }
        Ok(Server::new(gateway, accounts))
    }

    fn rules(&self, catalog: &Catalog, files: FileTools) -> Result<Rules> {
        let Settings { variables, config, .. } = &*self.settings;
        // A mistake in these settings should stop the start, and not the first mail.
        config.no_send()?;
        let setting =
            |var| variables.get(var).map(|given| (given.to_string(), given.value.trim().to_owned()));
        let inputs = Inputs {
            flags: &self.flags.policy,
            guards: &self.flags.guard,
            gog_form: self.flags.form == Form::Gog,
            team: self.flags.form == Form::Team,
            dry_run: self.flags.dry_run,
            variables: PolicyVariables {
                enable_commands: setting(Var::EnableCommands),
                enable_commands_exact: setting(Var::EnableCommandsExact),
                disable_commands: variables.texts(Var::DisableCommands),
                safety_profiles: variables.texts(Var::SafetyProfile),
                include_tools: setting(Var::Tools),
                services: setting(Var::Services),
                readonly: variables.switch(Var::Readonly)? == Some(true),
                gmail_no_send: variables.switch(Var::GmailNoSend)? == Some(true),
            },
            block: config.get("mcp")?,
            block_is_gogs: config.is_inherited("mcp"),
            files,
            baked_profile: BAKED_PROFILE,
            read_profile: read_file,
        };
        Rules::new(&inputs, catalog)
    }
}
