//! Compares a result with what the emulator gives. A difference is told in the pattern's words and never in the
//! result's, which are personal.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `{a: P}` | An object whose `a` matches, whatever else it has. `null` stands for a missing member. |
//! | `[P, Q]` | A list of just these |
//! | `[P, '!text', '…']` | A list that has an item that matches `P`, and none that is `text` |
//! | `'a…b'`, `'!a'` | Text, with anything in place of each `…`; anything but that text |
//! | `'#'`, `'?'` | Any number; true or false |
//! | `'>name'` | Any text or number, which it captures as `$name` |

use serde_json::Value;

const ANYTHING: &str = "…";

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<String>,
    /// In the pattern's order.
    pub captures: Vec<(String, Value)>,
}

pub fn compare(pattern: &Value, result: &Value) -> Comparison {
    let mut comparison = Comparison::default();
    comparison.visit(pattern, result, "result");
    comparison
}

pub fn matches(pattern: &Value, result: &Value) -> bool {
    compare(pattern, result).differences.is_empty()
}

impl Comparison {
    fn visit(&mut self, pattern: &Value, found: &Value, path: &str) {
        let wanted = match pattern.as_str() {
            Some("#") => "a number",
            Some("?") => "a boolean",
            Some(text) if text.starts_with('!') || (text.starts_with('>') && found.is_number()) => {
                kind(found)
            }
            _ => kind(pattern),
        };
        if kind(found) != wanted {
            return self.differences.push(format!("{path} is {}, not {wanted}", kind(found)));
        }
        let is_same = match (pattern, found) {
            (Value::Object(members), _) => {
                for (key, member) in members {
                    self.visit(member, &found[key], &format!("{path}.{key}"));
                }
                true
            }
            (Value::Array(patterns), Value::Array(items)) => return self.list(patterns, items, path),
            (Value::String(text), _) => match text.split_at_checked(1) {
                Some(("#" | "?", "")) => true,
                Some((">", name)) => {
                    self.captures.push((name.to_owned(), found.clone()));
                    found != ""
                }
                Some(("!", other)) => found != other,
                _ => fits(text, found.as_str().unwrap_or_default()),
            },
            (Value::Number(_), _) => pattern.as_f64() == found.as_f64(),
            _ => pattern == found,
        };
        if !is_same {
            self.differences.push(format!("{path} has another value"));
        }
    }

    fn list(&mut self, patterns: &[Value], items: &[Value], path: &str) {
        let Some((_, among)) = patterns.split_last().filter(|(last, _)| *last == ANYTHING) else {
            if patterns.len() != items.len() {
                return self.differences.push(format!(
                    "{path} has {} items, not {}",
                    items.len(),
                    patterns.len()
                ));
            }
            for (index, (pattern, item)) in patterns.iter().zip(items).enumerate() {
                self.visit(pattern, item, &format!("{path}[{index}]"));
            }
            return;
        };
        for pattern in among {
            if pattern.as_str().is_some_and(|text| text.starts_with('!')) {
                if !items.iter().all(|item| matches(pattern, item)) {
                    self.differences.push(format!("{path} has an item that should be gone"));
                }
            } else if let Some(item) = items.iter().find(|item| matches(pattern, item)) {
                self.visit(pattern, item, path);
            } else {
                self.differences.push(format!("{path} lacks an item"));
            }
        }
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once(ANYTHING) else { return pattern == text };
    let (middle, end) = pattern.rsplit_once(ANYTHING).unwrap_or(("", pattern));
    let between = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after =
        |rest| middle.split(ANYTHING).try_fold(rest, |rest: &str, part| Some(rest.split_once(part)?.1));
    between.and_then(after).is_some()
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "missing",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_form_accepts_its_own_and_names_a_difference_without_quoting_it() {
        for (pattern, same, other, difference) in [
            (json!({"a": "#"}), json!({"a": 1, "b": 2}), json!({"a": "1"}), "result.a is text, not a number"),
            (json!({"a": "?"}), json!({"a": false}), json!({}), "result.a is missing, not a boolean"),
            (json!({"a": null}), json!({}), json!({"a": "secret"}), "result.a is text, not missing"),
            (json!("a…b…c"), json!("a1b2c"), json!("a1c2b"), "result has another value"),
            (json!("ab…bc"), json!("abbc"), json!("abc"), "result has another value"),
            (json!("a"), json!("a"), json!("ab"), "result has another value"),
            (json!(">id"), json!(7), json!(""), "result has another value"),
            (json!([1]), json!([1.0]), json!([1, 1]), "result has 2 items, not 1"),
            (json!([1, 2]), json!([1, 2]), json!([1, 3]), "result[1] has another value"),
            (json!(["a", "…"]), json!(["b", "a"]), json!(["b"]), "result lacks an item"),
            (json!(["!a", "…"]), json!(["b"]), json!(["b", "a"]), "result has an item that should be gone"),
        ] {
            assert!(matches(&pattern, &same), "{pattern}");
            assert_eq!(compare(&pattern, &other).differences, [difference]);
        }
    }
}
