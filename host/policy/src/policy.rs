//! One account's decisions.

use std::collections::BTreeSet;
use std::sync::Arc;

use gatehouse_base::Failure;
use gatehouse_catalog::{Catalog, Tool};
use gatehouse_google::fence::Fence;
use gatehouse_google::{GoogleRequest, Method, Scopes, known};
use gatehouse_packer::{Class, Type};
use serde_json::{Map, Value};

use crate::commands::Commands;
use crate::file_tools::FileTools;
use crate::grant::Grant;
use crate::guards::Guards;
use crate::limits::{Limits, services_of};
use crate::names::known_tool;
use crate::{assistant, fence, flags, gog, sending};

pub const SIGN_IN_TOOL: &str = "google_authenticate";
/// Tells what became of a held call.
pub const HELD_TOOL: &str = "held_status";
const OPERATORS_TOOLS: [&str; 2] = ["cache_set_ttl", SIGN_IN_TOOL];

const NO_FORWARDING: &str = "--assistant keeps forwarding off";

#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) grant: Grant,
    pub(crate) limits: Arc<Limits>,
}

impl Policy {
    /// The rule by which `tool` is offered, or the one that hides it.
    pub fn decide(&self, tool: &Tool) -> Result<String, String> {
        let reason = self.decide_given_consent(tool)?;
        if tool.is_pending() {
            return Err("its plugin is pending consent; run `gatehouse plugin approve FILE`".to_owned());
        }
        Ok(reason)
    }

    fn decide_given_consent(&self, tool: &Tool) -> Result<String, String> {
        if let Some(reason) = self.limits.only_gog.filter(|_| !gog::has(tool)) {
            return Err(format!("{reason} offers only gog's 27 tools, unless --all-tools is given"));
        }
        if self.limits.team && OPERATORS_TOOLS.contains(&tool.spec.name.as_str()) {
            return Err("it acts on the whole server, which --oauth shares".to_owned());
        }
        if tool.spec.name == HELD_TOOL {
            return match self.guards().asks() {
                true => Ok("calls can be held".to_owned()),
                false => Err("no call is held without --assistant or --confirm".to_owned()),
            };
        }
        if self.guards().assistant && tool.spec.command == assistant::FORWARDING {
            return Err(NO_FORWARDING.to_owned());
        }
        services_of(tool).try_for_each(|service| self.uses_service(service))?;
        if let Some(filter) =
            self.grant.tools.iter().chain(&self.limits.filters).find(|filter| !filter.matches(tool))
        {
            return Err(format!("it matches no selector of {}", filter.source));
        }
        self.limits.files.admit(tool)?;
        fence::admit_tool(self.fence(), tool)?;
        if FileTools::is_maintenance(tool) && !(self.limits.readonly && tool.writes()) {
            return Ok("FILE_MAINTENANCE_TOOLS allows it".to_owned());
        }
        self.grants(&tool.needs)?;
        Ok(match (&self.grant.origin, tool.writes()) {
            (Some(origin), _) => format!("the {origin} allows it"),
            (None, true) if self.guards().assistant => "it is allowed by --assistant".to_owned(),
            (None, true) => format!("it is allowed by {}", self.spell(tool.needs.iter().skip(1))),
            (None, false) => "read tools need no flag".to_owned(),
        })
    }

    pub fn offered<'a>(&'a self, catalog: &'a Catalog) -> impl Iterator<Item = &'a Arc<Tool>> {
        catalog.tools().iter().filter(|tool| self.decide(tool).is_ok())
    }

    /// The offered tools, and those that only wait for their plugin to be approved.
    pub fn listed<'a>(&'a self, catalog: &'a Catalog) -> impl Iterator<Item = &'a Arc<Tool>> {
        catalog.tools().iter().filter(|tool| self.decide_given_consent(tool).is_ok())
    }

    /// The offered tool of this name, or why there is none.
    pub fn find<'a>(&self, catalog: &'a Catalog, name: &str) -> Result<&'a Arc<Tool>, Failure> {
        let tool = known_tool(catalog, name)?;
        let hidden = |reason| Failure::refused(format!("no tool named {name:?} is offered: {reason}"));
        self.decide(tool).map(|_| tool).map_err(hidden)
    }

    /// Whether tools that gog lacks can be offered at all.
    pub fn offers_newer_tools(&self) -> bool {
        self.limits.only_gog.is_none()
    }

    /// The Google methods that the offered tools need, and those with which the guards check them.
    pub fn methods(&self, catalog: &Catalog) -> Vec<&'static Method> {
        let mut methods: Vec<_> = self.offered(catalog).flat_map(|tool| &tool.uses).copied().collect();
        let guards = self.guards();
        let confirms_edits = !guards.confirm.is_disjoint(&[Class::Write, Class::Notify].into());
        if guards.limits_reach() || confirms_edits || !guards.confirm_tools.is_empty() {
            let reads =
                methods.iter().filter_map(|method| Method::find((method.api().read_for_reach)(method)?));
            methods.extend(reads.collect::<Vec<_>>());
        }
        if (guards.assistant || guards.recipients.admits_known())
            && methods.iter().any(|method| method.class != Class::Read)
        {
            methods.extend(Method::find(known::SEARCH));
        }
        methods.extend(fence::methods(self.fence(), self.offered(catalog).map(AsRef::as_ref)));
        methods
    }

    /// What a sign-in under this policy asks for.
    pub fn scopes(&self, catalog: &Catalog) -> Scopes {
        self.methods(catalog).into_iter().map(|method| method.scope.to_owned()).collect()
    }

    pub fn file_tools(&self) -> FileTools {
        self.limits.files
    }

    pub fn guards(&self) -> &Guards {
        &self.grant.guards
    }

    /// The same policy, under `guards` as well as its own.
    pub fn and(&self, guards: &Guards) -> Self {
        Self { grant: Grant { guards: self.guards().and(guards), ..self.grant.clone() }, ..self.clone() }
    }

    pub fn fence(&self) -> &Fence {
        &self.grant.guards.fence
    }

    /// Whether the fence alone keeps `tool` from being offered.
    pub fn is_fenced_off(&self, tool: &Tool) -> bool {
        let mut unfenced = self.clone();
        unfenced.grant.guards.fence = Fence::default();
        self.decide(tool).is_err() && unfenced.decide(tool).is_ok()
    }

    /// Whether a server may start with this policy.
    pub fn admit_server(&self, catalog: &Catalog) -> Result<(), Failure> {
        self.commands().try_for_each(Commands::admit_server)?;
        if self.offered(catalog).any(|tool| tool.spec.name != HELD_TOOL) {
            return Ok(());
        }
        let wanted = |tool: &&Arc<Tool>| self.limits.filters.iter().all(|filter| filter.matches(tool));
        let example = catalog.tools().iter().find(wanted).and_then(|tool| {
            Some(format!("For example, {} is hidden: {}.", tool.spec.name, self.decide(tool).err()?))
        });
        let hint = example.unwrap_or_else(|| "The lists of tools have none in common.".to_owned());
        Err(Failure::usage("no MCP tools enabled").with_hint(hint))
    }

    /// Gives each argument that a safety profile locks its value, and refuses any other.
    pub fn lock_arguments(
        &self,
        tool: &Tool,
        mut given: Map<String, Value>,
    ) -> Result<Map<String, Value>, Failure> {
        for name in tool.fields().filter(|field| field.ty == Type::Bool).map(|field| &field.name) {
            for profile in &self.limits.profiles {
                let Some(&locked) = profile.locks.get(name) else { continue };
                let asked = given.insert(name.clone(), locked.into()).unwrap_or_default();
                if !(asked.is_null() || asked == locked || asked.as_str() == Some(&locked.to_string())) {
                    let profile = &profile.name;
                    let refusal = format!("{name} is locked to {locked} by baked safety profile {profile:?}");
                    return Err(Failure::refused(refusal).with_hint("Leave the argument out."));
                }
            }
        }
        Ok(given)
    }

    /// The guards that stop an offered tool before it runs.
    pub fn admit_call(&self, tool: &Tool) -> Result<(), Failure> {
        if tool.spec.name == HELD_TOOL {
            return Ok(());
        }
        self.commands().try_for_each(|commands| commands.admit_tool(tool))?;
        let mut gated = tool.needs.iter().filter(|_| !FileTools::is_maintenance(tool));
        gated.try_for_each(|class| self.admit_class(tool, *class))
    }

    /// Whether `tool` may use the request's method, and do each job that the request does.
    pub fn admit_request(&self, tool: &Tool, request: &GoogleRequest) -> Result<(), Failure> {
        let method = request.method;
        let refused = |reason: String| Failure::refused(format!("{} is refused: {reason}", method.id));
        self.uses_service(method.service()).map_err(refused)?;
        // gog's mail and document tools have no argument that reaches into Drive.
        if let Some(reason) = self.limits.only_gog.filter(|_| tool.service != method.service()) {
            return Err(refused(format!("{reason} keeps each tool to its own service, as gog does"))
                .with_hint("Leave out the argument that needs it, or start the server with --all-tools."));
        }
        self.commands().try_for_each(|commands| commands.admit_method(tool, method))?;
        self.admit_class(tool, method.class)?;
        if self.guards().assistant && method.api().jobs_of(request, false).contains(assistant::FORWARDING) {
            return Err(refused(NO_FORWARDING.to_owned()));
        }
        if self.commands().all(Commands::is_empty) {
            return Ok(());
        }
        Self::jobs_of(tool, request).into_iter().try_for_each(|job| self.admit_job(tool, job))
    }

    /// The ids of the commands whose job `tool` does with `request`.
    pub fn jobs_of(tool: &Tool, request: &GoogleRequest) -> BTreeSet<&'static str> {
        let method = request.method;
        // A step counts where the caller or a third party chooses the request, and for another service's tool.
        let with_steps = tool.is_third_party()
            || tool.service != method.service()
            || (tool.spec.name.ends_with("_batch_update") && method.class != Class::Read);
        method.api().jobs_of(request, with_steps)
    }

    /// Whether `tool` may do something of `class`.
    pub fn admit_class(&self, tool: &Tool, class: Class) -> Result<(), Failure> {
        let name = &tool.spec.name;
        if !tool.declares(class) {
            return Err(Failure::refused(format!(
                "this request is of class {class}, which the manifest of {name} does not declare"
            )));
        }
        let needed = BTreeSet::from([class.min(Class::Write), class]);
        self.grants(&needed).map_err(|reason| {
            Failure::refused(format!("this request is refused: {reason}"))
                .with_hint("It was not sent. Only whoever starts the server can allow it.")
        })?;
        match class {
            Class::GmailSend | Class::Notify => self.admit_mail(tool),
            Class::GmailDelete | Class::Delete if !self.limits.force && !self.limits.dry_run => {
                Err(Failure::refused(format!(
                    "refusing to permanently delete with {name} without --force (non-interactive)"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Whether `tool` may send a request that does the job of the command `id`.
    pub fn admit_job(&self, tool: &Tool, id: &str) -> Result<(), Failure> {
        self.commands().try_for_each(|commands| commands.admit_job(tool, id))
    }

    /// Whether `tool` may send mail or have Google send some.
    pub fn admit_mail(&self, tool: &Tool) -> Result<(), Failure> {
        self.commands().try_for_each(|commands| commands.admit_mail(tool))?;
        if self.limits.no_send { Err(sending::blocked("by --gmail-no-send")) } else { Ok(()) }
    }

    fn commands(&self) -> impl Iterator<Item = &Commands> {
        self.limits.profiles.iter().map(|profile| &profile.commands).chain([&self.limits.lists])
    }

    fn uses_service(&self, service: &str) -> Result<(), String> {
        match &self.limits.services {
            Some((source, services)) if !services.contains(service) => {
                Err(format!("{source} leaves out {service}"))
            }
            _ => Ok(()),
        }
    }

    fn grants(&self, classes: &BTreeSet<Class>) -> Result<(), String> {
        if self.limits.readonly && classes.contains(&Class::Write) {
            return Err("request blocked by --readonly".to_owned());
        }
        if classes.is_subset(&self.grant.classes) {
            return Ok(());
        }
        Err(format!("it needs {}", self.spell(classes.difference(&self.grant.classes))))
    }

    /// The flags or config keys that grant `classes`.
    fn spell<'a>(&self, classes: impl Iterator<Item = &'a Class>) -> String {
        let Some(origin) = &self.grant.origin else {
            return classes.map(|class| flags::granting(*class)).collect::<Vec<_>>().join(" ");
        };
        let keys: Vec<_> = classes.map(|class| format!("allow_{class}")).collect();
        format!("{} in the {origin}", keys.join(" and "))
    }
}
