//! The engine, and the clock that makes running plugins yield.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::{Config, Engine};

use crate::failure::Failure;

/// The longest that a plugin computes before other calls get a turn.
const TICK: Duration = Duration::from_millis(2);

/// The clock runs on for this many idle ticks, so that a run of calls does not wake it each time.
const IDLE_TICKS: u32 = 100;

pub struct Runtime {
    pub engine: Engine,
    running: Arc<AtomicUsize>,
    clock: Thread,
}

/// The clock ticks while one of these lives.
pub struct Ticking<'a>(&'a AtomicUsize);

pub fn engine() -> wasmtime::Result<Engine> {
    Engine::new(
        Config::new().epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false),
    )
}

impl Runtime {
    pub fn start() -> Result<Arc<Self>, Failure> {
        let start = || {
            let engine = engine()?;
            let running = Arc::new(AtomicUsize::new(0));
            let clock = thread::Builder::new().name("epoch".into()).spawn({
                let (engine, running) = (engine.clone(), running.clone());
                move || tick(&engine, &running)
            })?;
            anyhow::Ok(Arc::new(Self { engine, running, clock: clock.thread().clone() }))
        };
        start().map_err(|error| Failure::internal(format!("cannot start the WebAssembly engine: {error:#}")))
    }

    pub fn keep_ticking(&self) -> Ticking<'_> {
        self.running.fetch_add(1, Relaxed);
        self.clock.unpark();
        Ticking(&self.running)
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

fn tick(engine: &Engine, running: &AtomicUsize) -> ! {
    loop {
        for _ in 0..IDLE_TICKS {
            thread::sleep(TICK);
            engine.increment_epoch();
        }
        if running.load(Relaxed) == 0 {
            thread::park();
        }
    }
}
