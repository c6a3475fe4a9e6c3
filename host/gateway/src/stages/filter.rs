//! Takes out of each answer what the fence hides. It follows the cache and the journal, which hold raw answers.

use gatehouse_base::Answer;
use gatehouse_google::GoogleRequest;
use gatehouse_google::fence::{Made, made_by};

use super::admit::Admitted;
use super::fence::{fence, refuse, survey_parts};
use crate::call::Call;

/// Reads a list in the plugin's place.
pub async fn list(call: &Call, request: &GoogleRequest) -> Answer {
    survey_parts(call)
        .survey(&call.fence.seen)
        .list(request)
        .await
        .map_err(|refusal| refuse(call, request, refusal))
}

pub async fn answer(call: &Call, request: &GoogleRequest, answer: Answer) -> Answer {
    let mut response = answer?;
    if !fence(call).is_empty() && !fence(call).lists_for(request) {
        let filtered = survey_parts(call).survey(&call.fence.seen).filter(request, &mut response).await;
        filtered.map_err(|refusal| refuse(call, request, refusal))?;
    }
    Ok(response)
}

/// As much of a write as [`written`] needs, since sending consumes it.
pub fn outline(write: &Admitted) -> Option<GoogleRequest> {
    match write {
        Admitted::Google(request) => Some(request.bare_copy()),
        Admitted::Web(_) => None,
    }
}

/// Notes what a write has made, with a fence or without, and filters its answer.
pub async fn written(call: &Call, write: Option<GoogleRequest>, sent: Answer) -> Answer {
    let (Some(write), Ok(response)) = (&write, &sent) else { return sent };
    survey_parts(call).created.add(made_by(write, response)).await;
    let hint = "The change was made, but its answer cannot be shown. Read the item back; do not repeat it.";
    answer(call, write, sent).await.map_err(|failure| failure.with_unknown_outcome(hint))
}
