//! The flags that shape the policy.

use gatehouse_packer::Class;

const NARROWING: &str = "Further limits";

#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "policy")]
pub struct Flags {
    /// Allow undoable edits and mail to known people; ask for the rest
    #[arg(long, global = true, help_heading = "Permissions")]
    pub assistant: bool,
    /// Offer tools that change things
    #[arg(long, global = true, help_heading = "Permissions")]
    pub allow_write: bool,
    /// Also allow sending mail
    #[arg(long, global = true, help_heading = "Permissions")]
    pub allow_gmail_send: bool,
    /// Also allow giving others access
    #[arg(long, global = true, help_heading = "Permissions")]
    pub allow_share: bool,
    /// Also allow invitations, updates to guests, and mentions
    #[arg(long, global = true, help_heading = "Permissions")]
    pub allow_notify: bool,
    /// Also allow destroying mail, drafts and labels, with --force
    #[arg(long, global = true, help_heading = "Permissions", hide_short_help = true)]
    pub allow_gmail_delete: bool,
    /// Also allow destroying files, calendars and comments, with --force
    #[arg(long, global = true, help_heading = "Permissions", hide_short_help = true)]
    pub allow_delete: bool,
    /// Confirm permanent deletion. With a command such as `undo`, answer yes to its question
    #[arg(long, short = 'y', aliases = ["yes", "assume-yes"], global = true, help_heading = "Permissions", hide_short_help = true)]
    pub force: bool,
    /// Offer only these tools: by name, by service, or `read` or `write`
    #[arg(long, alias = "tool", global = true, value_name = "SELECTOR,...", help_heading = "Permissions")]
    pub allow_tool: Vec<String>,

    /// Offer only tools that read, whatever other flags or the config allow
    #[arg(long, global = true, help_heading = NARROWING, hide_short_help = true)]
    pub readonly: bool,
    /// Refuse to send mail or to have Google notify anyone
    #[arg(long, global = true, help_heading = NARROWING, hide_short_help = true)]
    pub gmail_no_send: bool,
    /// Use only these services, such as gmail,calendar
    #[arg(long, global = true, value_name = "SERVICE,...", help_heading = NARROWING, hide_short_help = true)]
    pub services: Vec<String>,
    /// Like --allow-tool, but letter case is ignored and an empty list means all tools
    #[arg(long, global = true, value_name = "SELECTOR,...", help_heading = NARROWING, hide_short_help = true)]
    pub include_tools: Vec<String>,
    /// Offer all tools where only gog's 27 would be: under `gatehouse mcp` or a policy in gog's config
    #[arg(long, global = true, help_heading = NARROWING, hide_short_help = true)]
    pub all_tools: bool,
    /// Run only tools whose command id (see `explain`) is one of these or below one, such as gmail.drafts
    #[arg(long, global = true, value_name = "ID,...", help_heading = NARROWING, hide_short_help = true)]
    pub enable_commands: Vec<String>,
    /// Run only tools whose command id is exactly one of these
    #[arg(long, global = true, value_name = "ID,...", help_heading = NARROWING, hide_short_help = true)]
    pub enable_commands_exact: Vec<String>,
    /// Refuse tools whose command id is one of these or below one, such as gmail.send
    #[arg(long, global = true, value_name = "ID,...", help_heading = NARROWING, hide_short_help = true)]
    pub disable_commands: Vec<String>,
    /// Run only what this profile permits: readonly, agent-safe, full, or a YAML file
    #[arg(long, global = true, value_name = "PROFILE", help_heading = NARROWING, hide_short_help = true)]
    pub safety_profile: Vec<String>,
}

impl Flags {
    /// The classes that the `--allow-*` flags ask for. Those of `--assistant` are not among them.
    pub fn classes(&self) -> impl Iterator<Item = Class> {
        let asked = [
            (Class::Write, self.allow_write),
            (Class::GmailSend, self.allow_gmail_send),
            (Class::GmailDelete, self.allow_gmail_delete),
            (Class::Share, self.allow_share),
            (Class::Delete, self.allow_delete),
            (Class::Notify, self.allow_notify),
        ];
        asked.into_iter().filter_map(|(class, on)| on.then_some(class))
    }
}

/// The flag that grants `class`.
pub fn granting(class: Class) -> String {
    format!("--allow-{}", class.name().replace('_', "-"))
}
