//! Benchmarks. They print figures, and only run when asked: see docs/performance.md.

mod docs;
mod round_trip;
mod sheets;
