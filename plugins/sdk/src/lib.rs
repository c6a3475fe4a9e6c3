//! Write Gatehouse plugins in Rust.
//!
//! A tool is a function in the plugin's WIT. [`plugin!`] ties each to a Rust function that takes the
//! typed arguments and returns JSON (or a [`Reply`]) or an [`Error`]. It reaches Google with a
//! [`Request`], learns about the call from [`context`], keeps its result within the caller's limit with
//! [`output`] and [`paging`], and reads and writes the caller's files through the handles in [`files`].
//! [`args`], [`drive`] and [`value`] have helpers for arguments, Drive's files and Google's JSON.
//!
//! [`Error`], [`Reply`] and [`Request`] are plain values until they cross to the host, so logic that
//! builds them can be unit-tested natively.

#![warn(missing_docs)]

pub mod args;
mod bindings;
pub mod drive;
mod error;
pub mod files;
mod http;
pub mod output;
pub mod paging;
mod reply;
mod resource_keys;
pub mod value;

pub use bindings::gatehouse::plugin::context;
pub use error::{Class, Error, Result};
pub use http::{Part, Request, Response, fetch_all};
pub use reply::Reply;
pub use serde_json::{Value, json};

#[doc(hidden)]
pub use {bindings::gatehouse::plugin::types, reply::run, wit_bindgen};

/// Exports a plugin's tools.
///
/// ```ignore
/// gatehouse_sdk::plugin! {
///     world: "acme:notes/plugin",
///     wit: ["wit"],
///     tools: acme::notes::tools {
///         search(SearchArgs) => search::run,
///         list_books() => books::list,
///     }
/// }
/// ```
///
/// `wit` lists directories from the crate's root, dependencies first. The interface's Rust types appear
/// in `crate::tools`.
#[macro_export]
macro_rules! plugin {
    (
        world: $world:literal,
        wit: $paths:tt,
        tools: $($interface:ident)::+ { $($tool:ident($($args:ident)?) => $run:path),* $(,)? }
    ) => {
        #[allow(unsafe_code, dead_code, clippy::all, reason = "generated")]
        mod bindings {
            $crate::wit_bindgen::generate!({
                world: $world,
                path: $paths,
                runtime_path: "gatehouse_sdk::wit_bindgen::rt",
                generate_all,
                with: { "gatehouse:plugin/types@1.1.0": gatehouse_sdk::types },
            });
        }
        use bindings::exports::$($interface)::+ as tools;

        /// The plugin's exports.
        pub struct Plugin;

        impl tools::Guest for Plugin {
            $($crate::__tool!($tool($($args)?) => $run);)*
        }

        // Native linkers reject the export names, and unit tests need none of them.
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "generated")]
        const _: () = {
            bindings::export!(Plugin with_types_in bindings);
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tool {
    ($tool:ident() => $run:path) => {
        fn $tool() -> ::core::result::Result<$crate::types::Reply, $crate::types::Failure> {
            $crate::run($run)
        }
    };
    ($tool:ident($args:ident) => $run:path) => {
        fn $tool(args: tools::$args) -> ::core::result::Result<$crate::types::Reply, $crate::types::Failure> {
            $crate::run(|| $run(args))
        }
    };
}
