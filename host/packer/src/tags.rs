//! A doc comment, split into its description and its `@tags`.

use std::str::FromStr;

use wit_parser::Docs;

/// Tags are taken one by one, so that [`Tags::finish`] can refuse any that nobody understood.
pub(crate) struct Tags {
    description: String,
    tags: Vec<(String, String)>,
}

impl Tags {
    pub(crate) fn new(docs: &Docs) -> Self {
        let mut prose = Vec::new();
        let mut tags = Vec::new();
        for line in docs.contents.iter().flat_map(|text| text.lines()).map(str::trim) {
            match line.strip_prefix('@') {
                Some(tag) => {
                    let (name, value) = tag.split_once(' ').unwrap_or((tag, ""));
                    tags.push((name.to_owned(), value.trim().to_owned()));
                }
                None if line.is_empty() => {}
                None => prose.push(line),
            }
        }
        Self { description: prose.join(" "), tags }
    }

    /// The value of each `@name`.
    pub(crate) fn all(&mut self, name: &str) -> Vec<String> {
        self.tags.extract_if(.., |(tag, _)| tag == name).map(|(_, value)| value).collect()
    }

    /// The words after each `@name`.
    pub(crate) fn words<T: FromStr<Err: ToString>>(&mut self, name: &str) -> Result<Vec<T>, String> {
        self.all(name)
            .iter()
            .flat_map(|value| value.split_whitespace())
            .map(|word| parse(name, word))
            .collect()
    }

    /// The value of a tag that may stand once.
    pub(crate) fn one<T: FromStr<Err: ToString>>(&mut self, name: &str) -> Result<Option<T>, String> {
        match &self.all(name)[..] {
            [] => Ok(None),
            [value] => parse(name, value).map(Some),
            _ => Err(format!("@{name} may be given once")),
        }
    }

    pub(crate) fn flag(&mut self, name: &str) -> bool {
        !self.all(name).is_empty()
    }

    /// The description, if every tag has been taken.
    pub(crate) fn finish(self) -> Result<String, String> {
        match self.tags.first() {
            Some((name, _)) => Err(format!("@{name} means nothing here; docs/wit.md lists the tags")),
            None => Ok(self.description),
        }
    }
}

fn parse<T: FromStr<Err: ToString>>(name: &str, value: &str) -> Result<T, String> {
    value.parse().map_err(|error: T::Err| format!("@{name} {value}: {}", error.to_string()))
}
