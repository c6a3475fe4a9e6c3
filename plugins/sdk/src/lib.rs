//! Write Gatehouse plugins in Rust.
