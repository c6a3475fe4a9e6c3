//! Counts in Prometheus's text format. No label names a person or holds a caller's text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::Site;
use crate::call::lock;

/// Any other path is counted as `other`.
const ROUTES: [&str; 10] = [
    "/mcp",
    "/sse",
    "/messages",
    "/health",
    "/.well-known",
    "/oauth/register",
    "/oauth/authorize",
    "/oauth/google/callback",
    "/oauth/token",
    "/oauth/revoke",
];

/// The histogram's upper bounds, in seconds.
const BUCKETS: [f64; 7] = [0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0];

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    requests: BTreeMap<(&'static str, u16), u64>,
    within: [u64; BUCKETS.len()],
    seconds: f64,
}

impl Metrics {
    pub(super) fn record(&self, path: &str, status: StatusCode, took: Duration) {
        let route = ROUTES.into_iter().find(|route| path.starts_with(route)).unwrap_or("other");
        let (mut counts, seconds) = (lock(&self.0), took.as_secs_f64());
        *counts.requests.entry((route, status.as_u16())).or_default() += 1;
        counts
            .within
            .iter_mut()
            .zip(BUCKETS)
            .for_each(|(count, bound)| *count += u64::from(seconds <= bound));
        counts.seconds += seconds;
    }
}

pub async fn page(State(site): State<Arc<Site>>) -> impl IntoResponse {
    let (counts, mut text) = (lock(&site.metrics.0), String::new());
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
        _ = writeln!(text, "# HELP gatehouse_{name} {help}\n# TYPE gatehouse_{name} {kind}");
        samples.iter().for_each(|sample| _ = writeln!(text, "gatehouse_{name}{sample}"));
    };
    let requests = counts.requests.iter();
    let requests =
        requests.map(|((route, status), count)| format!("{{route=\"{route}\",status=\"{status}\"}} {count}"));
    family("http_requests_total", "counter", "Requests answered.", requests.collect());

    let total: u64 = counts.requests.values().sum();
    let buckets =
        BUCKETS.iter().zip(counts.within).map(|(bound, count)| format!("_bucket{{le=\"{bound}\"}} {count}"));
    let totals = [
        format!("_bucket{{le=\"+Inf\"}} {total}"),
        format!("_sum {}", counts.seconds),
        format!("_count {total}"),
    ];
    family(
        "http_response_seconds",
        "histogram",
        "Time until a response began.",
        buckets.chain(totals).collect(),
    );

    let in_flight = format!(" {}", site.allowance.in_flight());
    family("mcp_requests_in_flight", "gauge", "MCP requests being served.", vec![in_flight]);
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], text)
}
