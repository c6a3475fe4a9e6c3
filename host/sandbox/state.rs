//! Everything that one instance can reach. It is dropped with the call.

use std::sync::Arc;

use wasmtime::component::ResourceTable;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::limits::{self, Limiter};
use crate::call::{Call, Stop};
use crate::files::{Destination, Scope};

pub struct State {
    pub call: Arc<Call>,
    pub table: ResourceTable,
    pub limiter: Limiter,
    /// Set by an import that ends the call, just before it traps.
    pub stop: Option<Stop>,
    /// Made for the first path argument.
    pub files: Option<Arc<Scope>>,
    /// The `dest_path` to which the reply goes.
    pub saving: Option<Destination>,
    pub logged_bytes: usize,
    pub last_log: Option<String>,
    /// Built when a plugin first uses WASI, with what it has written to stderr.
    wasi: Option<(WasiCtx, MemoryOutputPipe)>,
}

impl State {
    pub fn new(call: Arc<Call>) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits::MAX_HANDLES);
        let limiter = Limiter::default();
        Self {
            call,
            table,
            limiter,
            stop: None,
            files: None,
            saving: None,
            logged_bytes: 0,
            last_log: None,
            wasi: None,
        }
    }

    /// Ends the call with `stop`, whatever the plugin does next.
    pub fn halt(&mut self, stop: Stop) -> wasmtime::Error {
        self.stop = Some(stop);
        wasmtime::format_err!("stopped by the host")
    }

    /// What a plugin that trapped said last, which is usually its panic message.
    pub fn last_words(&self) -> Option<String> {
        let stderr = self
            .wasi
            .as_ref()
            .map(|(_, stderr)| String::from_utf8_lossy(&stderr.contents()).trim().to_owned());
        stderr.filter(|text| !text.is_empty()).or_else(|| self.last_log.clone())
    }
}

impl WasiView for State {
    /// Clocks, randomness and captured output. No directory, socket, name lookup, variable or argument.
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let (ctx, _) = self.wasi.get_or_insert_with(|| {
            let stderr = MemoryOutputPipe::new(limits::MAX_LOG);
            let mut wasi = WasiCtx::builder();
            wasi.stderr(stderr.clone()).max_random_size(limits::MAX_LOG as u64);
            wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            (wasi.build(), stderr)
        });
        WasiCtxView { ctx, table: &mut self.table }
    }
}
