//! One cheap read for each of Google's APIs: to see that it works, or whose a token is.

use serde_json::Value;

use super::Token;
use super::issuer::TIMEOUT;
use crate::egress::{Egress, Response, errors};
use crate::failure::{Exit, Failure};
use crate::google::Method;

pub struct Probe {
    id: &'static str,
    target: &'static str,
    /// Where the answer has the user's address. A probe without one may ask for an item that does not exist.
    address_at: Option<&'static str>,
}

pub const PROBES: [Probe; 7] = [
    Probe::new("gmail.users.getProfile", "/gmail/v1/users/me/profile", Some("/emailAddress")),
    Probe::new("drive.about.get", "/drive/v3/about?fields=user", Some("/user/emailAddress")),
    Probe::new("calendar.calendars.get", "/calendar/v3/calendars/primary", Some("/id")),
    Probe::new("docs.documents.get", "/v1/documents/gatehouse-check", None),
    Probe::new("sheets.spreadsheets.get", "/v4/spreadsheets/gatehouse-check", None),
    Probe::new("tasks.tasklists.list", "/tasks/v1/users/@me/lists?maxResults=1", None),
    Probe::new("driveactivity.activity.query", "/v2/activity:query", None),
];

impl Probe {
    const fn new(id: &'static str, target: &'static str, address_at: Option<&'static str>) -> Self {
        Self { id, target, address_at }
    }

    pub fn method(&self) -> &'static Method {
        Method::find(self.id).expect("every probe's method is in the table")
    }

    /// Gives the user's address if the answer has it.
    pub async fn send(
        &self,
        egress: &Egress,
        token: &Token,
        project: Option<&String>,
    ) -> Result<Option<String>, Failure> {
        let (method, http) = (self.method(), egress.client()?);
        let url = egress.url(method.origin, self.target);
        let mut request = match method.body {
            Some(_) => http.post(url).json(&serde_json::json!({"pageSize": 1})),
            None => http.get(url),
        };
        if let Some(project) = project {
            request = request.header("x-goog-user-project", project);
        }
        let broken = |error| errors::of_transport(method, error).failure;
        let answer = request.bearer_auth(token.secret()).timeout(TIMEOUT).send().await.map_err(broken)?;
        let (status, headers) = (answer.status().as_u16(), answer.headers().clone());
        let response = Response { status, headers, body: answer.bytes().await.map_err(broken)?.into() };
        if !response.is_success() {
            let failure = errors::of_response(method, &response).failure;
            return if failure.exit == Exit::NotFound && self.address_at.is_none() {
                Ok(None)
            } else {
                Err(failure)
            };
        }
        let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        Ok(self.address_at.and_then(|pointer| body.pointer(pointer)?.as_str()).map(str::to_lowercase))
    }
}

/// The address that `token` belongs to, if any API that it may use tells.
pub async fn owner_of(egress: &Egress, token: &Token) -> Option<String> {
    for probe in PROBES.iter().filter(|probe| probe.address_at.is_some()) {
        if let Ok(Some(address)) = probe.send(egress, token, None).await {
            return Some(address);
        }
    }
    None
}
