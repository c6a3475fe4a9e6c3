//! Where an account's paths may lead.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf, Prefix};

use anyhow::{Context, Result, ensure};
use dunce::simplified;
use gatehouse_base::{Failure, private};
use serde::Serialize;
use serde_json::{Value, json};

use crate::disk::{about, cannot};
use crate::protected::{Protected, starts_with_in_any_case};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// No local files
    Off,
    /// Only inside the --file-root directories, or else `exchange` in the data directory
    Roots,
    /// Any file except credentials and Gatehouse's own files
    Full,
}

pub struct FilePolicy {
    mode: Mode,
    /// Never empty. Relative paths resolve in the first.
    roots: Vec<Root>,
    /// The host's own directory for exchanging files, without links. It is made on first use.
    exchange: PathBuf,
    protected: Vec<PathBuf>,
}

struct Root {
    given: PathBuf,
    real: PathBuf,
}

impl Root {
    /// Without the `\\?\` that Windows puts before a resolved path.
    fn shown(&self) -> String {
        simplified(&self.real).display().to_string()
    }

    /// Whether `path` is inside, going by its text alone. Windows and macOS ignore case.
    fn seems_to_hold(&self, path: &Path) -> bool {
        [&self.real, simplified(&self.real), &self.given]
            .iter()
            .any(|root| starts_with_in_any_case(path, root))
    }
}

/// A path without links, and the directory from which to walk to it.
pub(super) struct Located {
    pub start: PathBuf,
    /// The way from `start`.
    pub below: PathBuf,
    pub path: PathBuf,
}

impl FilePolicy {
    /// Without `roots`, `exchange` is the one root. `protected` files and directories are always refused.
    pub fn new(mode: Mode, roots: &[PathBuf], exchange: &Path, protected: Vec<PathBuf>) -> Result<Self> {
        let root = |path: &Path| -> Result<Root> {
            let given = tidy(&std::path::absolute(expand_home(path))?);
            Ok(Root { real: without_links(&given), given })
        };
        let existing = |path: &PathBuf| -> Result<Root> {
            let root = root(path).context("a file root is empty")?;
            ensure!(
                root.real.is_dir(),
                "the file root {} is not a directory; create it, or correct --file-root or LOCAL_FILE_ROOTS",
                path.display()
            );
            Ok(root)
        };
        let own = root(exchange)?;
        let exchange = own.real.clone();
        let roots =
            if roots.is_empty() { vec![own] } else { roots.iter().map(existing).collect::<Result<_>>()? };
        Ok(Self { mode, roots, exchange, protected })
    }

    /// The same for one user of a team server, who gets the directory `name` in each root.
    pub fn for_member(&self, name: &str) -> Self {
        let own = |root: &Root| Root { given: root.given.join(name), real: root.real.join(name) };
        let roots = self.roots.iter().map(own).collect();
        Self { roots, exchange: self.exchange.clone(), protected: self.protected.clone(), ..*self }
    }

    /// Makes a member's directories, which only the server's user can open.
    pub fn make_roots(&self) -> Result<()> {
        for Root { real, .. } in self.roots.iter().filter(|_| self.mode != Mode::Off) {
            private::directory(real).with_context(|| format!("cannot use {}", real.display()))?;
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.mode == Mode::Full
    }

    /// The policy as data.
    pub fn status(&self) -> Value {
        let roots = self.roots.iter().filter(|_| self.mode != Mode::Off);
        let roots: Vec<_> = roots.map(Root::shown).collect();
        json!({"mode": self.mode, "roots": roots})
    }

    /// The policy for a model.
    pub fn instructions(&self) -> String {
        match self.mode {
            Mode::Off => {
                "Local file access is off: pass no path, and move content inline or as base64.".into()
            }
            Mode::Roots => format!(
                "Local paths are on the server's machine and must be inside {}. A relative path starts in {}.",
                self.listed_roots(),
                if self.roots.len() == 1 { "that directory" } else { "the first" }
            ),
            Mode::Full => format!(
                "Local paths are on the server's machine and may be anywhere but among credentials and the \
                 server's own files. A relative path starts in {}.",
                self.first_root().display()
            ),
        }
    }

    pub fn first_root(&self) -> &Path {
        simplified(&self.roots[0].real)
    }

    pub(super) fn protected(&self) -> Protected {
        let real = |path: &PathBuf| Some(without_links(&std::path::absolute(expand_home(path)).ok()?));
        let paths: BTreeSet<_> = self.protected.iter().filter_map(real).collect();
        Protected::new(paths.into_iter().collect(), self.exchange.clone())
    }

    pub(super) fn locate(&self, text: &str) -> Result<Located, Failure> {
        if self.mode == Mode::Off {
            return Err(Failure::refused("local file access is off").with_hint(
                "Leave the path out and move the content inline, or start the server with --file-access roots.",
            ));
        }
        let outside = || {
            let failure = about(Failure::refused("the path is outside the allowed directories"), text);
            failure.with_hint(format!(
                "Use a path inside {}, or start the server with another --file-root.",
                self.listed_roots()
            ))
        };
        // The disk is not asked about a path that is outside on its face, so a refusal tells nothing about it.
        let path = tidy(&self.first_root().join(expand_home(text.as_ref())));
        let needs_root = self.mode == Mode::Roots || !is_on_a_drive(&path);
        if needs_root && !self.roots.iter().any(|root| root.seems_to_hold(&path)) {
            return Err(outside());
        }
        let path = without_links(&path);
        let roots = self.roots.iter().map(|root| root.real.as_path()).filter(|root| path.starts_with(root));
        let top = path.ancestors().last().filter(|_| self.mode == Mode::Full);
        let start = roots.max_by_key(|root| root.as_os_str().len()).or(top).ok_or_else(outside)?.to_owned();
        if start == self.exchange && !start.exists() {
            private::directory(&start).map_err(|error| cannot("create", &start, error))?;
        }
        Ok(Located { below: path.strip_prefix(&start).map_err(|_| outside())?.to_owned(), start, path })
    }

    fn listed_roots(&self) -> String {
        self.roots.iter().map(Root::shown).collect::<Vec<_>>().join(" or ")
    }
}

/// Neither a model nor an MCP client's config goes through a shell.
fn expand_home(path: &Path) -> PathBuf {
    let expanded = path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    expanded.unwrap_or_else(|| path.to_owned())
}

/// On Windows a path can also name a device or another machine, and opening it would send data there.
fn is_on_a_drive(path: &Path) -> bool {
    match path.components().next() {
        Some(Component::Prefix(prefix)) => matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_)),
        _ => true,
    }
}

/// Applies each `..` to the text of an absolute path.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = tidied.pop(),
            other => tidied.push(other),
        }
    }
    tidied
}

/// Resolves the links in as much of `path` as exists.
fn without_links(path: &Path) -> PathBuf {
    let resolve = |known: &Path| {
        let mut real = known.canonicalize().ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(gatehouse_base::seeded!())]

        #[test]
        fn no_spelling_leaves_the_root(text in r"(\.\.|\.|/|/|a|root|root2|~){0,10}") {
            let scratch = tempfile::tempdir().unwrap();
            let root = scratch.path().canonicalize().unwrap().join("root");
            let policy = FilePolicy::new(Mode::Roots, &[], &root, Vec::new()).unwrap();
            if let Ok(Located { start, path, .. }) = policy.locate(&text) {
                prop_assert_eq!(&start, &root);
                let mut below = path.strip_prefix(&root).unwrap().components();
                prop_assert!(below.all(|name| matches!(name, Component::Normal(_))));
            }
        }
    }
}
