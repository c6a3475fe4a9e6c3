//! `docs_replace_text`. Google finds the text itself, so no index can go stale and no revision is needed.

use std::cmp::Reverse;
use std::collections::HashSet;

use gatehouse_sdk::{Error, Reply, Result, Value, args, context, json};
use gatehouse_text::characters::{storable, without_file_marks};

use crate::api::Target;
use crate::batch::Batch;
use crate::tools::ReplaceTextArgs;

pub fn run(args: ReplaceTextArgs) -> Result<Reply> {
    let pairs = pairs(&args)?;
    let target = Target::new(&args.document_id, &args.tab);
    let mut tabs = None;
    // The editor puts `t.0` in every link, so that one does not narrow the search.
    if let Some(tab) = args::given(&args.tab).or(target.tab.filter(|linked| *linked != "t.0")) {
        tabs = Some(json!({"tabIds": [target.read()?.tab(Some(tab))?.id()]}));
    }
    let mut batch = Batch::new("");
    let mut replace = |query: &str, replacement: &str| {
        let mut request = json!({"containsText": {"text": query, "matchCase": args.match_case}, "replaceText": without_file_marks(replacement)});
        if let Some(tabs) = &tabs {
            request["tabsCriteria"] = tabs.clone();
        }
        batch.push("replaceAllText", request);
    };
    // The longest goes first, so that NAME does not spoil NAME_FULL.
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_by_key(|position| Reverse(pairs[*position].0.len()));
    let interim = interim(&pairs, context::random_seed());
    for position in &order {
        replace(pairs[*position].0, interim.get(*position).map_or(pairs[*position].1, String::as_str));
    }
    for (word, (_, replacement)) in interim.iter().zip(&pairs) {
        replace(word, replacement);
    }

    let applied = target.apply(batch, "")?;
    let mut counts = vec![0; pairs.len()];
    for (request, position) in order.into_iter().enumerate() {
        counts[position] =
            applied.replies[request]["replaceAllText"]["occurrencesChanged"].as_u64().unwrap_or(0);
    }
    let mut result = json!({"replaced": counts.iter().sum::<u64>(), "revision_id": applied.revision});
    let mut warning = None;
    if args.replacements.as_ref().is_some_and(|all| !all.is_empty()) {
        let missed = pairs.iter().zip(&counts).filter(|(_, count)| **count == 0);
        let missed: Vec<String> = missed.map(|((query, _), _)| format!("{query:?}")).collect();
        warning = (!missed.is_empty()).then(|| format!("These match nothing: {}.", missed.join(", ")));
        result["counts"] = Value::from(counts);
    }
    Ok(Reply::new(result).warn(warning))
}

fn pairs(args: &ReplaceTextArgs) -> Result<Vec<(&str, &str)>> {
    let many = args.replacements.as_deref().unwrap_or_default();
    let pairs: Vec<(&str, &str)> = match (args.query.as_deref(), args.replacement.as_deref(), many) {
        (Some(query), Some(replacement), []) => vec![(query, replacement)],
        (None | Some(""), None | Some(""), [_, ..]) => {
            many.iter().map(|one| (&*one.query, &*one.replacement)).collect()
        }
        _ => return Err(Error::invalid_arguments("give either query with replacement, or replacements")),
    };
    let mut queries = HashSet::new();
    for (query, replacement) in &pairs {
        if query.is_empty() {
            return Err(Error::invalid_arguments("empty query"));
        }
        if !replacement.is_empty() && storable(replacement)?.is_empty() {
            return Err(Error::usage("replacement has no text that Docs can hold")
                .with_hint("Pass an empty replacement to delete the matches."));
        }
        if !queries.insert(if args.match_case { (*query).to_owned() } else { query.to_lowercase() }) {
            return Err(Error::usage(format!("the query {query:?} is given twice"))
                .with_hint("Give it once, or set match_case if the letter case tells them apart."));
        }
    }
    Ok(pairs)
}

/// Google replaces one query after another. If one could match another's replacement, each first becomes
/// a word of its own, in Yi letters that no query has.
fn interim(pairs: &[(&str, &str)], seed: u64) -> Vec<String> {
    let lower: Vec<[String; 2]> =
        pairs.iter().map(|(query, text)| [query, text].map(|one| one.to_lowercase())).collect();
    let is_fed = |(own, [query, _]): (usize, &[String; 2])| {
        lower.iter().enumerate().any(|(other, [_, text])| other != own && text.contains(query))
    };
    if !lower.iter().enumerate().any(is_fed) {
        return Vec::new();
    }
    let used: HashSet<char> =
        pairs.iter().flat_map(|(query, text)| query.chars().chain(text.chars())).collect();
    let letters: Vec<char> =
        ('\u{a000}'..='\u{d7a3}').filter(|letter| letter.is_alphabetic() && !used.contains(letter)).collect();
    let letter = |number: usize| letters.get(number % letters.len().max(1)).copied().unwrap_or('\u{a000}');
    let word = |position: usize| [1001 + seed as usize % 100, position, 1101].map(letter).iter().collect();
    (0..pairs.len()).map(word).collect()
}
