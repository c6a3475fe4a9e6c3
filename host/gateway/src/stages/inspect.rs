//! Finds out what a request would really do, as deeply as the guards need to know.

use futures_util::future::BoxFuture;
use gatehouse_base::{Answer, Failure};
use gatehouse_egress::send;
use gatehouse_google::fence::Area;
use gatehouse_google::{Depth, Effects, GoogleRequest, Lookups, MarkedFormulas};
use gatehouse_packer::Class;
use gatehouse_policy::Policy;

use super::admit::Admitted;
use super::guards;
use crate::call::Call;

pub async fn inspect(call: &Call, request: &mut Admitted, effects: &mut Effects) -> Result<(), Failure> {
    match request {
        Admitted::Google(request) if request.method.class == Class::Read => {}
        Admitted::Google(request) => {
            let (api, address) = (request.method.api(), || call.account().credentials.address());
            effects.jobs = Policy::jobs_of(&call.tool, request);
            let jobs = effects.jobs.clone();
            let depth = if guards::needs_reach(call, effects) { Depth::Reach } else { Depth::Class };
            *effects = api.inspect(request, depth, address(), call).await?;
            // Its content has raised it to a class that a guard watches.
            if depth == Depth::Class && guards::needs_reach(call, effects) {
                *effects = api.inspect(request, Depth::Reach, address(), call).await?;
            }
            effects.jobs = jobs;
        }
        Admitted::Web(request) => {
            let origin = request.url.origin().ascii_serialization();
            *effects = Effects::new(format!("{} {origin}", request.method), request.class());
            if call.tool.plugin().is_some_and(|plugin| plugin.reads_google) {
                effects.cannot_bound(
                    "this plugin can read Google data, and a web request could carry it anywhere",
                );
            }
        }
    }
    Ok(())
}

impl Lookups for Call {
    fn read<'a>(&'a self, id: &'a str, params: &'a [(&str, &str)]) -> BoxFuture<'a, Answer> {
        Box::pin(async { send::one(&self.sender, &GoogleRequest::of_host(id, params)?).await })
    }

    fn hold(&self, bytes: usize) -> Result<(), Failure> {
        self.sender.usage.count_bytes(bytes)
    }

    fn admit_job(&self, id: &str) -> Result<(), Failure> {
        self.account().policy.admit_job(&self.tool, id)
    }

    fn marked_formulas(&self) -> &MarkedFormulas {
        self.marked_formulas.get_or_init(|| MarkedFormulas::of(&self.provenance))
    }

    fn note(&self, line: &str) {
        self.note(line);
    }

    fn knows_scopes(&self) -> bool {
        self.account().credentials.granted_scopes().is_some()
    }

    fn hides_files(&self) -> bool {
        self.account().policy.fence().hides(Area::Drive)
    }

    fn is_dry_run(&self) -> bool {
        self.is_dry_run()
    }
}
