//! Removes what a ledger lists, with requests of the host's own, so that a broken tool leaves nothing behind.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use gatehouse_base::{Exit, Failure, Request, Target};
use gatehouse_catalog::Tool;
use gatehouse_gateway::{Account, Gateway};
use gatehouse_google::{GoogleRequest, Method};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::ledger::{Item, Record};
use crate::pattern::matches;
use crate::report::codes_of;
use crate::script::{self, Variables, fill};

/// What the logs call this client.
pub const CLIENT: &str = "gatehouse selftest";

/// An item that no search has found this long after its request was never made.
const LONGEST_LAG_SECONDS: i64 = 600;

const MAX_PAGES: usize = 100;

/// A method, and its parameters with any `body`, in which `$id`, `$title` and `$place` are the item's.
type Template = (String, Value);

/// The same for a list, and a pattern that picks rows.
type Listing = (String, Value, Value);

/// A kind of scratch item, as a script describes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Kind {
    /// Such an item is neither made nor removed unless the policy allows this tool.
    tool: String,
    get: Template,
    delete: Template,
    find: Listing,
    /// What deleting it would take along or change.
    holds: Option<Listing>,
    /// Where a row has its id, if not at `/id`.
    id: Option<String>,
    /// The argument that says where it is made, and its default.
    place: Option<(String, String)>,
    /// A pattern for what `get` gives once it is deleted, if that is no error.
    gone: Option<Value>,
}

pub struct Cleaner {
    pub gateway: Arc<Gateway>,
    account: Arc<Account>,
    kinds: HashMap<String, Kind>,
}

#[derive(Default)]
pub struct Swept {
    /// Why items are left.
    pub problems: Vec<String>,
    /// The same for an earlier run's items that the user has since copied or put something into.
    pub notes: Vec<String>,
    /// Whether a later run should look again.
    pub is_open: bool,
}

enum Fate {
    Gone(String),
    /// It was never made, or the user has given it another title.
    NotOurs,
    Unknown,
    Left(&'static str),
}

impl Cleaner {
    pub fn new(gateway: Arc<Gateway>, account: Arc<Account>) -> Self {
        let kinds = script::scripts().flat_map(|(_, script)| script::steps(script, "kinds"));
        let kinds =
            kinds.map(|it| (it.tool, serde_json::from_value(it.arguments.into()).expect("a built-in kind")));
        Self { gateway, account, kinds: kinds.collect() }
    }

    /// The tool of this name, if the operator's policy lets it run without asking anyone.
    pub async fn usable(&self, name: &str) -> Option<Arc<Tool>> {
        let (tool, guards) =
            (self.account.policy.find(&self.gateway.catalog, name).ok()?, self.account.policy.guards());
        let asks = guards.confirm_tools.contains(name) || !guards.confirm.is_disjoint(&tool.needs);
        self.gateway.admit_call(&self.account, tool).await.ok()?;
        (!(asks || (tool.writes() && self.gateway.options.dry_run))).then(|| tool.clone())
    }

    /// The entry for what a call with `arguments` is about to make, if it could be removed again.
    pub async fn foresee(&self, kind: &str, title: String, arguments: &Map<String, Value>) -> Option<Item> {
        self.usable(&self.kinds[kind].tool).await?;
        let place = self.kinds[kind].place.as_ref();
        let place = place.map(|(key, default)| arguments.get(key).and_then(Value::as_str).unwrap_or(default));
        let (kind, place) = (kind.to_owned(), place.unwrap_or_default().to_owned());
        Some(Item { kind, title, time: Timestamp::now().as_second(), place, id: None })
    }

    /// Whether Google shows the run's `mark` on the item with this `id`, which a tool gave for a new one.
    pub async fn is_marked(&self, item: &Item, id: &str, mark: &str) -> Result<bool, Failure> {
        let kind = &self.kinds[&item.kind];
        Ok(self.send(kind, &kind.get, &variables(item, id)).await?.to_string().contains(mark))
    }

    /// Goes newest first, so that a folder is empty when its turn comes. It is safe to repeat.
    pub async fn sweep(&self, record: &mut Record, is_this_run: bool) -> Swept {
        let (mut swept, mut gone) = (Swept::default(), HashSet::new());
        for index in (0..record.items.len()).rev() {
            let item = &record.items[index];
            let (list, why) = match self.remove(item, record, &gone, is_this_run).await {
                Ok(Fate::Gone(id)) => {
                    // A later run then has no need to search for its title.
                    record.items[index].id = Some(id.clone());
                    gone.insert(id);
                    continue;
                }
                Ok(Fate::NotOurs) => continue,
                Ok(Fate::Unknown) => {
                    swept.is_open = true;
                    continue;
                }
                Ok(Fate::Left(why)) if !is_this_run => (&mut swept.notes, why.to_owned()),
                Ok(Fate::Left(why)) => (&mut swept.problems, why.to_owned()),
                Err(failure) => (&mut swept.problems, codes_of(&failure)),
            };
            let run = if is_this_run { "this" } else { "an earlier" };
            list.push(format!("a scratch {} of {run} run is left ({why})", item.kind));
            swept.is_open = true;
        }
        swept
    }

    async fn remove(
        &self,
        item: &Item,
        record: &Record,
        gone: &HashSet<String>,
        is_this_run: bool,
    ) -> Result<Fate, Failure> {
        let Some(kind) = self.kinds.get(&item.kind) else { return Ok(Fate::Unknown) };
        if self.usable(&kind.tool).await.is_none() {
            return Ok(Fate::Unknown);
        }
        let id = match &item.id {
            Some(id) => id.clone(),
            // Its answer never came. Nothing but that request has ever had its random title.
            None => {
                let mut found = self.list(kind, &kind.find, &variables(item, "")).await?;
                // The search of contacts brings its index up to date only after a request.
                if found.is_empty() {
                    found = self.list(kind, &kind.find, &variables(item, "")).await?;
                }
                found.retain(|id| record.items.iter().all(|other| other.id.as_ref() != Some(id)));
                let may_lag = Timestamp::now().as_second() - item.time < LONGEST_LAG_SECONDS;
                match &found[..] {
                    [] => return Ok(if may_lag { Fate::Unknown } else { Fate::NotOurs }),
                    [only] => only.clone(),
                    _ => return Ok(Fate::Left("it cannot be told from a copy")),
                }
            }
        };
        let variables = variables(item, &id);
        match self.send(kind, &kind.get, &variables).await {
            Err(failure) if is_missing(&failure) => return Ok(Fate::Gone(id)),
            Ok(stored) if kind.gone.as_ref().is_some_and(|it| matches(it, &stored)) => {
                return Ok(Fate::Gone(id));
            }
            // This run saw its mark on the item before it put the id on record.
            _ if is_this_run && item.id.is_some() => {}
            Ok(stored) if stored.to_string().contains(&record.mark) => {}
            Ok(_) => return Ok(Fate::NotOurs),
            Err(failure) => return Err(failure),
        }
        if let Some(holds) = &kind.holds
            && !self.list(kind, holds, &variables).await?.iter().all(|held| gone.contains(held))
        {
            return Ok(Fate::Left("other items are in it"));
        }
        match self.send(kind, &kind.delete, &variables).await {
            Err(failure) if !is_missing(&failure) => Err(failure),
            _ => Ok(Fate::Gone(id)),
        }
    }

    /// The ids of the rows that match, from every page.
    async fn list(
        &self,
        kind: &Kind,
        listing: &Listing,
        variables: &Variables,
    ) -> Result<Vec<String>, Failure> {
        let (mut request, mut ids) = ((listing.0.clone(), listing.1.clone()), Vec::new());
        let wanted = fill(&listing.2, variables).unwrap_or_default();
        for _ in 0..MAX_PAGES {
            let page = match self.send(kind, &request, variables).await {
                // What would hold the item is gone.
                Err(failure) if is_missing(&failure) && kind.place.is_some() => return Ok(ids),
                page => page?,
            };
            let lists = page.as_object().into_iter().flat_map(Map::values).filter_map(Value::as_array);
            let rows = lists.flatten().filter(|row| matches(&wanted, row));
            let id =
                |row: &Value| row.pointer(kind.id.as_deref().unwrap_or("/id"))?.as_str().map(str::to_owned);
            ids.extend(rows.filter_map(id));
            let Some(token) = page.get("nextPageToken") else { return Ok(ids) };
            request.1["pageToken"] = token.clone();
        }
        Err(Failure::internal("the list is too long"))
    }

    async fn send(
        &self,
        kind: &Kind,
        (method, params): &Template,
        variables: &Variables,
    ) -> Result<Value, Failure> {
        let params = fill(params, variables).and_then(|it| serde_json::from_value(it).ok());
        let parts = self.gateway.catalog.find(&kind.tool).zip(Method::find(method)).zip(params);
        let ((tool, method), mut params): (_, BTreeMap<String, String>) =
            parts.ok_or_else(|| Failure::internal("a script has a wrong request"))?;
        let json = params.remove("body");
        let request = Request {
            json,
            params: Vec::from_iter(params),
            ..Request::to(Target::Google(method.id.to_owned()))
        };
        let response =
            self.gateway.send_own(&self.account, tool, CLIENT, GoogleRequest::new(method, request)?).await?;
        Ok(serde_json::from_slice(&response.body).unwrap_or_default())
    }
}

fn variables(item: &Item, id: &str) -> Variables {
    [("id", id), ("title", &item.title), ("place", &item.place)]
        .map(|(name, text)| (name.into(), json!(text)))
        .into()
}

pub fn is_missing(failure: &Failure) -> bool {
    failure.exit == Exit::NotFound || failure.http_status == Some(410)
}
