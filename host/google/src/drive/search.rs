//! Drive's lists under a fence. Drive has no query for "under this folder", so the host keeps the tree of folders.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde_json::Value;

use super::below::{TERMS_PER_QUERY, below, in_parents, listing, literal};
use super::inspect::FOLDER;
use super::places::PLACING_FIELDS;
use crate::fence::entry::{Area, Entry};
use crate::fence::listing::Listing;
use crate::fence::memory::Narrowing;
use crate::fence::survey::{Refusal, Survey, anonymous};
use crate::json::text;
use crate::reads::read_pages;
use crate::request::GoogleRequest;

/// The queries for so many folders fit one batch. Beyond that, a search is filtered and not narrowed.
const MOST_NARROWED: usize = 30 * TERMS_PER_QUERY;

/// So many pages of 1,000 folders are read ahead. Any other folder is looked up when a hit is in it.
const MOST_TREE_PAGES: usize = 10;

/// A string, and whether the query asks for the files in it. Matching every string keeps quotes paired.
static STRINGS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?is)(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)")(\s*in\s+parents)?"#)
        .expect("a valid pattern")
});

/// The folders that a query names.
pub fn folders_in(query: &str) -> Vec<String> {
    let named = STRINGS.captures_iter(query).filter(|found| found.get(3).is_some());
    named.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned())).collect()
}

pub async fn files(survey: &Survey<'_>, request: &GoogleRequest) -> Result<Listing, Refusal> {
    let query = request.param("q").unwrap_or_default().trim();
    let narrowing = match folders_in(query).is_empty() {
        true => survey.narrowing().await?,
        false => Arc::new(Narrowing { queries: vec![String::new()], is_close: true }),
    };
    let mut sources = Vec::new();
    for narrow in &narrowing.queries {
        // The plugin's part goes last, where an open quote cannot take in the host's.
        let parts: Vec<_> = [narrow.as_str(), query].into_iter().filter(|part| !part.is_empty()).collect();
        let mut source = request.bare_copy();
        if !narrow.is_empty() {
            source.set_param("q", format!("({})", parts.join(") and (")));
        }
        sources.push(source);
    }
    let order =
        if sources.len() > 1 { order(request.param("orderBy").unwrap_or_default()) } else { Vec::new() };
    let needed: Vec<_> = order.iter().map(|(field, _)| *field).chain([PLACING_FIELDS]).collect();
    Ok(Listing {
        key: "files",
        needed: needed.join(","),
        default_mask: "kind,nextPageToken,incompleteSearch,files(kind,id,name,mimeType,driveId,resourceKey)",
        size: ("pageSize", 100, 1000),
        sources,
        is_close: narrowing.is_close,
        order: Some(Box::new(move |one, other| compare(one, other, &order))),
        judge: |survey, rows| Box::pin(judge_files(survey, rows)),
    })
}

pub fn drives(request: &GoogleRequest) -> Listing {
    Listing {
        key: "drives",
        needed: "id".to_owned(),
        default_mask: "kind,nextPageToken,drives(kind,id,name)",
        size: ("pageSize", 10, 100),
        sources: vec![request.bare_copy()],
        is_close: false,
        order: None,
        judge: |survey, rows| Box::pin(judge(survey, rows, true)),
    }
}

async fn judge(survey: &Survey<'_>, rows: &mut [Value], are_folders: bool) -> Result<Vec<bool>, Refusal> {
    let ids = rows.iter().map(|row| text(&row["id"]).to_owned()).collect();
    let visible = survey.visible_files(ids, are_folders).await?;
    Ok(rows.iter().map(|row| visible.contains(text(&row["id"]))).collect())
}

async fn judge_files(survey: &Survey<'_>, rows: &mut [Value]) -> Result<Vec<bool>, Refusal> {
    rows.iter().for_each(|row| survey.learn_file(row));
    let verdicts = judge(survey, rows, false).await?;
    let visible = rows.iter_mut().zip(&verdicts).filter(|(_, is_visible)| **is_visible);
    survey.strip_hidden_folders(visible.map(|(row, _)| row).collect()).await;
    Ok(verdicts)
}

/// The fields that stand for the keys of `orderBy`, each with whether it descends.
fn order(keys: &str) -> Vec<(&'static str, bool)> {
    let plain = [
        "name",
        "starred",
        "quotaBytesUsed",
        "createdTime",
        "modifiedTime",
        "modifiedByMeTime",
        "viewedByMeTime",
        "sharedWithMeTime",
    ];
    let key = |key: &str| {
        let field = match key.split_whitespace().next()? {
            "folder" => "mimeType",
            "name_natural" => "name",
            "recency" => "modifiedTime",
            name => plain.into_iter().find(|field| *field == name)?,
        };
        Some((field, key.trim_end().ends_with(" desc")))
    };
    keys.split(',').filter_map(key).collect()
}

fn compare(one: &Value, other: &Value, order: &[(&str, bool)]) -> Ordering {
    let by = |(field, descends): &(&str, bool)| {
        let rank = |row: &Value| match (*field, &row[*field]) {
            ("mimeType", kind) => (u64::from(!text(kind).ends_with(".folder")), String::new()),
            ("starred", starred) => (u64::from(*starred != true), String::new()),
            ("quotaBytesUsed", bytes) => (text(bytes).parse().unwrap_or(0), String::new()),
            (_, value) => (0, text(value).to_lowercase()),
        };
        if *descends { rank(other).cmp(&rank(one)) } else { rank(one).cmp(&rank(other)) }
    };
    order.iter().map(by).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}

impl Survey<'_> {
    async fn narrowing(&self) -> Result<Arc<Narrowing>, Refusal> {
        if let Some(known) = self.memory.tree.with(|tree| tree.narrowing.clone()) {
            return Ok(known);
        }
        self.memory.tree.forget();
        self.seen.forget();
        let narrowing = match self.inside_terms().await? {
            Some(terms) => {
                let queries = terms.chunks(TERMS_PER_QUERY).map(|some| some.join(" or ")).collect();
                Narrowing { queries, is_close: true }
            }
            None => self.excluding_hidden().await?,
        };
        let narrowing = Arc::new(narrowing);
        self.memory.tree.with(|tree| tree.narrowing = Some(narrowing.clone()));
        Ok(narrowing)
    }

    fn add_to_tree(&self, folders: Vec<Value>) -> Vec<String> {
        let ids: Vec<_> = folders.iter().map(|folder| text(&folder["id"]).to_owned()).collect();
        let found = folders.into_iter().map(|folder| Some(Arc::new(folder)));
        self.memory.tree.with(|tree| tree.folders.extend(ids.iter().cloned().zip(found)));
        ids
    }

    /// A term for each visible folder's files and for each entry itself, unless there are too many.
    async fn inside_terms(&self) -> Result<Option<Vec<String>>, Refusal> {
        let bounds = self.bounds(Area::Drive).await?;
        let Some(zone) = bounds.within.last() else { return Ok(None) };
        let tops = zone.entries.iter().filter(|(entry, _)| matches!(entry, Entry::Folder(_)));
        let mut folders: Vec<_> = tops.map(|(_, id)| id.clone()).collect();
        let (found, entries) = futures_util::join!(
            below(self.reads, folders.clone(), true, MOST_NARROWED),
            self.places(Self::entry_files(&bounds), Vec::new())
        );
        let (found, entries) = (found.map_err(anonymous)?, entries?);
        if !found.is_whole || found.files.len() > MOST_NARROWED {
            return Ok(None);
        }
        folders.extend(self.add_to_tree(found.files));
        let mut folders = Vec::from_iter(self.visible_files(folders, true).await?);
        folders.sort_unstable();
        let named = bounds
            .within
            .iter()
            .flat_map(|zone| zone.ids())
            .filter_map(|id| entries.visible(&bounds, id).ok());
        let named = named.map(|place| format!("name = {}", literal(text(&place.file["name"]))));
        Ok(Some(named.chain(folders.iter().map(|folder| in_parents(folder))).collect()))
    }

    /// One query that leaves out the files of as many hidden folders as it can hold.
    async fn excluding_hidden(&self) -> Result<Narrowing, Refusal> {
        let page = |token: String| async move {
            let request = listing(&format!("mimeType = '{FOLDER}'"), &token)?;
            self.reads.all(&[request]).await.remove(0).map_err(anonymous)
        };
        let mut found = Vec::new();
        let is_whole = read_pages(page, "files", MOST_TREE_PAGES, &mut found).await?;
        let mut folders = self.add_to_tree(found);
        let visible = self.visible_files(folders.clone(), true).await?;
        // Under `--within`, a hidden folder can hold an entry.
        folders.retain(|folder| !visible.contains(folder) && !self.fence.confines(Area::Drive));
        folders.sort_unstable();
        let is_close = is_whole && folders.len() <= TERMS_PER_QUERY && !self.fence.confines(Area::Drive);
        let terms = folders.iter().take(TERMS_PER_QUERY).map(|folder| format!("not {}", in_parents(folder)));
        Ok(Narrowing { queries: vec![terms.collect::<Vec<_>>().join(" and ")], is_close })
    }

    /// Takes out the ids of the folders above the fence. What cannot be looked up counts as hidden.
    pub(crate) async fn strip_hidden_folders(&self, mut answers: Vec<&mut Value>) {
        if !self.fence.confines(Area::Drive) {
            return;
        }
        let mut ids = Vec::new();
        for answer in &mut answers {
            retain_folders(answer, &mut |id| {
                ids.push(id.to_owned());
                true
            });
        }
        let visible = self.visible_files(ids, true).await.unwrap_or_default();
        answers.into_iter().for_each(|answer| retain_folders(answer, &mut |id| visible.contains(id)));
    }
}

fn retain_folders(value: &mut Value, keep: &mut impl FnMut(&str) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| retain_folders(item, keep)),
        Value::Object(members) => members.retain(|name, member| match (name.as_str(), member) {
            ("properties" | "appProperties", _) => true,
            ("driveId" | "teamDriveId" | "inheritedFrom", id) => keep(text(id)),
            ("parents", Value::Array(ids)) => {
                ids.retain(|id| keep(text(id)));
                !ids.is_empty()
            }
            (_, member) => {
                retain_folders(member, keep);
                true
            }
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_found_in_either_kind_of_quotes_and_not_within_a_string() {
        let query =
            r#"name = 'it\'s "x" in parents' and ('a' IN  parents or "b"in parents) and 'c' in owners"#;
        assert_eq!(folders_in(query), ["a", "b"]);
    }
}
