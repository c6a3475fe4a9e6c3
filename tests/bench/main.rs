//! Benchmarks. They print figures, and only run when asked: see docs/performance.md.

mod round_trip;
mod sheets;
mod docs;
