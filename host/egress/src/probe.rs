//! One cheap read of an API: to see that it works, or whose a token is.

use gatehouse_auth::{Transport, not_googles};
use gatehouse_base::{Exit, Failure, Secret};
use gatehouse_google::{APIS, Api};
use serde_json::Value;

use crate::answer::Expected;
use crate::client::Egress;
use crate::errors;

impl Egress {
    /// Gives the user's address if the answer has it. `project` is billed unless the operator has named one.
    pub async fn probe(
        &self,
        api: &Api,
        token: &Secret,
        project: Option<&String>,
    ) -> Result<Option<String>, Failure> {
        let (method, address_at) = (api.probe_method(), api.probe.address_at);
        let mut request =
            http::Request::builder().method(method.verb).uri(self.url(method.origin, api.probe.target));
        request = request.header("authorization", format!("Bearer {}", token.secret()));
        if let Some(project) = self.quota_project.as_ref().or(project) {
            request = request.header("x-goog-user-project", project);
        }
        let body = if method.body.is_some() { r#"{"pageSize": 1}"# } else { "" };
        let request = request.header("content-type", "application/json").body(body.to_owned());
        let request = request.map_err(|_| errors::unfit_for_header())?;
        let response = self.send(request).await?;
        if !response.is_success() {
            let failure = errors::of_response(method, &response).failure;
            let is_expected = failure.exit == Exit::NotFound && address_at.is_none();
            return if is_expected { Ok(None) } else { Err(failure) };
        }
        let expected =
            Expected::Resource { keys: method.answer_keys, may_be_absent: true, names_item: false };
        if !expected.fits(&response) {
            return Err(errors::of_unreadable(method).failure);
        }
        let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        Ok(address_at.and_then(|(_, pointer)| body.pointer(pointer)?.as_str()).map(str::to_lowercase))
    }

    /// Whether it is Google that answers at `origin`. No credentials are sent, so Google's answer is a refusal in JSON.
    pub async fn reach(&self, verb: &str, origin: &str, target: &str) -> Result<(), Failure> {
        let request = http::Request::builder().method(verb).uri(self.url(origin, target));
        let request = request.header("content-length", 0).body(String::new());
        let response = self.send(request.map_err(|error| Failure::internal(error.to_string()))?).await?;
        let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let is_googles = body["error"].is_object()
            || (response.status == 400 && body["error"].is_string())
            || (response.is_success() && body.is_object());
        if is_googles { Ok(()) } else { Err(not_googles(response.status)) }
    }

    /// The address that `token` belongs to, if any API that it may use tells.
    pub async fn owner_of(&self, token: &Secret) -> Option<String> {
        for api in APIS.iter().filter(|api| api.probe.address_at.is_some()) {
            if let Ok(Some(address)) = self.probe(api, token, None).await {
                return Some(address);
            }
        }
        None
    }
}
