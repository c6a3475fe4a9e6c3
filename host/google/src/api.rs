//! What the host must know of an API. No member has a default, so none can be forgotten.

use std::collections::BTreeSet;

use futures_util::future::BoxFuture;
use gatehouse_base::{Exit, Failure};
use gatehouse_packer::Class;
use serde_json::Value;

use crate::describe::{Describer, Description, capitalised};
use crate::effects::Effects;
use crate::fence::rule::Fencing;
use crate::inspector::{Depth, Inspector, Lookups};
use crate::json::{body, each_scalar, edits, items};
use crate::method::Method;
use crate::reads::Reads;
use crate::request::GoogleRequest;
use crate::shape::Discovery;
use crate::undo::{Read, Undo};

pub struct Api {
    /// The first word of its method ids.
    pub name: &'static str,
    /// The service that an operator switches on or off to get it.
    pub service: &'static str,
    /// Its name in the Google Cloud console's library.
    pub console_name: &'static str,
    /// Generated from the module's `methods.txt`.
    pub methods: &'static [Method],
    pub discovery: Discovery,
    pub ids: Ids,
    /// Which items each method names or answers with.
    pub fence: Fencing,
    /// Reads a write for what its method alone does not say.
    pub inspector: Inspect,
    /// The read that the inspector needs in order to know whom a write reaches, if its scope is a further one.
    pub read_for_reach: fn(&Method) -> Option<&'static str>,
    /// How many messages, files or events a write touches, where it takes reads to know.
    pub count_items: Count,
    /// Puts a request into a person's words, and gives its title.
    pub describer: Describe,
    pub jobs: Jobs,
    /// How a copy of this read's answer is proved current. Without a way, it is not cached.
    pub cache_rule: fn(&GoogleRequest) -> Option<CacheRule>,
    /// For a write that Google cannot make conditional, how the host checks a plugin's etag in Google's place.
    pub version_check: fn(&GoogleRequest) -> Option<VersionCheck>,
    /// Whether each write can be undone, what to read around it, and what its undoing may touch.
    pub undo: Undo,
    /// The meaning of an error that only this API gives.
    pub explain_error: fn(&ApiError) -> Option<(Exit, Retry, String)>,
    /// Parameters that the host adds to each request of its own.
    pub host_params: Params,
    pub batch_path: Option<&'static str>,
    pub concurrency: Concurrency,
    pub probe: Probe,
    /// The script by which `gatehouse selftest` tries its built-in tools. The `selftest` crate gives the format.
    pub selftest: &'static str,
    /// A line for each of those tools: its hints, whether `--lean` lists it, and the words that find it.
    pub tool_traits: &'static str,
}

type Params = &'static [(&'static str, &'static str)];
type Inspect = for<'a> fn(&'a mut Inspector<'_>, &'a mut GoogleRequest) -> BoxFuture<'a, Result<(), Failure>>;

type Count = for<'a> fn(&'a dyn Reads, &'a GoogleRequest) -> BoxFuture<'a, Result<Option<usize>, Failure>>;
type Describe =
    for<'a> fn(&'a mut Describer<'_>, &'a mut GoogleRequest) -> BoxFuture<'a, Result<String, Failure>>;

/// Where requests and answers hold the ids of items, besides a request's path.
pub struct Ids {
    pub params: &'static [&'static str],
    pub body_keys: &'static [&'static str],
    /// The member of a write's answer that names what it made.
    pub made: &'static str,
    /// The parameter that names a Drive file, if the API takes Drive's resource keys.
    pub drive_file: Option<&'static str>,
}

/// The commands whose job a request does, so that a blocked command stays blocked whichever tool asks.
pub struct Jobs {
    /// Each command id, with the methods and the kinds of batch edit that do its job.
    pub commands: &'static [(&'static str, &'static [&'static str])],
    /// The same for jobs that a built-in tool does only as a step of its own, such as styling the text it writes.
    pub steps: &'static [(&'static str, &'static [&'static str])],
    /// The commands that the request's content decides, each with whether it does that job.
    pub by_content: fn(&GoogleRequest) -> Vec<(&'static str, bool)>,
}

pub struct CacheRule {
    /// The parameter that names the item.
    pub item: &'static str,
    /// The field mask of the read that shows whether a copy is current.
    pub fields: &'static str,
    /// What changes with the item, from the answer to either read. Without it nothing is kept.
    pub version: fn(&[u8]) -> Option<String>,
    /// Whether an answer stays true for as long as its version does.
    pub lasts: fn(&[u8]) -> bool,
}

pub struct VersionCheck {
    /// It has the name of the journal's read of the same item, whose answer then serves.
    pub read: Read,
    /// Where the answer has the value that changes with each write.
    pub pointer: &'static str,
}

pub struct ApiError<'a> {
    pub method: &'a Method,
    pub status: u16,
    pub reason: &'a str,
    pub message: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Never,
    /// Google turned the request away unprocessed, so even a write can be sent again.
    RateLimited,
    /// A read, or a request that never left.
    Transient,
    /// A transfer that can go on where it stopped, and is worth more patience.
    Resumable,
}

/// How many requests may be in flight.
pub enum Concurrency {
    /// An account's usual room, which it shares with its other APIs.
    Usual,
    /// This many for each account.
    PerAccount(u32),
    /// The operator's limit, over all accounts.
    ServerWide,
}

/// One cheap read, with which `auth doctor` sees that the API works.
pub struct Probe {
    pub method: &'static str,
    /// The path and query.
    pub target: &'static str,
    /// The parameters of that read, and where its answer has the user's address. A probe without them may ask for an
    /// item that does not exist.
    pub address_at: Option<(Params, &'static str)>,
}

impl Api {
    /// What the method and ids alone say of `request`.
    pub fn effects(&self, request: &GoogleRequest) -> Effects {
        let method = request.method;
        let in_path = method.params.iter().filter(|param| param.in_path).map(|param| param.name);
        let names = in_path.filter(|name| !matches!(*name, "userId" | "range"));
        let names = names.chain(self.ids.params.iter().copied());
        let mut resources: Vec<_> = names.filter_map(|name| request.param(name)).map(str::to_owned).collect();
        for key in self.ids.body_keys {
            each_scalar(key, &body(request)[key], &mut |_, id| {
                resources.extend(id.as_str().map(str::to_owned))
            });
        }
        let (mails, made_id_key) = (method.class == Class::GmailSend, self.ids.made);
        let listed: BTreeSet<_> = items(&body(request)["ids"]).iter().filter_map(Value::as_str).collect();
        Effects {
            mails,
            resources,
            made_id_key,
            items: listed.len().max(1),
            ..Effects::new(method.id, method.class)
        }
    }

    /// What the write `request` would do, when the account `own_address` sends it.
    pub async fn inspect(
        &self,
        request: &mut GoogleRequest,
        depth: Depth,
        own_address: Option<String>,
        call: &dyn Lookups,
    ) -> Result<Effects, Failure> {
        self.discovery.check(request.method, request.body.as_ref())?;
        let own_address = own_address.map(|address| address.to_lowercase());
        let mut inspector = Inspector { call, depth, own_address, effects: self.effects(request) };
        (self.inspector)(&mut inspector, request).await?;
        Ok(inspector.effects)
    }

    /// What a person is shown of `request`, which has been inspected for its `effects`.
    pub async fn describe(
        &self,
        request: &mut GoogleRequest,
        effects: &Effects,
        call: &dyn Lookups,
    ) -> Result<Description, Failure> {
        let mut describer = Describer { call, shown: Description::of(effects) };
        describer.identify(request, body(request));
        match effects.items {
            0 | 1 => {}
            Effects::UNCOUNTED => describer.add("Items touched", "too many to count"),
            items => describer.add("Items touched", &items.to_string()),
        }
        let title = match request.method.class {
            Class::Read => describer.plainly(request),
            _ => (self.describer)(&mut describer, request).await?,
        };
        Ok(Description { title: capitalised(&title), ..describer.shown })
    }

    /// The ids of the commands whose job `request` does.
    pub fn jobs_of(&self, request: &GoogleRequest, with_steps: bool) -> BTreeSet<&'static str> {
        let mut actions: BTreeSet<_> = edits(body(request)).map(|(kind, _)| kind.as_str()).collect();
        actions.insert(&request.method.id[self.name.len() + 1..]);
        let rows = self.jobs.commands.iter().chain(self.jobs.steps.iter().filter(|_| with_steps));
        let listed =
            rows.map(|(command, does)| (*command, does.iter().any(|action| actions.contains(action))));
        let all = listed.chain((self.jobs.by_content)(request));
        all.filter_map(|(command, does)| does.then_some(command)).collect()
    }

    pub fn probe_method(&self) -> &'static Method {
        self.methods.iter().find(|method| method.id == self.probe.method).expect("a test checks each probe")
    }
}
