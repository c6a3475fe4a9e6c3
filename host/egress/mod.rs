//! The one way out. A plugin's [`Request`] is checked against its manifest, the method table and the
//! policy before the host adds credentials and sends it.

mod batch;
mod cached;
mod clearance;
pub mod client;
mod download;
pub mod errors;
mod export;
mod google;
pub mod inspect;
mod lanes;
mod media;
mod meter;
mod pace;
mod request;
mod resumable;
mod retry;
mod send;
pub mod temporary;
mod upload;
mod usage;
pub mod web;

pub use client::{Egress, install_cryptography};
use futures_util::future::join_all;
use gatehouse_packer::Class;
pub use google::GoogleRequest;
pub use lanes::Lanes;
pub use request::{Chunk, Media, Request, Response, Target};
pub use usage::Usage;
use web::WebRequest;

use crate::call::{Call, Stop};
use crate::failure::{Exit, Failure};
use crate::guard;

pub type Answer = Result<Response, Failure>;

/// A request that its tool may make.
enum Admitted {
    Google(GoogleRequest),
    Web(WebRequest),
}

impl Admitted {
    fn is_read(&self) -> bool {
        match self {
            Self::Google(request) => request.method.class == Class::Read,
            Self::Web(request) => request.class() == Class::Read,
        }
    }

    fn preview(&self, call: &Call) -> serde_json::Value {
        match self {
            Self::Google(request) => request.preview(&call.gateway.egress),
            Self::Web(request) => request.preview(),
        }
    }

    async fn send(&self, call: &Call) -> Answer {
        match self {
            Self::Google(request) => send::one(call, request).await,
            Self::Web(request) => request.send(call).await,
        }
    }
}

/// Answers in the order asked. An `Err` ends the whole call.
pub async fn fetch(call: &Call, requests: Vec<Request>) -> Result<Vec<Answer>, Stop> {
    call.usage.count_requests(requests.len())?;
    let (mut admitted, mut effects) = (Vec::new(), Vec::new());
    for request in requests {
        let (request, its_effects) = clearance::clear(call, request).await;
        admitted.push(request);
        effects.push(its_effects);
    }
    let previewing = call.settings().dry_run && call.tool.writes();
    let answers = if admitted.iter().flatten().all(Admitted::is_read) {
        read_all(call, admitted).await
    } else {
        let cleared = admitted.iter().zip(&effects).filter(|(request, _)| request.is_ok());
        guard::approve(call, cleared.map(|(_, effects)| effects).collect()).await?;
        // Concurrent writes to one item can overwrite each other.
        let mut answers = Vec::new();
        for (request, effects) in admitted.into_iter().zip(&effects) {
            answers.push(match request {
                Ok(write) if previewing && !write.is_read() => {
                    return Err(Stop::DryRun { would_send: Some(write.preview(call)) });
                }
                Ok(read) if read.is_read() => read.send(call).await,
                Ok(Admitted::Google(link)) if link.temporary => {
                    guard::send(call, effects, temporary::grant(call, link)).await
                }
                Ok(write) => guard::send(call, effects, write.send(call)).await,
                Err(refusal) => Err(refusal),
            });
        }
        answers
    };
    let signed_out =
        |answer: &Answer| answer.as_ref().is_err_and(|failure| failure.exit == Exit::AuthRequired);
    if previewing && answers.iter().any(signed_out) {
        return Err(Stop::DryRun { would_send: None });
    }
    call.usage.check_bytes()?;
    Ok(answers)
}

fn admit(call: &Call, mut request: Request) -> Result<Admitted, Failure> {
    let export = export::rewrite(&mut request);
    let tool = &call.tool;
    if let Target::Web { method, url } = &request.target {
        return WebRequest::new(tool, method, url, &request).map(Admitted::Web);
    }
    let Target::Google(id) = &request.target else {
        return Err(Failure::refused(format!("{} may only call Google methods", tool.spec.name)));
    };
    let method = tool.method(id).ok_or_else(|| {
        Failure::refused(format!("{} called a method that its manifest does not declare", tool.spec.name))
            .quoting(id)
            .with_hint("Nothing was sent. The plugin's author must list the method under @uses.")
    })?;
    let mut request = GoogleRequest::new(method, request)?;
    request.export = export;
    temporary::check(&request)?;
    call.account().policy.admit_request(tool, method, method.class)?;
    Ok(Admitted::Google(request))
}

/// Sends reads concurrently, in batches where there are many for one API.
async fn read_all(call: &Call, admitted: Vec<Result<Admitted, Failure>>) -> Vec<Answer> {
    let mut answers = Vec::new();
    let (mut reads, mut kept, mut web) = (Vec::new(), Vec::new(), Vec::new());
    for (position, request) in admitted.iter().enumerate() {
        match request {
            // Keeping content costs a request to Drive, which a write tool's reads are not worth.
            Ok(Admitted::Google(request)) => match call.gateway.cache.subject(request) {
                Some((subject, shelf)) if subject.kind.is_metadata() || !call.tool.writes() => {
                    kept.push(async move { (position, cached::read(call, request, subject, shelf).await) })
                }
                _ => reads.push((position, request)),
            },
            Ok(Admitted::Web(request)) => web.push(async move { (position, request.send(call).await) }),
            Err(refusal) => answers.push((position, Err(refusal.clone()))),
        }
    }
    let (groups, singles) = batch::plan(&call.gateway.egress, reads);
    let (grouped, single, kept, web) = tokio::join!(
        join_all(groups.into_iter().map(|group| batch::send(call, group))),
        send::each(call, singles),
        join_all(kept),
        join_all(web),
    );
    answers.extend(grouped.into_iter().flatten().chain(single).chain(kept).chain(web));
    answers.sort_by_key(|(position, _)| *position);
    answers.into_iter().map(|(_, answer)| answer).collect()
}
