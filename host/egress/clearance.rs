//! From a plugin's request to one that may leave: admitted, inspected and checked, or refused and recorded.

use gatehouse_packer::Class;

use super::inspect::{Depth, Effects, inspect};
use super::{Admitted, Request, Target, admit};
use crate::call::Call;
use crate::failure::{Category, Exit, Failure};
use crate::google::Method;
use crate::guard::{self, audit};

pub async fn clear(call: &Call, request: Request) -> (Result<Admitted, Failure>, Effects) {
    // A method that is not in the table is only text from the plugin, which stays out of the log.
    let mut effects = match &request.target {
        Target::Google(id) => {
            Method::find(id).map(|method| Effects::new(method.id, method.class)).unwrap_or_default()
        }
        _ => Effects::default(),
    };
    let cleared = examine(call, request, &mut effects).await;
    if let Err(failure) = &cleared {
        let is_write = effects.classes.contains(&Class::Write);
        let by_policy = failure.exit == Exit::Usage && failure.category == Category::PermissionDenied;
        if is_write || by_policy {
            audit::refused(call, &effects, failure);
        }
    }
    (cleared, effects)
}

/// Leaves in `effects` as much as was learnt, even when it refuses.
async fn examine(call: &Call, request: Request, effects: &mut Effects) -> Result<Admitted, Failure> {
    let mut admitted = admit(call, request)?;
    match &mut admitted {
        Admitted::Google(request) if request.method.class == Class::Read => return Ok(admitted),
        Admitted::Google(request) => {
            let depth = if guard::needs_reach(call, effects) { Depth::Reach } else { Depth::Class };
            *effects = inspect(call, request, depth).await?;
            if depth == Depth::Class && guard::needs_reach(call, effects) {
                *effects = inspect(call, request, Depth::Reach).await?;
            }
        }
        Admitted::Web(request) => {
            let origin = request.url.origin().ascii_serialization();
            *effects = Effects::new(format!("{} {origin}", request.method), request.class());
            if guard::needs_approval(call, effects) {
                effects.note("Request", &request.preview().to_string());
            }
            if call.tool.plugin().is_some_and(|plugin| plugin.reads_google) {
                effects.cannot_bound(
                    "this plugin can read Google data, and a web request could carry it anywhere",
                );
            }
        }
    }
    guard::check(call, effects).await?;
    Ok(admitted)
}
