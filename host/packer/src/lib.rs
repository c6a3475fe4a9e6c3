//! Turns a WebAssembly component and its WIT into a Gatehouse plugin.
