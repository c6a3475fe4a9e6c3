//! Errors in Google's shape.

use serde_json::{Value, json};

/// A refusal, as Google would word it.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The HTTP status.
    pub status: u16,
    /// `errors[0].reason`, such as `notFound`.
    pub reason: String,
    /// The sentence for people.
    pub message: String,
    /// The parameter at fault.
    pub location: Option<String>,
    /// `google.rpc` details, such as an `ErrorInfo`.
    pub details: Vec<Value>,
}

impl Error {
    /// Any error.
    pub fn new(status: u16, reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self { status, reason: reason.into(), message: message.into(), location: None, details: Vec::new() }
    }

    /// 400 `badRequest`.
    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, "badRequest", message)
    }

    /// 400 `invalid`.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, "invalid", message)
    }

    /// 400 `invalidParameter`, located at that parameter.
    pub fn invalid_parameter(name: &str, message: impl Into<String>) -> Self {
        Self::new(400, "invalidParameter", message).at(name)
    }

    /// 404 `notFound`.
    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(404, "notFound", message)
    }

    /// The 404 of Gmail and the newer APIs, which do not say what is missing.
    pub(crate) fn no_such_entity() -> Self {
        Self::not_found("Requested entity was not found.")
    }

    /// For a Drive file that is not of the kind that the API edits.
    pub(crate) fn wrong_file_type() -> Self {
        Self::new(400, "failedPrecondition", "This operation is not supported for this document")
    }

    /// For a Drive file on which the account lacks the role that the method needs.
    pub(crate) fn no_permission() -> Self {
        Self::new(403, "forbidden", "The caller does not have permission")
    }

    /// 501, for something that Google has and the emulator lacks.
    pub fn not_emulated(what: &str) -> Self {
        Self::new(501, "notImplemented", format!("The emulator does not implement {what}."))
    }

    /// Names the parameter at fault.
    pub fn at(mut self, location: &str) -> Self {
        self.location = Some(location.to_owned());
        self
    }

    /// Puts `context` and a colon before the message.
    pub(crate) fn context(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// Adds a `google.rpc` detail.
    pub fn detail(mut self, detail: Value) -> Self {
        self.details.push(detail);
        self
    }

    /// The response body. Only the older APIs send the `errors` list that holds the reason.
    pub(crate) fn to_json(&self, with_reason: bool) -> Value {
        let mut error = json!({"code": self.status, "message": self.message});
        if with_reason {
            let limit = self.reason.ends_with("LimitExceeded") || self.reason == "accessNotConfigured";
            let domain = if limit { "usageLimits" } else { "global" };
            let mut entry = json!({"message": self.message, "domain": domain, "reason": self.reason});
            if let Some(location) = &self.location {
                entry["location"] = json!(location);
                entry["locationType"] = json!(if self.status == 401 { "header" } else { "parameter" });
            }
            error["errors"] = json!([entry]);
        }
        error["status"] = json!(self.rpc_status());
        if !self.details.is_empty() {
            error["details"] = json!(self.details);
        }
        json!({"error": error})
    }

    fn rpc_status(&self) -> &'static str {
        match self.status {
            400 if self.reason == "failedPrecondition" => "FAILED_PRECONDITION",
            401 => "UNAUTHENTICATED",
            403 => "PERMISSION_DENIED",
            404 => "NOT_FOUND",
            409 => "ABORTED",
            412 => "FAILED_PRECONDITION",
            429 => "RESOURCE_EXHAUSTED",
            400..=499 => "INVALID_ARGUMENT",
            501 => "UNIMPLEMENTED",
            502 | 503 => "UNAVAILABLE",
            504 => "DEADLINE_EXCEEDED",
            _ => "INTERNAL",
        }
    }
}

/// Refuses a request unless `holds`.
pub(crate) fn require(holds: bool, message: impl Into<String>) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::bad_request(message)) }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}: {}", self.status, self.reason, self.message)
    }
}

impl std::error::Error for Error {}
