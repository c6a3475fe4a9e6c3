//! `docs_get`.

use gatehouse_sdk::{Error, Reply, Result, Value, args, context, fetch_all, json, output};

use super::reading::Reading;
use super::{comments, gaps, outline};
use crate::api::Target;
use crate::model::{Document, Tab};
use crate::render::plain::{self, Rendering};
use crate::render::{Part, markdown};
use crate::section::{self, Section};
use crate::tools::GetArgs;

/// gog lowers any larger `max_bytes` to this.
const MOST_BYTES: u64 = 20_000_000;

const CUT: &str = "The text was cut. For the rest, pass nextOffset as offset (for one tab at a time), or save \
                   it all with dest_path and max_bytes=0.";
const COMMENTS_CUT: &str =
    "Not every comment thread is shown. The Drive comment tools page through them all.";
const UNCHECKED: &str = "No earlier part is remembered, so offset counts in the present document. If it has \
                         changed since that part, start again without offset.";

pub fn run(args: GetArgs) -> Result<Reply> {
    check(&args)?;
    let target = Target::new(&args.document_id, &args.tab);
    let offset = args.offset.unwrap_or(0) as usize;
    let key = |all_tabs: bool| {
        let tab = target.tab.filter(|_| !all_tabs);
        json!([target.id, all_tabs, tab, args::given(&args.heading), args.outline]).to_string()
    };
    // A read of all tabs goes on with one tab at a time.
    let kept = || Reading::kept(&target, &key(false)).or_else(|| Reading::kept(&target, &key(true)));
    let kept = (offset > 0).then(kept).flatten();
    let unchecked = (offset > 0 && kept.is_none()).then_some(UNCHECKED);
    let requests = std::iter::once(Reading::request(&target, target.request(), kept.as_ref()))
        .chain(args.include_comments.then(|| comments::request(target.id)));
    let mut answers = fetch_all(requests).into_iter();
    let reading = Reading::of(&target, target.request(), kept, answers.next().expect("one was asked for"))?;
    let (document, doubt) = (&reading.document, reading.doubt.or(unchecked));
    let threads = answers.next().map(|first| comments::open_threads(target.id, first?)).transpose()?;
    let (mut threads, mut all_threads) = threads.unwrap_or((Vec::new(), true));

    let (tabs, section) = select(document, &target, &args)?;
    let before_offset = |document| before(offset, document, &target, &args).ok();
    if reading.outdated.as_ref().is_some_and(|outdated| before_offset(outdated) != before_offset(document)) {
        return Err(Error::failed("the document has changed before offset since it was read")
            .with_hint("Start again without offset, or save it all with dest_path and max_bytes=0."));
    }
    if args.outline {
        let reply = outline::of(document, &target, &outline::headings(&tabs, section.as_ref(), &args), &args);
        reading.keep_if(reply.json.get("nextOffset").is_some(), &key(args.all_tabs));
        return Ok(reply.warn(doubt));
    }
    let texts: Vec<Rendering> = tabs.iter().map(|tab| render(tab, section.as_ref(), &args)).collect();
    let limit = if args.max_bytes == 0 { u64::MAX } else { args.max_bytes.min(MOST_BYTES) };
    let limit = limit.min(context::output_budget()).min(u32::MAX.into()) as usize;

    // Comments may take half of the room.
    while context::output_size(&json!({"comments": threads}).to_string()) > context::output_budget() / 2
        && !threads.is_empty()
    {
        threads.truncate(threads.len() * 3 / 4);
        all_threads = false;
    }
    let build = |length| {
        let mut parts =
            tabs.iter().zip(&texts).map(|(tab, text)| joined(tab.summary(), text.part(offset, length)));
        let mut result = joined(
            json!({"documentId": target.id}),
            match (args.all_tabs, &args.tab) {
                (true, _) => json!({"tabs": parts.collect::<Value>()}),
                (false, Some(_)) => json!({"tab": parts.next()}),
                (false, None) => texts[0].part(offset, length),
            },
        );
        let others = document.all_tabs().into_iter().filter(|tab| !args.all_tabs && tab.id() != tabs[0].id());
        let others: Vec<Value> = others.map(Tab::summary).collect();
        if !others.is_empty() {
            result["otherTabs"] = others.into();
        }
        if !document.revision_id.is_empty() {
            result["revision_id"] = json!(document.revision_id);
        }
        if let Some(section) = &section {
            result["section"] = section.to_json(tabs[0]);
        }
        if args.include_comments {
            result["comments"] = json!(threads);
        }
        result
    };
    let longest = texts.iter().map(|text| text.text.len()).max().unwrap_or(0);
    let result = output::largest(limit.min(longest), build);

    let parts = result["tabs"]
        .as_array()
        .map_or_else(|| vec![result.get("tab").unwrap_or(&result)], |all| all.iter().collect());
    let is_cut = parts.iter().any(|part| part["truncated"] == true);
    reading.keep_if(is_cut, &key(args.all_tabs));
    let saved = context::saving().then(|| file_text(&parts) + &comments::as_text(&threads));
    let omits_tabs = saved.is_some() && tabs.len() < document.all_tabs().len();
    let reply = Reply { text: saved, ..Reply::new(result).warn(doubt).warn(gaps::explain(&tabs)) };
    let reply = reply.warn(omits_tabs.then_some("The document has other tabs. all_tabs saves them too."));
    Ok(reply.warn(is_cut.then_some(CUT)).warn((!all_threads).then_some(COMMENTS_CUT)))
}

fn select<'a>(
    document: &'a Document,
    target: &Target,
    args: &GetArgs,
) -> Result<(Vec<&'a Tab>, Option<Section>)> {
    let tabs = if args.all_tabs { document.all_tabs() } else { vec![document.tab(target.tab)?] };
    let section = args::given(&args.heading).map(|heading| section::find(tabs[0], heading)).transpose()?;
    Ok((tabs, section))
}

fn render(tab: &Tab, section: Option<&Section>, args: &GetArgs) -> Rendering {
    let part =
        section.map_or_else(|| Part::whole(tab), |one| Part::of(tab, one.blocks.start..one.content(tab).end));
    if args.markdown.unwrap_or_else(context::lean) {
        markdown::render(tab, part).into()
    } else {
        plain::render(tab, part)
    }
}

/// The text or the headings that `offset` skips.
fn before(offset: usize, document: &Document, target: &Target, args: &GetArgs) -> Result<Value> {
    let (tabs, section) = select(document, target, args)?;
    Ok(if args.outline {
        let headings = outline::headings(&tabs, section.as_ref(), args);
        headings.into_iter().take(offset).collect()
    } else {
        output::prefix(&render(tabs[0], section.as_ref(), args).text, offset).into()
    })
}

fn check(args: &GetArgs) -> Result<()> {
    let problem = match &args.tab {
        Some(tab) if tab.trim().is_empty() => "tab cannot be empty",
        Some(_) if args.all_tabs => "tab and all_tabs are mutually exclusive",
        _ if args.all_tabs && args::given(&args.heading).is_some() => "heading is for one tab, not all_tabs",
        _ if args.outline && args.include_comments => "outline and include_comments are mutually exclusive",
        _ if args.all_tabs && args.offset.is_some_and(|offset| offset > 0) => {
            "offset is for one tab, not all_tabs"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid_arguments(problem))
}

fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

/// Several tabs are saved one after another, each under its title.
fn file_text(parts: &[&Value]) -> String {
    let section = |part: &&Value| {
        let [title, text] = ["title", "text"].map(|key| part[key].as_str().unwrap_or_default());
        if parts.len() > 1 { format!("# {title}\n\n{text}") } else { text.to_owned() }
    };
    parts.iter().map(section).collect::<Vec<_>>().join("\n")
}
