//! The lines of a `.env` file. Values are literal, since a `$` or `\` in a secret must stay as it is.

/// The names and values in order, or the number of the first line that is not `NAME=value`.
pub fn parse(text: &str) -> Result<Vec<(String, String)>, usize> {
    let mut values = Vec::new();
    let mut lines = text.lines().zip(1_usize..);
    while let Some((line, number)) = lines.next() {
        if is_blank_or_comment(line) {
            continue;
        }
        let (name, value) = line.split_once('=').ok_or(number)?;
        let name = name.trim();
        let name = name.strip_prefix("export ").unwrap_or(name).trim_start();
        if name.is_empty() || name.contains(char::is_whitespace) {
            return Err(number);
        }
        let value = match value.trim_start().split_at_checked(1) {
            Some((quote @ ("'" | "\""), rest)) => {
                quoted(quote, [rest].into_iter().chain(lines.by_ref().map(|(line, _)| line))).ok_or(number)?
            }
            _ => unquoted(value).to_owned(),
        };
        values.push((name.to_owned(), value));
    }
    Ok(values)
}

fn is_blank_or_comment(text: &str) -> bool {
    matches!(text.trim_start().chars().next(), None | Some('#'))
}

/// A comment starts at a `#` that follows a space.
fn unquoted(value: &str) -> &str {
    let comment = value.match_indices('#').find(|(at, _)| value[..*at].ends_with([' ', '\t']));
    value[..comment.map_or(value.len(), |(at, _)| at)].trim()
}

/// The text up to the first `quote` that only a comment follows on its line.
fn quoted<'a>(quote: &str, lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let is_end = |rest: &str| !rest.starts_with('#') && is_blank_or_comment(rest);
    let mut value = String::new();
    for line in lines {
        match line.match_indices(quote).find(|(at, _)| is_end(&line[at + 1..])) {
            Some((at, _)) => return Some(value + &line[..at]),
            None => value = value + line + "\n",
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn quotes_and_comments_go_and_the_rest_stays() {
        for (line, value) in [
            ("A=k$9fT${HOME}", "k$9fT${HOME}"),
            ("A=\"k$9\\n\"", "k$9\\n"),
            ("export A = C:\\new files\\ # where\r\n", "C:\\new files\\"),
            ("# A=1\nA=a#b=c'd", "a#b=c'd"),
            ("A=#1", "#1"),
            ("A= # unset", ""),
            ("A='it's #1' # why", "it's #1"),
            ("A='{\r\n  \"key\": \"é\\n\"\r\n}'\nB=2", "{\n  \"key\": \"é\\n\"\n}"),
        ] {
            assert_eq!(parse(line).unwrap()[0], ("A".into(), value.into()), "{line}");
        }
    }

    #[test]
    fn a_malformed_line_is_named_by_its_number() {
        for text in ["A=1\nB", "\n=1", "\nMY NAME=1", "A=1\nB='open\nC=2"] {
            assert_eq!(parse(text), Err(2), "{text}");
        }
    }

    proptest! {
        #![proptest_config(gatehouse_base::seeded!())]

        #[test]
        fn a_secret_comes_back_as_written(secret in "[a-z$][!-~é]{0,20}", quote in "['\"]?") {
            let values = parse(&format!("A={quote}{secret}{quote}\nB=2\n")).unwrap();
            prop_assert_eq!(values, [("A".into(), secret), ("B".into(), "2".into())]);
        }
    }
}
