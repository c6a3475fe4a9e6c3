//! The fence that an operator sets, by flag or in a configured policy, and the tools that it makes useless.

use anyhow::{Context, Result, ensure};
use gatehouse_base::entries;
use gatehouse_catalog::Tool;
use gatehouse_google::Method;
use gatehouse_google::fence::{Area, Entry, Fence, List};

#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "fence")]
pub struct FenceFlags {
    /// Hide everything but these, such as folder:ID,label:NAME
    #[arg(long, global = true, value_name = "ENTRY,...", help_heading = "Guards")]
    pub within: Vec<String>,
    /// Hide these folders, files, labels or calendars, even inside --within
    #[arg(long, global = true, value_name = "ENTRY,...", help_heading = "Guards", hide_short_help = true)]
    pub never: Vec<String>,
    /// Let the agent change only these; `created` stands for what it has made itself
    #[arg(long, global = true, value_name = "ENTRY,...", help_heading = "Guards", hide_short_help = true)]
    pub write_within: Vec<String>,
}

impl FenceFlags {
    pub fn fence(&self) -> Result<Fence> {
        let given = |flag: &str, values: &[String]| {
            // An unset shell variable must not pass for a fence.
            let is_blank = |value| entries(std::slice::from_ref(value)).next().is_none();
            ensure!(!values.iter().any(is_blank), "{flag} must not be empty");
            Ok((flag.to_owned(), Some(values.to_vec()).filter(|values| !values.is_empty())))
        };
        read([
            given("--within", &self.within)?,
            given("--never", &self.never)?,
            given("--write-within", &self.write_within)?,
        ])
    }
}

/// From the source and the values, if there are any, of `within`, `never` and `write_within`.
pub fn read([within, never, write_within]: [(String, Option<Vec<String>>); 3]) -> Result<Fence> {
    let list = |(source, values): (String, Option<Vec<String>>), takes_created: bool| {
        let Some(values) = values else { return Ok(Vec::new()) };
        let entries: Result<Vec<_>, _> = values.iter().map(|value| Entry::list(value)).collect();
        let entries = entries.context(source.clone())?.concat();
        ensure!(
            takes_created || !entries.contains(&Entry::Created),
            "{source} cannot take `created`: it limits only writes"
        );
        Ok(vec![List { source, entries }])
    };
    Ok(Fence {
        within: list(within, false)?,
        never: list(never, false)?,
        write_within: list(write_within, true)?,
    })
}

/// Why `tool` is of no use under the fence, if that is so.
pub fn admit_tool(fence: &Fence, tool: &Tool) -> Result<(), String> {
    if fence.is_empty() {
        return Ok(());
    }
    // Servers share the cache, and the tool's count would tell whether a hidden document is in it.
    if tool.spec.name == "cache_refresh" && fence.hides(Area::Drive) {
        return Err("a fence hides some documents".to_owned());
    }
    // A tool that can fill an existing file is of use even where it can make none.
    let fills = tool.fields().any(|field| matches!(field.name.as_str(), "document_id" | "spreadsheet_id"));
    let mut needed = tool.uses.iter().filter(|method| !(fills && method.creates()));
    needed.try_for_each(|method| fence.admit_method(method))
}

/// What the fence adds to the methods of the offered `tools`.
pub fn methods<'a>(fence: &Fence, tools: impl Iterator<Item = &'a Tool>) -> Vec<&'static Method> {
    let mut methods: Vec<_> = fence.lookups().collect();
    if fence.restricts(Area::Drive) {
        // Docs and Sheets can make a file only in My Drive, so one in a folder is made by Drive.
        let optional = tools.flat_map(|tool| &tool.may_use).copied();
        methods.extend(
            optional.filter(|method| method.id == "drive.files.create" && fence.admit_method(method).is_ok()),
        );
    }
    methods
}
