//! From the words of a command line to [`Flags`].

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};

use super::Flags;
use crate::config::HIDDEN;
use crate::serve::Transport;

impl Flags {
    /// Exits with code 2 on a mistake, and with 0 after printing help.
    pub fn from_command_line() -> Self {
        Self::from_words(std::env::args_os()).unwrap_or_else(|error| error.exit())
    }

    pub fn from_words(words: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let words = tidy(&command, words.into_iter());
        let matches = command.try_get_matches_from_mut(words)?;
        let mut flags = Self::from_arg_matches(&matches)?;
        flags.given = command.get_arguments().filter_map(|arg| Given::of(arg, &matches)).collect();
        if flags.command.is_none() {
            flags.command = flags.transport.and_then(Transport::command).map(super::Command::Serve);
        }
        Ok(flags)
    }
}

/// Moves the subcommand ahead of the flags. Otherwise a list given on both sides of it would lose its
/// first half, and with it a limit. Also reads `--switch=true` and `--switch=false`, as gog does.
fn tidy(root: &Command, mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut path: Vec<_> = words.next().into_iter().collect();
    let (mut command, mut rest) = (root, Vec::<OsString>::new());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let (name, value) = text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value)));
        let flag = root.get_arguments().chain(command.get_arguments()).find(|arg| is_spelt(arg, name));
        let value = value.map(str::to_ascii_lowercase);
        match (flag.map(|flag| flag.get_action().takes_values()), value.as_deref()) {
            (Some(true), None) => rest.extend([word].into_iter().chain(words.next())),
            (Some(false), Some("true" | "1" | "yes")) => rest.push(name.into()),
            (Some(false), Some("false" | "0" | "no")) => {
                rest.retain(|earlier| !flag.is_some_and(|flag| is_spelt(flag, &earlier.to_string_lossy())))
            }
            _ if text == "--" => rest.extend([word].into_iter().chain(words.by_ref())),
            _ => match command.find_subcommand(&word) {
                Some(subcommand) => {
                    command = subcommand;
                    path.push(word);
                }
                None => rest.push(word),
            },
        }
    }
    path.extend(rest);
    path
}

fn is_spelt(arg: &Arg, word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(long) => {
            arg.get_long() == Some(long) || arg.get_all_aliases().is_some_and(|all| all.contains(&long))
        }
        None => arg.get_short().is_some_and(|short| word.chars().eq(['-', short])),
    }
}

/// A flag that is on the command line.
pub struct Given {
    pub flag: String,
    /// None for a switch.
    pub values: Vec<String>,
}

impl Given {
    fn of(arg: &Arg, matches: &ArgMatches) -> Option<Self> {
        let (id, long) = (arg.get_id().as_str(), arg.get_long()?);
        let values = matches.try_get_raw(id).ok()??.filter(|_| arg.get_action().takes_values());
        let values = values.map(|value| value.to_string_lossy().into_owned()).collect();
        let given = Self { flag: format!("--{long}"), values };
        (matches.value_source(id) == Some(ValueSource::CommandLine)).then_some(given)
    }

    pub fn is_secret(&self) -> bool {
        ["token", "secret", "password", "key", "database-url"].iter().any(|word| self.flag.ends_with(word))
    }

    /// Its value, unless that is a secret.
    pub fn shown(&self) -> String {
        match &self.values[..] {
            _ if self.is_secret() => HIDDEN.to_owned(),
            [] => "true".to_owned(),
            values => values.join(","),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Flags {
        pub fn sample(line: &str) -> Self {
            Self::from_words(["host"].into_iter().chain(line.split_whitespace()).map(OsString::from)).unwrap()
        }
    }

    #[test]
    fn the_flags_are_consistent() {
        Flags::command().debug_assert();
    }

    #[test]
    fn a_list_split_by_the_subcommand_keeps_both_halves() {
        let flags = Flags::sample("--select a -a mcp mcp --fields=b");
        assert!(flags.is_gog_form());
        assert_eq!((flags.select, flags.account), (vec!["a".into(), "b".into()], Some("mcp".into())));
    }

    #[test]
    fn a_switch_can_be_given_a_value() {
        let flags = Flags::sample("--dry-run=true --results-only=false --access-token=t");
        assert!(flags.dry_run && !flags.results_only);
        assert_eq!(
            flags.given.iter().map(|given| (given.flag.clone(), given.shown())).collect::<Vec<_>>(),
            [("--dry-run".into(), "true".into()), ("--access-token".into(), HIDDEN.into())]
        );
    }
}
