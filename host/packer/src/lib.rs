//! Turns a WebAssembly component and its WIT into a Gatehouse plugin.
//!
//! Doc comments do not survive compilation, so [`describe`] reads the WIT source into a [`Manifest`], and
//! [`pack`] stores that in a custom section of the component. [`Manifest::read`] gets it back without
//! compiling anything. [`build`] does all of this for Rust crates, from a build script.
//!
//! A manifest is its author's claim. The host checks it against the component's real types and against
//! its own table of Google methods.

#![warn(missing_docs)]

pub mod build;
mod describe;
mod manifest;
mod section;
mod tags;
mod types;

pub use describe::{HOST_WIT, describe, describe_checked};
pub use manifest::{Access, Class, FORMAT, Field, Json, Manifest, PathKind, Record, Tool, Type, WebRule};
pub use section::{ReadError, digest, imports, pack};
