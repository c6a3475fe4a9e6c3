//! Limits by command id: gog's three command lists, and the rules of a safety profile.

use anyhow::{Result, bail, ensure};
use gatehouse_base::{Failure, entries};
use gatehouse_catalog::{Catalog, Tool};
use gatehouse_google::Method;
use gatehouse_packer::Class;

use crate::gog;

/// The id of the server itself.
const SERVER: &str = "mcp";

#[derive(Clone, Debug, Default)]
pub struct Commands {
    /// The safety profile that these come from, or `None` for the command lists.
    pub profile: Option<String>,
    /// Ids that are allowed with everything below them.
    pub allow: Vec<String>,
    pub allow_exact: Vec<String>,
    pub deny: Vec<String>,
    /// Services in which a profile denies a command that we know by no such id.
    pub doubtful_services: Vec<String>,
}

/// Whether `entry` is `id` or a whole-segment prefix of it.
pub fn covers(entry: &str, id: &str) -> bool {
    is_everything(entry)
        || id.strip_prefix(entry).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn is_everything(entry: &str) -> bool {
    matches!(entry, "*" | "all")
}

pub fn covers_a_tool(entry: &str, catalog: &Catalog) -> bool {
    entry == SERVER || catalog.tools().iter().any(|tool| covers(entry, &tool.spec.command))
}

/// The entries of one command list.
pub fn list(source: &str, values: &[String]) -> Result<Vec<String>> {
    let entries: Vec<_> = entries(values).map(str::to_lowercase).collect();
    ensure!(
        !entries.is_empty() || values.iter().all(|value| value.trim().is_empty()),
        "{source} must contain at least one command or be empty"
    );
    Ok(entries)
}

impl Commands {
    pub fn is_empty(&self) -> bool {
        self.allow.is_empty() && self.allow_exact.is_empty() && self.deny.is_empty()
    }

    /// gog has commands that we spell differently, so with newer tools an idle deny entry may be a hole.
    pub fn check_entries(&self, catalog: &Catalog, newer_tools_offered: bool) -> Result<()> {
        for entry in self.deny.iter().filter(|entry| !covers_a_tool(entry, catalog)) {
            if newer_tools_offered {
                bail!(
                    "--disable-commands entry {entry:?} matches no command, so it would block nothing. \
                     `gatehouse explain TOOL` prints a tool's id; `gatehouse mcp` offers only gog's tools."
                );
            }
            tracing::warn!("--disable-commands entry {entry:?} matches no command");
        }
        let is_id = |entry: &str| catalog.tools().iter().any(|tool| tool.spec.command == entry);
        let idle = self.allow.iter().filter(|entry| !covers_a_tool(entry, catalog));
        let idle_exact = self
            .allow_exact
            .iter()
            .filter(|entry| !is_everything(entry) && *entry != SERVER && !is_id(entry));
        for entry in idle.chain(idle_exact) {
            tracing::warn!("the allowed command {entry:?} matches no command");
        }
        Ok(())
    }

    /// A profile is about tools, so it stops the server only by naming it.
    pub fn admit_server(&self) -> Result<(), Failure> {
        match &self.profile {
            Some(_) if !self.deny.iter().any(|entry| entry == SERVER) => Ok(()),
            _ => self.admit_id(SERVER),
        }
    }

    pub fn admit_tool(&self, tool: &Tool) -> Result<(), Failure> {
        let id = &tool.spec.command;
        self.admit_id(id)?;
        if gog::has(tool) {
            return Ok(());
        }
        // Whoever wrote a profile for gog did not choose to allow what gog lacks.
        let named = self.allow.contains(id)
            || (self.allow.iter().any(|entry| covers(entry, id))
                && !self.doubtful_services.contains(&tool.service));
        if self.profile.is_some() && !named {
            return Err(self.unlisted(id));
        }
        tool.uses.iter().try_for_each(|method| self.admit_method(tool, method))
    }

    /// Keeps a newer tool, or a newer argument, from doing the job of a denied command or service.
    pub fn admit_method(&self, tool: &Tool, method: &Method) -> Result<(), Failure> {
        // Allowing one of gog's commands did not allow its newer arguments a second service.
        if gog::has(tool) && tool.service != method.service() {
            self.admit_id(method.service())?;
        }
        // Our own write tools read in order to write, and do not return what they read.
        let incidental = gog::has(tool) || (tool.writes() && method.class == Class::Read);
        if incidental && !tool.is_third_party() && tool.service == method.service() {
            return Ok(());
        }
        match gog::commands_like(method).chain([method.service()]).find(|id| self.denies(id)) {
            Some(id) => Err(self.denied_twin(tool, id)),
            None => Ok(()),
        }
    }

    /// Keeps a newer tool from causing mail while one of gog's two send commands is denied.
    pub fn admit_mail(&self, tool: &Tool) -> Result<(), Failure> {
        if gog::has(tool) {
            return Ok(());
        }
        ["gmail.send", "gmail.drafts.send"].into_iter().try_for_each(|id| self.admit_job(tool, id))
    }

    /// Keeps any tool from doing what the command `id` does, if that is blocked.
    pub fn admit_job(&self, tool: &Tool, id: &str) -> Result<(), Failure> {
        // A profile may deny the job under gog's id. Only the tool's exact id then allows it.
        let gogs_id = gog::other_id(id).filter(|_| !self.allow.contains(&tool.spec.command));
        if let Some(denied) = [id].into_iter().chain(gogs_id).find(|id| self.denies(id)) {
            return Err(self.denied_twin(tool, denied));
        }
        // Allowing a tool to label mail does not allow it to trash mail.
        if id == "gmail.trash" { self.admit_id(id) } else { Ok(()) }
    }

    fn denies(&self, id: &str) -> bool {
        self.deny.iter().any(|entry| covers(entry, id))
    }

    fn admit_id(&self, id: &str) -> Result<(), Failure> {
        let allowed = (self.allow.is_empty() && self.allow_exact.is_empty())
            || self.allow.iter().any(|entry| covers(entry, id))
            || self.allow_exact.iter().any(|entry| entry == id || is_everything(entry));
        match (self.denies(id), allowed) {
            (true, _) => Err(Failure::refused(self.denial(id))),
            (false, false) => Err(self.unlisted(id)),
            (false, true) => Ok(()),
        }
    }

    // gog's manual says "is disabled" where its code says something else, so each message holds both.
    fn denial(&self, id: &str) -> String {
        let command = as_command(id);
        match &self.profile {
            Some(name) => {
                format!("{command} is blocked by baked safety profile {name:?}, so {command} is disabled")
            }
            None => format!("{command} is disabled by --disable-commands"),
        }
    }

    fn denied_twin(&self, tool: &Tool, id: &str) -> Failure {
        Failure::refused(format!("{}, and {} would do the same job", self.denial(id), tool.spec.name))
    }

    fn unlisted(&self, id: &str) -> Failure {
        let command = as_command(id);
        let (reason, list) = match &self.profile {
            Some(name) => (format!("is not included in baked safety profile {name:?}"), "the profile"),
            None => ("is not enabled".to_owned(), "--enable-commands or --enable-commands-exact"),
        };
        Failure::refused(format!("{command} {reason}, so {command} is disabled"))
            .with_hint(format!("To allow it, the operator adds {id} to {list}."))
    }
}

fn as_command(id: &str) -> String {
    format!("command \"{}\"", id.replace('.', " "))
}
