//! Google's answers, kept for a while. Plugins know nothing of it: `egress` asks here by Google method.
//!
//! [`rules`] says what is kept and what a write outdates, and a [`Shelf`] holds it.

mod flags;
mod rules;
mod shelf;
pub mod tools;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

pub use flags::{Flags, Options};
pub use rules::{Kind, Subject};
use sha2::{Digest, Sha256};
use shelf::Selection;
pub use shelf::{Address, Shelf};

use crate::catalog::Tool;
use crate::egress::GoogleRequest;

/// Nothing checks metadata against Google, so it is trusted only briefly.
const METADATA_SECONDS: u32 = 30;

/// How old metadata may be and still stand in for an answer that Google cannot give.
const STALE_SECONDS: u32 = 24 * 3600;

pub struct Cache {
    metadata: Shelf,
    content: Option<Shelf>,
    ttl_seconds: AtomicU32,
    /// Whether content is checked against Drive before it is used.
    pub validates: bool,
}

/// Forgets what a write outdates once more when it ends, since a read beside it may have stored the old state.
pub struct Writing<'a> {
    cache: &'a Cache,
    outdated: Vec<Selection>,
}

/// Whether one call may be given cached answers, and whether it has been.
pub struct Recall {
    allowed: AtomicBool,
    used: AtomicBool,
}

impl Recall {
    /// A write tool computes its changes from what it reads, so that must be current.
    pub fn of(tool: &Tool) -> Self {
        Self { allowed: (!tool.writes()).into(), used: false.into() }
    }

    pub fn is_allowed(&self) -> bool {
        self.allowed.load(Relaxed)
    }

    pub fn record_use(&self) {
        self.used.store(true, Relaxed);
    }

    /// Allows no more cached answers, and says whether there were any.
    pub fn forbid(&self) -> bool {
        self.allowed.store(false, Relaxed);
        self.used.load(Relaxed)
    }
}

impl Cache {
    pub fn new(options: &Options) -> Self {
        Self {
            metadata: Shelf::new(None),
            content: options.keeps_content.then(|| Shelf::new(options.path.clone())),
            ttl_seconds: options.ttl_seconds.into(),
            validates: options.validates,
        }
    }

    /// What `request` is about, if its answer is kept.
    pub fn subject(&self, request: &GoogleRequest) -> Option<(Subject, &Shelf)> {
        let subject = rules::subject(request).filter(|_| self.ttl_seconds.load(Relaxed) > 0)?;
        let shelf = self.shelf(subject.kind)?;
        Some((subject, shelf))
    }

    /// For how many seconds an answer is used without asking for it again.
    pub fn life(&self, kind: Kind) -> u32 {
        let ttl = self.ttl_seconds.load(Relaxed);
        if kind.is_metadata() { ttl.min(METADATA_SECONDS) } else { ttl }
    }

    /// After how many seconds an answer is deleted.
    pub fn retention(&self, kind: Kind) -> u32 {
        if kind.is_metadata() { STALE_SECONDS } else { self.life(kind) }
    }

    /// Forgets every identity's copy of what `write` may change.
    pub fn writing(&self, write: &GoogleRequest) -> Writing<'_> {
        let writing = Writing { cache: self, outdated: rules::outdated_by(write) };
        writing.forget();
        writing
    }

    /// Gives the number of answers that were forgotten.
    fn forget(&self, owner: Option<&[u8; 32]>, selections: &[Selection]) -> usize {
        let forget = |selection: &Selection| Some(self.shelf(selection.kind)?.forget(owner, selection));
        selections.iter().filter_map(forget).sum()
    }

    fn shelf(&self, kind: Kind) -> Option<&Shelf> {
        if kind.is_metadata() { Some(&self.metadata) } else { self.content.as_ref() }
    }
}

impl Writing<'_> {
    fn forget(&self) {
        self.cache.forget(None, &self.outdated);
    }
}

impl Drop for Writing<'_> {
    fn drop(&mut self) {
        self.forget();
    }
}

/// Stands for `parts` on a shelf, which thus holds no token, address or query.
pub fn digest(parts: &[&str]) -> [u8; 32] {
    Sha256::digest(parts.join("\0")).into()
}
