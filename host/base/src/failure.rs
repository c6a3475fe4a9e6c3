//! Why a call failed, in the terms of the result envelope.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A failure's class, with gog's exit code as its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    #[default]
    Error = 1,
    Usage = 2,
    AuthRequired = 4,
    NotFound = 5,
    PermissionDenied = 6,
    RateLimited = 7,
    Retryable = 8,
    Timeout = 124,
    Cancelled = 130,
}

impl Exit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Usage => "usage",
            Self::AuthRequired => "auth_required",
            Self::NotFound => "not_found",
            Self::PermissionDenied => "permission_denied",
            Self::RateLimited => "rate_limited",
            Self::Retryable => "retryable",
            Self::Timeout => "timeout",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    #[default]
    InvalidInput,
    NotFound,
    AuthRequired,
    AuthInvalid,
    RateLimited,
    PermissionDenied,
    Transient,
    Upstream,
    Internal,
}

/// Boxed, so that a `Result` stays small.
#[derive(Clone, Debug)]
pub struct Failure(Box<Facts>);

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub exit: Exit,
    pub category: Category,
    pub message: String,
    /// Someone else's words that complete the message. They are marked as untrusted.
    pub quoted: Option<String>,
    pub hint: Option<String>,
    pub http_status: Option<u16>,
    pub upstream_reason: Option<String>,
    /// The parameter or header that Google blames.
    pub location: Option<String>,
    /// The kind and id of what the failure is about.
    pub resource: Option<(String, String)>,
    pub reconnect_url: Option<String>,
    /// What was done before the failure.
    pub details: Option<Value>,
    /// A write may have been applied, so repeating the call is not safe.
    pub outcome_unknown: bool,
    /// The call changed something before it failed, so repeating it is not safe.
    pub partly_done: bool,
    /// The arguments were refused on their face. As in gog, MCP callers then get text and no envelope.
    pub bad_arguments: bool,
    /// A third-party plugin wrote some of this, so all its text is untrusted.
    pub from_third_party: bool,
}

impl Failure {
    pub fn new(exit: Exit, message: impl Into<String>) -> Self {
        let category = match exit {
            Exit::Error | Exit::Usage => Category::InvalidInput,
            Exit::AuthRequired => Category::AuthRequired,
            Exit::NotFound => Category::NotFound,
            Exit::PermissionDenied => Category::PermissionDenied,
            Exit::RateLimited => Category::RateLimited,
            Exit::Retryable | Exit::Timeout | Exit::Cancelled => Category::Transient,
        };
        Self(Box::new(Facts { exit, category, message: message.into(), ..Facts::default() }))
    }

    /// An argument or request that cannot be used.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Exit::Usage, message)
    }

    /// Arguments that do not fit the tool's schema.
    pub fn bad_arguments(message: impl Into<String>) -> Self {
        let mut failure = Self::usage(message);
        failure.bad_arguments = true;
        failure
    }

    /// Something that the operator's policy or the plugin's manifest does not allow.
    pub fn refused(message: impl Into<String>) -> Self {
        Self::usage(message).with_category(Category::PermissionDenied)
    }

    /// A fault in the host or a plugin, which the caller cannot mend.
    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(Exit::Error, message).with_category(Category::Internal)
    }

    /// A lasting fault of Google, or of something on the way to it.
    pub fn upstream(message: impl Into<String>) -> Self {
        Self::new(Exit::Error, message).with_category(Category::Upstream)
    }

    pub fn with_category(mut self, category: Category) -> Self {
        self.category = category;
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// For a write that may have been applied. `hint` says how to find out.
    pub fn with_unknown_outcome(mut self, hint: &str) -> Self {
        self.outcome_unknown = true;
        self.with_hint(hint)
    }

    pub fn quoting(mut self, text: impl Into<String>) -> Self {
        self.quoted = Some(text.into());
        self
    }

    /// Whether a policy or a manifest refused it, as [`Failure::refused`] says.
    pub fn is_refusal(&self) -> bool {
        self.exit == Exit::Usage && self.category == Category::PermissionDenied
    }

    /// Whether the same call, made again later, is safe and might succeed.
    pub fn retryable(&self) -> bool {
        matches!(self.category, Category::RateLimited | Category::Transient)
            && !self.outcome_unknown
            && !self.partly_done
    }
}

impl Deref for Failure {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.0
    }
}

impl DerefMut for Failure {
    fn deref_mut(&mut self) -> &mut Facts {
        &mut self.0
    }
}

/// For a terminal. Results go through the gateway's `output`, which marks the quotation.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.quoted.iter().try_for_each(|quoted| write!(f, ": {}", quoted.escape_debug()))?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl std::error::Error for Failure {}
