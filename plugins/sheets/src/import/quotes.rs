//! What the `csv` crate would misread without a word: spaces around a field, which hide its opening quote;
//! blank lines, which it drops; and quotes that do not enclose their field, which it drops or never closes.

/// A quote that has no safe reading.
pub struct Flaw {
    pub at: usize,
    pub fault: &'static str,
}

pub struct Tidied {
    /// Each quote in it is one that the `csv` crate reads as it was meant.
    pub text: Vec<u8>,
    /// The first quote that was taken to open a field, but may be a ditto mark.
    pub ditto: Option<usize>,
}

pub fn tidy(text: &[u8], delimiter: u8) -> Result<Tidied, Flaw> {
    // Many programs write tab-separated text without any quoting. One stray quote shows that this file is such.
    rewrite(text, delimiter, true)
        .or_else(|flaw| if delimiter == b'\t' { rewrite(text, delimiter, false) } else { Err(flaw) })
}

fn rewrite(text: &[u8], delimiter: u8, has_quoting: bool) -> Result<Tidied, Flaw> {
    let mut tidied = Vec::with_capacity(text.len());
    let is_space = |byte: &&u8| **byte == b' ' && delimiter != b' ';
    let is_break = |byte: &u8| [delimiter, b'\r', b'\n'].contains(byte);
    let has_even_lines = std::cell::LazyCell::new(|| has_even_lines(text, delimiter));
    let (mut at, mut column, mut width_above, mut ditto) = (0, 0, 0, None);
    while at < text.len() {
        at += text[at..].iter().take_while(is_space).count();
        let opens = text.get(at) == Some(&b'"');
        let unclosed = Flaw { at, fault: "is never closed" };
        let closed = if opens && has_quoting { after_quotes(text, at).ok_or(unclosed)? } else { at };
        let end = closed + text[closed..].iter().take_while(|byte| !is_break(byte)).count();
        let field = &text[at..end - text[closed..end].iter().rev().take_while(is_space).count()];
        let (quoted, after) = field.split_at(closed - at);
        if opens && has_quoting {
            // Two ditto marks would swallow the cells between them.
            let may_be_ditto = delimiters_beside_lone_quotes(quoted, delimiter)
                .is_some_and(|count| count > 0 && (count + 1 == width_above || *has_even_lines));
            ditto = ditto.or(may_be_ditto.then_some(at));
            let is_flawed = if delimiter == b'\t' {
                !after.is_empty()
                    || may_be_ditto
                    || (quoted.contains(&b'\t') && quoted.contains(&b'\n') && *has_even_lines)
            } else {
                !after.is_empty() && (after.contains(&b'"') || quoted.iter().any(is_break))
            };
            if is_flawed {
                return Err(Flaw { at, fault: "closes before its field ends" });
            }
        }
        let ends_line = text.get(end) != Some(&delimiter);
        if (opens && !after.is_empty()) || (field.is_empty() && column == 0 && ends_line) {
            push_quoted(&mut tidied, field);
        } else {
            tidied.extend_from_slice(field);
        }
        tidied.push(if ends_line { b'\n' } else { delimiter });
        at = end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 };
        if ends_line && column > 0 {
            width_above = column + 1;
        }
        column = if ends_line { 0 } else { column + 1 };
    }
    Ok(Tidied { text: tidied, ditto })
}

/// If each quote around several lines could be a field by itself: the delimiters after the first on its line
/// and before the second on its own. Two quotes in one column have those of one row.
fn delimiters_beside_lone_quotes(quoted: &[u8], delimiter: u8) -> Option<usize> {
    let mut lines = quoted[1..quoted.len() - 1].split(|byte| b"\r\n".contains(byte));
    let (first, last) = (lines.next()?, lines.next_back()?);
    let is_lone = [first.iter().find(|byte| **byte != b' '), last.iter().rfind(|byte| **byte != b' ')]
        .into_iter()
        .all(|neighbour| neighbour.is_none_or(|byte| *byte == delimiter));
    is_lone.then(|| first.iter().chain(last).filter(|byte| **byte == delimiter).count())
}

fn push_quoted(tidied: &mut Vec<u8>, field: &[u8]) {
    tidied.push(b'"');
    for byte in field {
        tidied.extend(std::iter::repeat_n(byte, if *byte == b'"' { 2 } else { 1 }));
    }
    tidied.push(b'"');
}

/// Whether every line has as many delimiters as the first.
fn has_even_lines(text: &[u8], delimiter: u8) -> bool {
    let lines = text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    let mut counts = lines.map(|line| line.split(|byte| *byte == delimiter).count());
    let first = counts.next();
    counts.all(|count| Some(count) == first)
}

/// The offset after the quote that closes the one at `opening`.
fn after_quotes(text: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening;
    while text.get(at) == Some(&b'"') {
        at += 2 + text[at + 1..].iter().position(|byte| *byte == b'"')?;
    }
    Some(at)
}
