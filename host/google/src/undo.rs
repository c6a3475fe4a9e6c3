//! What the host must know of an API in order to journal its writes, and to confine their undoing.

use std::collections::BTreeSet;

use gatehouse_packer::Class;
pub use gatehouse_undo::{Action, Description, Job, Later, Outcome, Record, Undoable};
use serde_json::Value;

use crate::json::{body, text};
use crate::request::GoogleRequest;

pub struct Undo {
    /// Each write method, by its id less the API's name, with the most that can come back of such a write.
    pub methods: &'static [(&'static str, Undoable)],
    /// The ids of the methods that only undo may call. No inspector or fence has a rule for what a tool could do with these.
    pub reserved: &'static [&'static str],
    /// The ids of the methods that make a file in Drive, which undo may then put in the trash.
    pub file_makers: &'static [&'static str],
    /// Whether this API's plugin restores another API's write, since only it can tell what has become of the item.
    pub adopts: fn(&Record) -> bool,
    /// Decides from the request alone, before anything is read or sent.
    pub capture: fn(&GoogleRequest) -> Capture,
    /// Reads before the write that depend on earlier answers. It is asked until it gives no new name.
    pub further: fn(&Record) -> Vec<Read>,
    /// What those reads show cannot come back after all, in the host's own words.
    pub shortfall: fn(&Record) -> Option<&'static str>,
    /// Changes the write just before it leaves, so that its answer says more. What it does must stay the same.
    pub amend: fn(&mut GoogleRequest, &Record),
    /// Reads after a write that succeeded. It is asked until it gives no new name.
    pub after: fn(&Record) -> Vec<Read>,
    /// What the write changed or made, as `kind:id`. Its undoing can write to nothing else.
    /// Beside those, `in:kind:id` names a folder, label or calendar that it put something in or took it from.
    pub items: fn(&Record) -> BTreeSet<String>,
    /// What a write to this API does as a step of undoing the record, which may be another API's.
    /// `None` refuses it, as for whatever mails someone.
    pub step: fn(&GoogleRequest, &Record) -> Option<Step>,
}

/// Whether one write can be undone, and what that takes.
#[derive(Default)]
pub struct Capture {
    pub undoable: Undoable,
    /// What cannot come back and why, in the host's own words. Empty for [`Undoable::Wholly`].
    pub caveat: String,
    /// Sent together just before the write.
    pub before: Vec<Read>,
    /// The methods of later reads and of restoring. A sign-in that lacks a scope for one cannot undo the write.
    pub needs: Vec<&'static str>,
}

/// A read of the host's own. A download is kept as `{"base64": ...}`.
pub struct Read {
    /// Its key in the record.
    pub name: String,
    pub method: &'static str,
    pub params: Vec<(&'static str, String)>,
    pub body: Option<Value>,
    /// Whether Google's refusal is kept as null. Otherwise it makes the write one that cannot be undone.
    pub optional: bool,
    /// Whether the answer that this call last got to the same read is proved current by the write itself,
    /// through a required revision or an etag. That saves the request.
    pub is_current: Option<fn(&GoogleRequest, &Value) -> bool>,
}

/// One write of an undo.
#[derive(Debug, Default, PartialEq)]
pub struct Step {
    /// What it changes, as `kind:id`. Empty if it only makes something again.
    pub items: Vec<String>,
    /// If it lets someone back in, the class whose flag allows that.
    pub readmits: Option<Class>,
}

impl Undo {
    /// For an API that has no writes.
    pub const NO_WRITES: Self = Self {
        methods: &[],
        reserved: &[],
        file_makers: &[],
        adopts: |_| false,
        capture: |_| Capture::no("no built-in plugin can restore this"),
        further: |_| Vec::new(),
        shortfall: |_| None,
        amend: |_, _| {},
        after: |_| Vec::new(),
        items: |_| BTreeSet::new(),
        step: |_, _| None,
    };

    /// What the module states for the method `id`.
    pub fn stated(&self, id: &str) -> Option<Undoable> {
        let (_, name) = id.split_once('.')?;
        self.methods.iter().find(|(listed, _)| *listed == name).map(|(_, undoable)| *undoable)
    }

    /// The module's answer for `request`, held to what it states for the method.
    pub fn capture_of(&self, request: &GoogleRequest) -> Capture {
        let mut capture = (self.capture)(request);
        capture.undoable = capture.undoable.min(self.stated(request.method.id).unwrap_or_default());
        capture
    }
}

impl Capture {
    pub fn wholly(before: Vec<Read>) -> Self {
        Self { undoable: Undoable::Wholly, before, ..Self::default() }
    }

    pub fn partly(caveat: impl Into<String>, before: Vec<Read>) -> Self {
        Self { undoable: Undoable::Partly, caveat: caveat.into(), before, ..Self::default() }
    }

    pub fn no(caveat: impl Into<String>) -> Self {
        Self { caveat: caveat.into(), ..Self::default() }
    }

    pub fn needing(mut self, methods: &[&'static str]) -> Self {
        self.needs.extend(methods);
        self
    }
}

impl Read {
    pub fn new(name: impl Into<String>, method: &'static str, params: &[(&'static str, &str)]) -> Self {
        let params = params.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
        Self { name: name.into(), method, params, body: None, optional: false, is_current: None }
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub fn unless_known(self, is_current: fn(&GoogleRequest, &Value) -> bool) -> Self {
        Self { is_current: Some(is_current), ..self }
    }
}

impl Step {
    pub fn on(items: impl IntoIterator<Item = String>) -> Self {
        Self { items: items.into_iter().collect(), readmits: None }
    }
}

/// Whether `write` requires the revision that `file` has, which proves that copy current.
pub(crate) fn is_required_revision(write: &GoogleRequest, file: &Value) -> bool {
    let required = text(&body(write)["writeControl"]["requiredRevisionId"]);
    !required.is_empty() && file["revisionId"] == required
}

/// The file that a write edited or made, whose id is the parameter or the answer's member `key`.
pub(crate) fn written_file(record: &Record, key: &str) -> BTreeSet<String> {
    record.param(key).or(record.answer()[key].as_str()).iter().map(|id| format!("file:{id}")).collect()
}
