//! The relative links and anchors of the README, the changelog and docs/.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

fn events(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

fn links(text: &str) -> Vec<String> {
    let targets = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => vec![dest_url.to_string()],
        Event::Html(html) | Event::InlineHtml(html) => html
            .split("src=\"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next())
            .map(str::to_owned)
            .collect(),
        _ => Vec::new(),
    };
    events(text).flat_map(targets).collect()
}

/// The anchor that GitHub gives each heading.
fn anchors(text: &str) -> Vec<String> {
    let (mut anchors, mut words) = (Vec::new(), String::new());
    for event in events(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::End(TagEnd::Heading(_)) => {
                let kept = words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
                anchors.push(kept.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn broken_links(page: &Path) -> Vec<String> {
    let leads_somewhere = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|it| it == anchor);
        target.exists() && (anchor.is_empty() || has_anchor())
    };
    let mut links = links(&fs::read_to_string(page).unwrap());
    links.retain(|link| !link.contains(':') && !leads_somewhere(link));
    links
}

fn pages_in(directory: PathBuf) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|kind| kind == "md"))
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = ["", "docs", "docs/tools"].into_iter().flat_map(|directory| pages_in(root.join(directory)));
    let broken: Vec<_> =
        pages.map(|page| (broken_links(&page), page)).filter(|(links, _)| !links.is_empty()).collect();
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_missing_file_picture_or_heading_is_a_broken_link() {
    let directory = tempfile::tempdir().unwrap();
    let page = directory.path().join("a.md");
    let text = "# A `b.c`, d\n\n[1](#a-bc-d) [2](a.md#a-bc-d) [3](#e) [4](b.md) <img src=\"c.png\">";
    fs::write(&page, text).unwrap();
    assert_eq!(broken_links(&page), ["#e", "b.md", "c.png"]);
}
