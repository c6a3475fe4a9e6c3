//! What the list says of a tool beyond its manifest.

use gatehouse_catalog::Tool;
use gatehouse_google::APIS;
use gatehouse_packer::Class;

use super::door;

const HOST_TOOLS: &str = include_str!("tools.txt");

/// A tool's line in its API's `tools.txt`. A third party's tool has none, so it cannot claim to be harmless.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    flags: &'static str,
    /// What people call its job.
    pub words: &'static str,
}

impl Traits {
    pub fn of(tool: &Tool) -> Self {
        let api = APIS.iter().find(|api| api.service == tool.service);
        let line = api
            .map_or(HOST_TOOLS, |api| api.tool_traits)
            .lines()
            .find_map(|line| line.strip_prefix(&tool.spec.name)?.strip_prefix(' '));
        let line = line.filter(|_| !tool.is_third_party()).unwrap_or_default().trim_start();
        let (flags, words) = line.split_once(' ').unwrap_or((line, ""));
        Self { flags, words }
    }

    fn has(self, flag: &str) -> bool {
        self.flags.split(',').any(|given| given == flag)
    }

    /// If its calls must not overlap, the argument that names the item which they would both change.
    pub fn turn_argument(self) -> Option<&'static str> {
        self.flags.split(',').find_map(|flag| flag.strip_prefix("turn:"))
    }

    pub fn is_everyday(self) -> bool {
        self.has("everyday")
    }
}

/// MCP's annotations.
#[derive(Clone, Copy)]
pub struct Hints {
    pub read_only: bool,
    pub destructive: bool,
    pub idempotent: bool,
    pub open_world: bool,
}

impl Hints {
    pub fn of(tool: &Tool) -> Self {
        let traits = Traits::of(tool);
        let always_saves = door::saves(&tool.arguments(), &|_| false);
        let read_only = !(tool.writes() || always_saves || traits.has("adds"));
        Self {
            read_only,
            destructive: tool.writes() && !traits.has("adds") && !only_creates(tool),
            idempotent: read_only || traits.has("repeats"),
            open_world: !traits.has("local")
                && (tool.plugin().is_none() || tool.methods().next().is_some() || !tool.web.is_empty()),
        }
    }
}

/// Whether its manifest leaves it no way to change what is there.
fn only_creates(tool: &Tool) -> bool {
    let writes: Vec<_> = tool.methods().filter(|method| method.class != Class::Read).collect();
    !writes.is_empty()
        && writes.iter().all(|method| method.only_creates())
        && tool.capability().is_none()
        && tool.spec.web.iter().all(|rule| rule.method == "GET")
        && !door::saves(&tool.arguments(), &|_| true)
}
