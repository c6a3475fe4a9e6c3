//! A paged list under a fence. The host reads Google's pages, drops what is hidden, and cuts pages of its own.
//!
//! Google's page tokens would tell of hidden rows, by being there and by what they hold. The host's token is the
//! number of visible rows so far and a digest of the next, so it works in any process and tells nothing.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};

use futures_util::future::BoxFuture;
use gatehouse_base::{Failure, lock};
use gatehouse_packer::digest;
use serde_json::{Value, json};

use super::mask::Mask;
use super::memory::Bookmark;
use super::survey::{Refusal, Survey, anonymous};
use crate::json::{body, text};
use crate::reads::take_rows;
use crate::request::GoogleRequest;

/// A list that needs more round trips than this for one page is refused.
const MAX_ROUNDS: usize = 100;
const MAX_BOOKMARKS: usize = 256;

/// So many rows are judged beyond those that a page needs, so that a few hidden ones cost no round trip.
const SPARE_ROWS: usize = 6;

/// Says of each row whether it is visible, and takes out of it what tells of hidden items.
pub type Judge = for<'a> fn(&'a Survey<'_>, &'a mut [Value]) -> BoxFuture<'a, Result<Vec<bool>, Refusal>>;

pub type Order = Box<dyn Fn(&Value, &Value) -> Ordering + Send + Sync>;

pub struct Listing {
    /// The member that holds the rows.
    pub key: &'static str,
    /// The fields of a row that `judge` and `order` read.
    pub needed: String,
    /// What Google gives without a mask.
    pub default_mask: &'static str,
    /// The parameter for a page's size, its default and its largest value.
    pub size: (&'static str, usize, usize),
    /// Requests that together find every visible row.
    pub sources: Vec<GoogleRequest>,
    /// Whether they find few hidden rows, so that small pages will do.
    pub is_close: bool,
    /// How the rows of several sources are merged. Without it, they take turns.
    pub order: Option<Order>,
    pub judge: Judge,
}

struct Source {
    request: GoogleRequest,
    rows: VecDeque<(Bookmark, Value)>,
    /// The page after those rows.
    next: Option<Bookmark>,
    taken: usize,
}

#[derive(Default)]
struct Scan {
    sources: Vec<Source>,
    /// The source and place of each row that was taken, in order.
    taken: Vec<(usize, Bookmark)>,
    /// Each visible row, with its position in `taken`.
    visible: Vec<(usize, Value)>,
    kind: Value,
    is_incomplete: bool,
}

/// A list that is read by POST takes in its body what the others take as parameters.
fn paging(request: &GoogleRequest, name: &str) -> String {
    match &body(request)[name] {
        Value::Number(size) => size.to_string(),
        other => request.param(name).unwrap_or(text(other)).to_owned(),
    }
}

/// An empty value takes the parameter out.
fn set_paging(request: &mut GoogleRequest, name: &str, value: &str) {
    match (request.method.body, value) {
        (None, "") => request.remove_param(name),
        (None, _) => request.set_param(name, value),
        (Some(_), "") => _ = request.body.as_mut().and_then(|body| body.as_object_mut()?.shift_remove(name)),
        (Some(_), _) => {
            let size = value.parse::<u64>().ok().filter(|_| name != "pageToken");
            request.body.get_or_insert_with(|| json!({}))[name] = size.map_or(json!(value), Value::from);
        }
    }
}

fn key(row: &Value) -> String {
    digest(row.get("id").unwrap_or(row).to_string().as_bytes())[..16].to_owned()
}

/// The row with this key: at `index` if it is still there, or else wherever it has gone.
fn find<'a>(mut rows: impl Iterator<Item = &'a Value> + Clone, index: usize, wanted: &str) -> Option<usize> {
    let is_there = rows.clone().nth(index).is_some_and(|row| key(row) == wanted);
    if is_there { Some(index) } else { rows.position(|row| key(row) == wanted) }
}

impl Listing {
    /// The page that `request` asks for.
    pub async fn page(mut self, survey: &Survey<'_>, request: &GoogleRequest) -> Result<Value, Refusal> {
        let (size_name, default_size, most) = self.size;
        let size = paging(request, size_name).parse().ok().filter(|size| *size > 0);
        let (size, token) = (size.unwrap_or(default_size).min(most), paging(request, "pageToken"));
        let (offset, anchor) = read_token(&token)?;
        let asked = Mask::parse(request.param("fields").unwrap_or(self.default_mask))?;
        let identity = self.prepare(request, asked.clone())?;
        let name = |token: &str| digest(format!("{identity}{token}").as_bytes());

        let kept = lock(&survey.memory.bookmarks).iter().rfind(|(of, _)| *of == name(&token)).cloned();
        let mut resumed = None;
        if let Some((_, mut places)) = kept {
            // A longer page from the same start holds the bookmarked row and all that are wanted after it.
            for place in places.iter_mut().flatten() {
                place.page_size = self.page_size(place.row.as_ref().map_or(0, |(index, _)| *index), size);
            }
            resumed = self.scan(survey, places, size, |_| 0).await?.map(|scan| (scan, 0));
        }
        let (mut scan, start) = match resumed {
            Some(resumed) => resumed,
            None => {
                let first = Bookmark { page_size: self.page_size(offset, size), ..Bookmark::default() };
                let start = |visible: &[(usize, Value)]| match anchor {
                    "" => 0,
                    _ => find(visible.iter().map(|(_, row)| row), offset, anchor).unwrap_or(offset),
                };
                let places = vec![Some(first); self.sources.len()];
                let scan = self.scan(survey, places, size, start).await?.unwrap_or_default();
                let start = start(&scan.visible).min(scan.visible.len());
                (scan, start)
            }
        };

        let mut page = json!({});
        if let Some((cut, following)) = scan.visible.get(start + size) {
            let token = format!("fence-{}-{}", offset.saturating_add(size), key(following));
            let mut bookmarks = lock(&survey.memory.bookmarks);
            bookmarks.push_back((name(&token), scan.places_at(*cut)));
            if bookmarks.len() > MAX_BOOKMARKS {
                bookmarks.pop_front();
            }
            page["nextPageToken"] = token.into();
        }
        let rows: Vec<_> = scan.visible.drain(start..).take(size).map(|(_, row)| row).collect();
        let beside = [
            ("kind", scan.kind),
            ("incompleteSearch", scan.is_incomplete.into()),
            ("resultSizeEstimate", rows.len().into()),
        ];
        for (name, value) in beside {
            if request.method.answer_keys.contains(&name) && !value.is_null() {
                page[name] = value;
            }
        }
        page[self.key] = rows.into();
        asked.keep(&mut page);
        Ok(page)
    }

    /// How many rows to ask Google for, so as to have `size` after the first `skipped`.
    fn page_size(&self, skipped: usize, size: usize) -> usize {
        let most = self.size.2;
        if self.is_close { skipped.saturating_add(size + 2 * SPARE_ROWS).min(most) } else { most }
    }

    /// Gives the sources their mask, and gives what tells this list from others.
    fn prepare(&mut self, request: &GoogleRequest, mut mask: Mask) -> Result<String, Failure> {
        mask.add(Mask::parse(&format!("nextPageToken,{}({})", self.key, self.needed))?);
        if request.method.answer_keys.contains(&"incompleteSearch") {
            mask.add(Mask::parse("incompleteSearch")?);
        }
        let mut identity = String::new();
        for source in &mut self.sources {
            source.set_param("fields", mask.to_string());
            set_paging(source, self.size.0, "");
            set_paging(source, "pageToken", "");
            identity += &format!("{} {}\n", source.target(), body(source));
        }
        Ok(digest(identity.as_bytes()))
    }

    /// Reads on from `places` until `size` visible rows and one more follow `start`, or the list ends.
    /// Gives `None` if a bookmarked row has left its page.
    async fn scan(
        &self,
        survey: &Survey<'_>,
        places: Vec<Option<Bookmark>>,
        size: usize,
        start: impl Fn(&[(usize, Value)]) -> usize,
    ) -> Result<Option<Scan>, Refusal> {
        let source = |(request, next): (&GoogleRequest, _)| Source {
            request: request.bare_copy(),
            rows: VecDeque::new(),
            next,
            taken: 0,
        };
        let mut scan =
            Scan { sources: self.sources.iter().zip(places).map(source).collect(), ..Scan::default() };
        let (mut rounds, mut spare, mut listed) = (0, SPARE_ROWS, HashSet::new());
        loop {
            let lacking = start(&scan.visible).saturating_add(size + 1).saturating_sub(scan.visible.len());
            if lacking == 0 {
                return Ok(Some(scan));
            }
            let (first, wanted) = (scan.taken.len(), lacking.saturating_add(spare).min(self.size.2));
            let mut rows = scan.take(wanted, self.order.as_ref());
            while rows.len() < lacking.min(wanted) && scan.sources.iter().any(Source::needs_page) {
                rounds += 1;
                if rounds > MAX_ROUNDS {
                    let refusal = Failure::usage("this list is too long to read under a fence");
                    return Err(refusal.with_hint("Narrow the search, or list one folder or label.").into());
                }
                if !self.refill(survey, &mut scan).await? {
                    return Ok(None);
                }
                rows.extend(scan.take(wanted - rows.len(), self.order.as_ref()));
            }
            if rows.is_empty() {
                return Ok(Some(scan));
            }
            let verdicts = (self.judge)(survey, &mut rows).await?;
            for (position, (row, is_visible)) in (first..).zip(rows.into_iter().zip(verdicts)) {
                if is_visible && (self.sources.len() == 1 || listed.insert(key(&row))) {
                    scan.visible.push((position, row));
                }
            }
            spare = spare.saturating_mul(4);
        }
    }

    /// Reads the next page of each source that has run out, and says whether each bookmark held.
    async fn refill(&self, survey: &Survey<'_>, scan: &mut Scan) -> Result<bool, Failure> {
        let (mut sources, mut requests) = (Vec::new(), Vec::new());
        for source in scan.sources.iter_mut().filter(|source| source.needs_page()) {
            let (place, mut request) = (source.next.take().unwrap_or_default(), source.request.bare_copy());
            set_paging(&mut request, self.size.0, &place.page_size.to_string());
            set_paging(&mut request, "pageToken", &place.token);
            sources.push((source, place));
            requests.push(request);
        }
        for ((source, place), page) in sources.into_iter().zip(survey.reads.all(&requests).await) {
            // Google's message may repeat the query, which names what is hidden.
            let mut page = page.map_err(|failure| match failure.location.as_deref() {
                Some("fields" | "orderBy") => failure,
                _ => anonymous(failure),
            })?;
            let rows = take_rows(&mut page, self.key);
            let skipped =
                place.row.as_ref().map_or(Some(0), |(index, wanted)| find(rows.iter(), *index, wanted));
            let Some(skipped) = skipped else { return Ok(false) };
            let placed = |(index, row)| (Bookmark { row: Some((index, key(&row))), ..place.clone() }, row);
            source.rows = rows.into_iter().enumerate().skip(skipped).map(placed).collect();
            let token = text(&page["nextPageToken"]).to_owned();
            let page_size = place.page_size.saturating_mul(4).min(self.size.2);
            source.next = (!token.is_empty()).then_some(Bookmark { token, page_size, row: None });
            scan.is_incomplete |= page["incompleteSearch"] == true;
            scan.kind = page["kind"].clone();
        }
        Ok(true)
    }
}

impl Source {
    fn needs_page(&self) -> bool {
        self.rows.is_empty() && self.next.is_some()
    }
}

impl Scan {
    /// Up to `most` rows in order. It stops where a source needs its next page, which could hold the next row.
    fn take(&mut self, most: usize, order: Option<&Order>) -> Vec<Value> {
        let mut rows = Vec::new();
        while rows.len() < most && !self.sources.iter().any(Source::needs_page) {
            let waiting = self.sources.iter_mut().enumerate().filter(|(_, source)| !source.rows.is_empty());
            let Some((index, source)) = waiting.min_by(|(_, one), (_, other)| {
                order
                    .map_or(Ordering::Equal, |order| order(&one.rows[0].1, &other.rows[0].1))
                    .then(one.taken.cmp(&other.taken))
            }) else {
                break;
            };
            source.taken += 1;
            if let Some((place, row)) = source.rows.pop_front() {
                self.taken.push((index, place));
                rows.push(row);
            }
        }
        rows
    }

    /// Where each source stood when `cut` rows had been taken.
    fn places_at(&self, cut: usize) -> Vec<Option<Bookmark>> {
        let place = |(index, source): (usize, &Source)| {
            let taken = self.taken[cut..].iter().find(|(of, _)| *of == index).map(|(_, place)| place);
            taken.or(source.rows.front().map(|(place, _)| place)).or(source.next.as_ref()).cloned()
        };
        self.sources.iter().enumerate().map(place).collect()
    }
}

fn read_token(token: &str) -> Result<(usize, &str), Failure> {
    let parts = token.strip_prefix("fence-").and_then(|rest| rest.split_once('-'));
    let read = parts.and_then(|(offset, anchor)| Some((offset.parse().ok()?, anchor)));
    read.filter(|(_, anchor)| !anchor.is_empty()).or(token.is_empty().then_some((0, ""))).ok_or_else(|| {
        Failure::usage("invalid page token")
            .with_hint("Pass the token of this list's last page, or start again.")
    })
}
