//! MCP over HTTP. A request passes the [`front`], a gate gives it someone's [`Seat`], and the seat serves it.

mod allowance;
mod flags;
mod front;
mod listener;
mod metrics;
mod origins;
mod owner;
mod refusal;
mod seat;
mod sse;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use allowance::Allowance;
pub use allowance::admit;
use anyhow::Result;
use axum::routing::{any, get, post};
use axum::{Json, Router, middleware};
pub use flags::{Command, Transport, is_loopback};
pub use front::{Peer, authorization};
use listener::Listener;
use metrics::Metrics;
pub use refusal::Refusal;
pub use seat::{Seat, Terms};
use serde_json::json;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::cli::Launch;
use crate::team;

/// How long calls in flight may go on after a stop signal. Orchestrators kill at 30 s.
const DRAIN: Duration = Duration::from_secs(20);

/// How long cancelled calls then have to tidy up, and connections to close.
const TIDY: Duration = Duration::from_secs(4);

/// What all requests share.
pub struct Site {
    allowance: Allowance,
    metrics: Metrics,
    /// Ends every session, stream and call.
    closed: CancellationToken,
    sse: bool,
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let variables = &launch.settings.variables;
        let address = self.address(variables)?;
        let site = Arc::new(Site {
            allowance: Allowance::of_server(),
            metrics: Metrics::default(),
            closed: CancellationToken::new(),
            sse: self.sse,
        });
        let (routes, public_origin) = match self.team.oauth {
            true => {
                let gateway = launch.gateway()?;
                gateway.sandbox.warm(gateway.catalog.tools().iter());
                team::routes(&self.team, gateway, &site).await.map(|(routes, base)| (routes, Some(base)))?
            }
            false => (owner::routes(launch, &site, address)?, None),
        };

        let stopping = listener::stop_signal()?;
        let listener = Listener::bind(address, "--listen").await?;
        let front = front::Front {
            origins: origins::Origins::new(self, variables, listener.address.port(), public_origin)?,
            proxies: self.trusted_proxy.clone(),
            site: site.clone(),
        };
        let routes = routes.layer(middleware::from_fn_with_state(Arc::new(front), front::pass));
        if let Some(address) = self.metrics_listen {
            let listener = Listener::bind(address, "--metrics-listen").await?;
            eprintln!("Metrics are at http://{}/metrics", listener.address);
            let routes = Router::new().route("/metrics", get(metrics::page)).with_state(site.clone());
            tokio::spawn(listener.serve(routes, site.closed.clone()));
        }
        eprintln!("Listening on http://{}/mcp", listener.address);

        let connections = listener.serve(routes, stopping).await;
        // Ctrl-C also ends whatever the log is piped to, and `eprintln!` would then panic.
        _ = writeln!(io::stderr(), "Stopping once the calls in flight have finished");
        _ = timeout(DRAIN, site.allowance.all_returned()).await;
        // A finished call's answer may still be on its way into a stream.
        _ = timeout(Duration::from_millis(200), connections.wait()).await;
        site.closed.cancel();
        _ = timeout(TIDY, async { tokio::join!(site.allowance.all_returned(), connections.wait()) }).await;
        Ok(ExitCode::SUCCESS)
    }
}

impl Site {
    /// The MCP endpoints. A gate in front of them must [`Seat::receive`] each request.
    pub fn mcp_routes(&self) -> Router {
        let routes = Router::new().route("/mcp", any(seat::serve)).route("/mcp/", any(seat::serve));
        if self.sse {
            routes.route("/sse", get(sse::open)).route("/messages", post(sse::accept))
        } else {
            routes
        }
    }
}

/// `/health`, and the answer to a wrong path.
pub fn common_routes() -> Router {
    Router::new()
        .route("/health", get(|| async { Json(json!({"status": "ok"})) }))
        .fallback(|| async { Refusal::not_found("MCP is at /mcp, and at /sse if the server has --sse.") })
}
