//! What the gateway asks of a fence: whether a method is of use, whether a request may leave, and what its answer is.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gatehouse_base::{Failure, Response, lock};
use gatehouse_packer::Class;

use super::bounds::Bounds;
use super::entry::{Area, Entry};
use super::limits::Fence;
use super::mask::Mask;
use super::rule::Rule;
use super::survey::{Refusal, Survey};
use crate::apis::APIS;
use crate::method::Method;
use crate::reads::object;
use crate::request::GoogleRequest;

impl Fence {
    /// Why no request of `method` can pass, if that is so. The reason names no entry.
    pub fn admit_method(&self, method: &Method) -> Result<(), String> {
        let (fencing, id, is_read) = (&method.api().fence, method.id, method.class == Class::Read);
        let rule = fencing.rule(method).ok_or_else(|| format!("the host has no fence rule for {id}"))?;
        let area = fencing.area;
        let barred = || {
            let list = (fencing.bars)(self, method)?;
            Some(format!("{} leaves no place for {id}", list.source))
        };
        let is_limited = if is_read { self.hides(area) } else { self.restricts(area) };
        let unscoped = || {
            let reason = format!("{id} reaches items that it does not name, and {} is fenced", area.name());
            (rule == Rule::Unscoped && is_limited).then_some(reason)
        };
        let frozen = || self.freezes(area).filter(|_| !is_read);
        self.closes(area).or_else(frozen).or_else(unscoped).or_else(barred).map_or(Ok(()), Err)
    }

    /// The reads with which the fence is checked.
    pub fn lookups(&self) -> impl Iterator<Item = &'static Method> {
        let is_checked = move |area| {
            let is_named = self.lists().any(|list| list.items(area).next().is_some());
            is_named || (self.restricts(area) && self.closes(area).is_none() && self.freezes(area).is_none())
        };
        let fences = APIS.iter().map(|api| &api.fence).filter(move |fence| is_checked(fence.area));
        fences.filter_map(|fence| Method::find(fence.lookup?))
    }

    /// Whether the host reads this list in the plugin's place.
    pub fn lists_for(&self, request: &GoogleRequest) -> bool {
        let fencing = &request.method.api().fence;
        self.hides(fencing.area) && fencing.rule(request.method) == Some(Rule::Lists)
    }

    fn applies_to(&self, method: &Method) -> bool {
        let area = method.api().fence.area;
        if method.class == Class::Read { self.hides(area) } else { self.restricts(area) }
    }
}

impl Method {
    /// Whether it makes a file, a calendar, a label or a message.
    pub fn creates(&self) -> bool {
        self.api().fence.rule(self) == Some(Rule::Creates)
    }
}

/// What the write `request` has made, as `kind:id`.
pub fn made_by(request: &GoogleRequest, response: &Response) -> Vec<String> {
    let fencing = &request.method.api().fence;
    if (fencing.needed_fields)(request.method).is_empty() {
        return Vec::new();
    }
    object(&response.body).map(|answer| (fencing.made)(request, &answer)).unwrap_or_default()
}

impl Survey<'_> {
    /// The entries of `area`, found at Google. Nothing in the area passes while one of them matches nothing.
    pub(crate) async fn bounds(&self, area: Area) -> Result<Arc<Bounds>, Refusal> {
        if let Some(known) = lock(&self.memory.bounds).get(&area) {
            return Ok(known.clone());
        }
        let entries: BTreeSet<_> = self.fence.lists().flat_map(|list| list.items(area)).collect();
        let entries = Vec::from_iter(entries);
        let found = match area {
            _ if entries.is_empty() => Vec::new(),
            Area::Drive => self.match_files(&entries).await?,
            Area::Gmail => self.match_labels(&entries).await?,
            Area::Calendar => self.match_calendars(&entries).await?,
            Area::Undivided(_) => Vec::new(),
        };
        let mut matches = BTreeMap::new();
        for (entry, found) in entries.into_iter().zip(found) {
            matches.insert(entry.clone(), found.map_err(|problem| self.unmatched(entry, problem))?);
        }
        let bounds = Arc::new(Bounds::new(self.fence, area, matches));
        lock(&self.memory.bounds).insert(area, bounds.clone());
        Ok(bounds)
    }

    fn unmatched(&self, entry: &Entry, problem: &str) -> Refusal {
        let source = self.fence.lists().find(|list| list.has(entry)).map_or("", |list| &list.source);
        let failure = Failure::refused(format!("an entry of {source} matches nothing in this account"))
            .with_hint("Nothing was sent. Whoever runs the server must correct it; the audit log names it.");
        Refusal { failure, reason: Some(format!("{entry} of {source} matches nothing: {problem}")) }
    }

    /// The name of what each entry matches.
    pub async fn verify(&self) -> Result<BTreeMap<Entry, String>, Refusal> {
        let found = futures_util::future::join_all(Area::all().map(|area| self.bounds(area))).await;
        let (mut names, mut unchecked) = (BTreeMap::new(), None);
        for bounds in found {
            match bounds {
                Ok(bounds) => {
                    names.extend(
                        bounds.matches.iter().map(|(entry, found)| (entry.clone(), found.name.clone())),
                    );
                }
                Err(refusal) if refusal.reason.is_some() => return Err(refusal),
                Err(refusal) => unchecked = Some(refusal),
            }
        }
        unchecked.map_or(Ok(names), Err)
    }

    /// Looks up together what a list of reads names. A failure is left for each read's own check to meet.
    pub async fn look_ahead(&self, reads: &[&GoogleRequest]) {
        let apis: BTreeMap<_, _> =
            reads.iter().map(|read| (read.method.api_name(), read.method.api())).collect();
        for (name, api) in apis {
            let is_checked = |read: &&GoogleRequest| {
                read.method.api_name() == name
                    && self.fence.applies_to(read.method)
                    && self.fence.admit_method(read.method).is_ok()
            };
            let own: Vec<_> = reads.iter().copied().filter(is_checked).collect();
            if own.len() > 1 {
                _ = (api.fence.look_ahead)(self, own).await;
            }
        }
    }

    /// Whether `request` stays inside. A request that has passed can be held against the fence again.
    pub async fn admit(&self, request: &mut GoogleRequest) -> Result<(), Refusal> {
        let (method, api) = (request.method, request.method.api());
        self.fence.admit_method(method).map_err(Refusal::openly)?;
        let applies = self.fence.applies_to(method);
        // A write can name another service's items, as an event names its attachments.
        if !applies && (method.class == Class::Read || self.fence.is_empty()) {
            return Ok(());
        }
        api.discovery.check(method, request.body.as_ref())?;
        if request.sink.is_some() && !request.is_download() {
            return Err(Refusal::openly("only a file's content can be saved to a local file"));
        }
        if matches!(api.fence.rule(method), Some(Rule::Neutral | Rule::Unscoped)) {
            return Ok(());
        }
        (api.fence.check)(self, request).await?;
        let needed = (api.fence.needed_fields)(method);
        if let Some(asked) = request.param("fields").filter(|_| applies && !needed.is_empty()) {
            let asked = Mask::parse(asked)?;
            let mut sent = asked.clone();
            sent.add(Mask::parse(needed)?);
            request.set_param("fields", sent.to_string());
            if sent != asked {
                request.asked_fields = Some(asked.to_string());
            }
        }
        Ok(())
    }

    /// The answer to a list for which [`Fence::lists_for`] holds.
    pub async fn list(&self, request: &GoogleRequest) -> Result<Response, Refusal> {
        let listing = (request.method.api().fence.listing)(self, request).await?;
        Ok(Response::ok(listing.page(self, request).await?.to_string().into()))
    }

    /// Takes out of any other answer what tells of hidden items, and the fields that the host added.
    pub async fn filter(&self, request: &GoogleRequest, response: &mut Response) -> Result<(), Refusal> {
        if !self.fence.applies_to(request.method) || request.is_download() || response.body.is_empty() {
            return Ok(());
        }
        // What a write makes is new to the call. What it moves out, as archiving can, stays known until the call ends.
        if request.method.class != Class::Read
            && !(request.method.api().fence.needed_fields)(request.method).is_empty()
        {
            self.seen.forget();
        }
        (request.method.api().fence.filter)(self, request, &mut response.body).await?;
        if let Some(asked) = &request.asked_fields {
            let mut answer = object(&response.body)?;
            Mask::parse(asked)?.keep(&mut answer);
            response.body = answer.to_string().into();
        }
        // A length or an etag is that of the unfiltered answer.
        response.headers.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_method_has_exactly_one_rule_and_every_rule_a_method() {
        for api in APIS {
            let mut stated: Vec<_> = api.fence.rules.iter().flat_map(|(_, names)| *names).copied().collect();
            let mut methods: Vec<_> =
                api.methods.iter().map(|method| &method.id[api.name.len() + 1..]).collect();
            stated.sort_unstable();
            methods.sort_unstable();
            assert_eq!(stated, methods, "the rules in {}/fence.rs", api.name);
        }
    }

    #[test]
    fn a_method_without_a_rule_is_refused_even_without_a_fence() {
        let known = Method::find("drive.files.get").unwrap();
        assert!(Fence::default().admit_method(known).is_ok());
        let refusal = Fence::default().admit_method(&Method { id: "drive.files.watch", ..*known });
        assert!(refusal.unwrap_err().contains("no fence rule"));
    }

    #[test]
    fn only_reads_are_neutral_listed_or_filtered() {
        for method in APIS.iter().flat_map(|api| api.methods).filter(|method| method.class != Class::Read) {
            let rule = method.api().fence.rule(method);
            assert!(matches!(rule, Some(Rule::Names | Rule::Creates | Rule::Unscoped)), "{}", method.id);
        }
    }
}
