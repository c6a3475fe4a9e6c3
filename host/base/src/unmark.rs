//! Takes our markers out of arguments, and remembers what they wrapped.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::neutralise::STAND_INS;

const SOURCE_LINE: &str = "Source: google_api";

/// The caller's own text is kept only to recognise names in messages, which are short.
const MAX_OWN_STRING: usize = 2000;
const MAX_OWN_BYTES: usize = 64 << 10;

/// A marker with the line breaks that belong to it. A model may escape it, reflow it or copy only a part.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let open = r"(?:<|\\u003[cC]|&lt;){2,3}";
    let name = r"EXTERNAL_(?:UNTRUSTED_CONTENT|[A-Z_]*\z)";
    let quote = r#"(?:\\*"|\\u0022|&quot;|')?"#;
    let rest = format!(r"(?: id={quote}[0-9a-zA-Z.…]*{quote})?(?:>|\\u003[eE]|&gt;){{0,3}}");
    let gap = r"(?:\r?\n|(?:\\r)?\\n|<br ?/?>\n?| )";
    let source = format!("{SOURCE_LINE}{gap}---");
    let opening = format!(r"{open}{name}{rest}(?:{gap}?(?:{source}|{SOURCE_LINE}))?{gap}?|\A{source}{gap}");
    Regex::new(&format!(r"(?<end>{gap}?{open}END_{name}{rest})|{opening}")).expect("a fixed pattern")
});

static JSON_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*""#).expect("a fixed pattern"));

/// Who wrote which part of a call's arguments.
#[derive(Default)]
pub struct Provenance {
    /// Each string that held markers. Where that string was JSON, each such string within it.
    pub passages: Vec<Passage>,
    /// One that a result showed in place of other text, if the arguments repeat it.
    pub stand_in: Option<&'static str>,
    /// The short strings that held none.
    own: String,
}

/// A string without its markers.
pub struct Passage {
    pub text: String,
    /// The parts that the markers wrapped, in order.
    pub marked: Vec<Range<usize>>,
}

impl Provenance {
    /// Removes the markers from every key and string of `arguments`.
    pub fn unmark(arguments: &mut Map<String, Value>) -> Self {
        let mut provenance = Self::default();
        provenance.visit_members(arguments);
        provenance
    }

    /// Whether the caller wrote `text`, outside any marker.
    pub fn is_own(&self, text: &str) -> bool {
        self.own.contains(text)
    }

    fn visit_members(&mut self, members: &mut Map<String, Value>) {
        if members.keys().any(|key| may_be_marked(key)) {
            let unmark = |(key, member): (String, Value)| (self.unmarked(&key).unwrap_or(key), member);
            *members = std::mem::take(members).into_iter().map(unmark).collect();
        }
        for (key, member) in members {
            self.keep_own(key);
            self.visit(member);
        }
    }

    fn visit(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => {
                self.stand_in = self.stand_in.or_else(|| STAND_INS.into_iter().find(|it| text.contains(it)));
                match self.unmarked(text) {
                    Some(unmarked) => *text = unmarked,
                    None => self.keep_own(text),
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.visit(item);
                }
            }
            Value::Object(members) => self.visit_members(members),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn keep_own(&mut self, text: &str) {
        if text.len() <= MAX_OWN_STRING && self.own.len() < MAX_OWN_BYTES {
            self.own.extend([text, "\0"]);
        }
    }

    /// `text` without its markers, if it has any.
    fn unmarked(&mut self, text: &str) -> Option<String> {
        if !may_be_marked(text) {
            return None;
        }
        if is_json(text) {
            // Only the strings that hold a marker are written anew, so the rest keeps its spelling.
            let rewrite = |found: &Captures| {
                let unmarked = decoded(&found[0]).and_then(|inner| self.unmarked(&inner));
                unmarked.map_or_else(|| found[0].to_owned(), |inner| Value::from(inner).to_string())
            };
            return Some(JSON_STRING.replace_all(text, rewrite).into_owned());
        }
        let passage = Passage::of(text)?;
        let unmarked = passage.text.clone();
        if is_json(&unmarked) {
            self.passages.extend(passage.json_strings());
        } else {
            self.passages.push(passage);
        }
        Some(unmarked)
    }
}

impl Passage {
    /// Text after a lone opening marker counts as wrapped, and so does text before a lone closing one.
    fn of(text: &str) -> Option<Self> {
        let mut passage = Self { text: String::new(), marked: Vec::new() };
        let (mut done, mut depth) = (0, 0_usize);
        for found in MARKER.captures_iter(text) {
            let (marker, is_end) = (found.get(0)?, found.name("end").is_some());
            passage.push(&text[done..marker.start()], depth > 0 || is_end);
            depth = if is_end { depth.saturating_sub(1) } else { depth + 1 };
            done = marker.end();
        }
        passage.push(&text[done..], depth > 0);
        (done > 0).then_some(passage)
    }

    fn push(&mut self, piece: &str, is_marked: bool) {
        if is_marked && !piece.is_empty() {
            self.marked.push(self.text.len()..self.text.len() + piece.len());
        }
        self.text.push_str(piece);
    }

    /// The marked strings within this passage, which is JSON.
    fn json_strings(&self) -> Vec<Self> {
        let (mut strings, mut marked) = (Vec::new(), self.marked.as_slice());
        for literal in JSON_STRING.find_iter(&self.text) {
            let (start, end) = (literal.start() + 1, literal.end() - 1);
            marked = &marked[marked.partition_point(|part| part.end <= start)..];
            let mut pieces = Vec::new();
            let mut done = start;
            for part in marked.iter().take_while(|part| part.start < end) {
                let part = part.start.max(start)..part.end.min(end);
                pieces.extend([(done..part.start, false), (part.clone(), true)]);
                done = part.end;
            }
            if pieces.is_empty() {
                continue;
            }
            pieces.push((done..end, false));
            let decode = |(range, is_marked): (Range<usize>, bool)| {
                Some((decoded(&format!("\"{}\"", &self.text[range]))?, is_marked))
            };
            // If a marker stood within an escape, the whole string counts as marked.
            let pieces: Option<Vec<_>> = pieces.into_iter().map(decode).collect();
            let pieces = pieces.or_else(|| Some(vec![decode((start..end, true))?]));
            let mut string = Self { text: String::new(), marked: Vec::new() };
            for (piece, is_marked) in pieces.unwrap_or_default() {
                string.push(&piece, is_marked);
            }
            strings.push(string);
        }
        strings
    }
}

fn may_be_marked(text: &str) -> bool {
    text.contains("EXTERNAL_") || text.starts_with(SOURCE_LINE)
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['[', '{', '"']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn decoded(json_string: &str) -> Option<String> {
    serde_json::from_str(json_string).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::neutralise::untrusted;

    /// The argument without markers, and what they wrapped.
    fn unmark(argument: impl Into<Value>) -> (Value, Vec<String>) {
        let mut arguments = Map::from_iter([("a".to_owned(), argument.into())]);
        let passages = Provenance::unmark(&mut arguments).passages;
        let parts =
            passages.iter().flat_map(|it| it.marked.iter().map(|part| it.text[part.clone()].to_owned()));
        (arguments["a"].take(), parts.collect())
    }

    #[test]
    fn a_marker_goes_however_it_was_copied() {
        let whole = untrusted("Lunch");
        let (opening, closing) = whole.split_once("Lunch").unwrap();
        for copied in [
            whole.clone(),
            untrusted("@").replace('@', &whole),
            whole.replace('\n', " "),
            whole.replace('\n', "\r\n"),
            whole.replace('\n', "\\n").replace('"', "\\\""),
            whole.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\n', "<br>"),
            whole.replace("Source: google_api\n---\n", ""),
            format!("{opening}Lunch"),
            format!("Lunch{closing}"),
            format!("Source: google_api\n---\nLunch{closing}"),
            format!("{opening}Lunch\n<<<END_EXTERNAL_UNTR"),
            "<<<EXTERNAL_UNTRUSTED_CONTENT>>>Lunch<<<END_EXTERNAL_UNTRUSTED_CONTENT id=\"12".to_owned(),
        ] {
            assert_eq!(unmark(copied.as_str()), (json!("Lunch"), vec!["Lunch".to_owned()]), "{copied}");
        }
    }

    #[test]
    fn text_that_only_mentions_a_marker_stays() {
        for text in
            ["EXTERNAL_UNTRUSTED_CONTENT is the name", "a << EXTERNAL_B", "[ \"EXTERNAL_\\u0041\" , 1.0]"]
        {
            assert_eq!(unmark(text), (json!(text), Vec::new()));
        }
    }

    #[test]
    fn json_that_the_markers_broke_is_mended_and_read_string_by_string() {
        let broken = format!(r#"[["own", "re: {}", "{}"]]"#, untrusted(r"\u003d1"), untrusted(r#"a","b"#));
        let (mended, marked) = unmark(broken);
        assert_eq!(mended, r#"[["own", "re: \u003d1", "a","b"]]"#);
        assert_eq!(marked, ["=1", "a", "b"]);
        assert_eq!(unmark(untrusted(r#"[["x", 1]]"#)).1, ["x"]);
    }

    proptest! {
        #![proptest_config(crate::seeded!())]

        #[test]
        fn unmarking_undoes_marking_at_any_depth(text in r#"[aé \n\\n"<>=-]{1,12}"#, depth in 0..3_usize) {
            prop_assume!(!is_json(&text));
            let nest = |text: String| {
                let once = json!({text.clone(): [text]});
                (0..depth).fold(once, |inner, _| json!([inner.to_string()]))
            };
            let (unmarked, marked) = unmark(nest(untrusted(&text)));
            prop_assert_eq!(unmarked, nest(text.clone()));
            prop_assert_eq!(marked, [text.clone(), text]);
        }
    }
}
