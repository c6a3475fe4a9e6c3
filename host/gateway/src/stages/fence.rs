//! Holds a request against the account's fence. It comes before the inspector, whose lookups would tell that a
//! hidden item exists.

use std::sync::atomic::Ordering::Relaxed;

use gatehouse_base::{Conditions, Failure, Request, Target};
use gatehouse_google::fence::{Area, Fence, Refusal, Survey};
use gatehouse_google::{Effects, GoogleRequest, Method};
use gatehouse_packer::Class;

use super::admit::{self, Admitted};
use super::guards;
use crate::audit::Decision;
use crate::call::Call;
use crate::fence::SurveyParts;

pub fn fence(call: &Call) -> &Fence {
    call.account().policy.fence()
}

pub fn survey_parts(call: &Call) -> SurveyParts<'_> {
    SurveyParts::new(fence(call), &call.account().fence, &call.sender, &call.gateway.options.state)
}

/// Finds the folder where the tool's listing starts or its new files go.
pub async fn find_home(call: &Call) {
    if fence(call).restricts(Area::Drive)
        && call.tool.methods().any(|method| method.service() == "drive")
        && let Some(folder) =
            survey_parts(call).survey(&call.fence.seen).home_folder(call.tool.writes()).await
    {
        call.fence.home.get_or_init(|| folder);
    }
}

/// Looks up in one round trip what a list of reads names.
pub async fn look_ahead(call: &Call, requests: &[Request]) {
    if requests.len() < 2 || fence(call).is_empty() {
        return;
    }
    let read = |request: &Request| {
        let Target::Google(id) = &request.target else { return None };
        Method::find(id).filter(|method| method.class == Class::Read)?;
        let conditions =
            Conditions { if_match: None, resource_keys: request.conditions.resource_keys.clone() };
        let bare =
            Request { params: request.params.clone(), conditions, ..Request::to(Target::Google(id.clone())) };
        match admit::admit(call, bare).ok()? {
            Admitted::Google(read) => Some(read),
            Admitted::Web(_) => None,
        }
    };
    let reads: Vec<_> = requests.iter().filter_map(read).collect();
    survey_parts(call).survey(&call.fence.seen).look_ahead(&reads.iter().collect::<Vec<_>>()).await;
}

/// For a write it believes nothing that was looked up before, so a held request can pass it again.
pub async fn admit(call: &Call, request: &mut Admitted, effects: &mut Effects) -> Result<(), Failure> {
    let is_read = request.is_read();
    let Admitted::Google(request) = request else { return Ok(()) };
    if fence(call).is_empty() {
        return fence(call).admit_method(request.method).map_err(Failure::refused);
    }
    if !is_read {
        call.fence.seen.forget();
    }
    let (survey_parts, decisions) =
        (survey_parts(call), Some(&call.fence.decisions).filter(|_| call.is_dry_run() && !is_read));
    let survey = Survey { afresh: !is_read, decisions, ..survey_parts.survey(&call.fence.seen) };
    let Err(refusal) = survey.admit(request).await else { return Ok(()) };
    *effects = request.method.api().effects(request);
    effects.is_on_record = refusal.reason.is_some();
    Err(refuse(call, request, refusal))
}

/// An item may have been moved out while a person was asked.
pub async fn admit_again(call: &Call, request: &mut Admitted, effects: &Effects) -> Result<(), Failure> {
    if !effects.approved {
        return Ok(());
    }
    let mut refused = Effects::default();
    let verdict = admit(call, request, &mut refused).await;
    if let Err(refusal) = &verdict {
        guards::record_refusal(call, &refused, refusal);
    }
    verdict
}

/// What the plugin is told. A reason that it may not learn goes to the audit log here.
pub fn refuse(call: &Call, request: &GoogleRequest, Refusal { failure, reason }: Refusal) -> Failure {
    // A result says whether the token was used, which would tell a hidden item that is known from a missing one.
    call.sender.usage.used_token.store(true, Relaxed);
    if call.is_dry_run() && failure.http_status == Some(404) {
        let hiding = fence(call).within.iter().map(|list| format!("outside {}", list.source));
        let hiding = hiding.chain(fence(call).never.iter().map(|list| format!("under {}", list.source)));
        let reasons: String = hiding.map(|reason| format!(", or {reason}")).collect();
        call.note(&format!(
            "The fence stopped {}: an item that it names is missing{reasons}.",
            request.method.id
        ));
    }
    if let Some(reason) = reason {
        call.record_refusal(
            &request.method.api().effects(request),
            Decision::Refused,
            &Failure::refused(reason),
        );
    }
    failure
}

/// A formula is evaluated with all of the account's access.
pub fn admit_imports(call: &Call, effects: &Effects) -> Result<(), Failure> {
    match &effects.imports {
        Some(reason) if fence(call).hides(Area::Drive) => Err(Failure::refused(format!(
            "the fence refuses this: it could import a hidden file, because {reason}"
        ))
        .with_hint("It was not sent. Write values, or formulas that call only Sheets' own calculations.")),
        _ => Ok(()),
    }
}
