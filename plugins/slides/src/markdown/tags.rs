//! The HTML tags that stand for marks.

use pulldown_cmark::{Event, Tag, TagEnd};

/// The position of a tag's mark: bold, italic, struck or code.
pub fn mark(html: &str) -> Option<usize> {
    let name = html.trim_matches(['<', '>', '/', ' ']);
    ["b", "i", "s", "code"].iter().position(|known| *known == name)
}

/// Makes text of each such tag that has no partner in its paragraph, as in `Vec<i>`.
pub fn keep_unpaired(events: &mut [Event]) {
    let (mut open, mut unpaired) = (<[Vec<usize>; 4]>::default(), Vec::new());
    for (at, event) in events.iter().enumerate() {
        match event {
            Event::InlineHtml(html) => match mark(html) {
                Some(mark) if html.starts_with("</") => {
                    unpaired.extend(open[mark].pop().is_none().then_some(at))
                }
                Some(mark) => open[mark].push(at),
                None => {}
            },
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableCell)
            | Event::Start(Tag::Item) => unpaired.extend(open.iter_mut().flat_map(std::mem::take)),
            _ => {}
        }
    }
    for at in unpaired {
        if let Event::InlineHtml(html) = &events[at] {
            events[at] = Event::Text(html.clone());
        }
    }
}
