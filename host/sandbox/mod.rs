//! Runs one tool of a plugin in a fresh instance that can reach nothing but the host's imports.

mod compile;
mod imports;
mod limits;
mod linked;
mod runtime;
mod state;
mod values;
mod warm;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use linked::Linked;
use runtime::Runtime;
use serde_json::{Map, Value};
use state::State;
use tokio::sync::Semaphore;
use wasmtime::component::Val;
use wasmtime::{Store, Trap, UpdateDeadline};

use crate::call::{Call, Stop, lock};
use crate::catalog::{Catalog, Plugin, Standing};
use crate::failure::Failure;
use crate::output::Reply;

/// A compilation that outlives the call that started it, so that a cancelled call wastes nothing.
type Loading = Shared<BoxFuture<'static, Result<Arc<Linked>, Failure>>>;

pub struct Sandbox {
    cache: Option<PathBuf>,
    /// Started on first use: listing tools needs no engine.
    built_in: OnceLock<Result<Arc<Runtime>, Failure>>,
    third_party: OnceLock<Result<Arc<Runtime>, Failure>>,
    /// By digest.
    plugins: Mutex<HashMap<String, Loading>>,
    instances: Semaphore,
}

impl Sandbox {
    pub fn new(cache: Option<&Path>) -> Self {
        Self {
            cache: cache.map(|cache| cache.join("compiled")),
            built_in: OnceLock::new(),
            third_party: OnceLock::new(),
            plugins: Mutex::default(),
            instances: Semaphore::new(limits::MAX_INSTANCES),
        }
    }

    pub async fn run(
        &self,
        plugin: &Arc<Plugin>,
        call: &Arc<Call>,
        arguments: &Map<String, Value>,
    ) -> Result<Reply, Stop> {
        let runtime = match plugin.standing {
            Standing::BuiltIn => {
                self.built_in.get_or_init(|| Runtime::start(runtime::pooled_engine)).clone()?
            }
            _ => self.third_party.get_or_init(|| Runtime::start(runtime::engine)).clone()?,
        };
        let linked = self.load(&runtime, plugin, call).await?;
        let _place = self.instances.acquire().await.expect("the semaphore is never closed");
        let _ticking = runtime.keep_ticking();

        let mut store = Store::new(&runtime.engine, State::new(call.clone()));
        store.limiter(|state| &mut state.limiter);
        // Yielding lets other calls run, and lets this one be dropped at its deadline.
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|_| {
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });

        store.data_mut().prepare_saving(arguments)?;
        let args =
            call.tool.spec.args.as_ref().map(|record| values::of_record(&mut store, record, arguments));
        match invoke(&mut store, &linked, args.transpose()?).await {
            Ok(Ok(reply)) => store.data_mut().deliver(reply).await,
            Ok(Err(failure)) => Err(failure.into()),
            Err(error) => Err(match stopped(&error, store.data_mut()) {
                Stop::Failed(failure) => call.interrupted(failure).into(),
                dry_run => dry_run,
            }),
        }
    }

    /// Compiles and links a plugin once. The time this takes is not the call's.
    async fn load(
        &self,
        runtime: &Arc<Runtime>,
        plugin: &Arc<Plugin>,
        call: &Call,
    ) -> Result<Arc<Linked>, Failure> {
        let start = || {
            let tools = call.gateway.catalog.tools_of(plugin);
            let (runtime, plugin, cache) = (runtime.clone(), plugin.clone(), self.cache.clone());
            let task =
                tokio::task::spawn_blocking(move || Linked::new(&runtime, &plugin, &tools, cache.as_deref()));
            let crashed = |_| Err(Failure::internal("the compiler crashed on this plugin"));
            task.map(move |outcome| outcome.unwrap_or_else(crashed).map(Arc::new)).boxed().shared()
        };
        let loading = lock(&self.plugins).entry(plugin.digest.clone()).or_insert_with(start).clone();
        if let Some(loaded) = loading.peek() {
            return loaded.clone();
        }
        let _paused = call.deadline.pause();
        loading.await
    }
}

/// Whether a plugin in `catalog` compiles, links and matches its manifest.
pub fn check(plugin: &Arc<Plugin>, catalog: &Catalog) -> Result<(), Failure> {
    Linked::new(&*Runtime::start(runtime::engine)?, plugin, &catalog.tools_of(plugin), None).map(drop)
}

async fn invoke(
    store: &mut Store<State>,
    linked: &Linked,
    args: Option<Val>,
) -> wasmtime::Result<Result<imports::Draft, Failure>> {
    let function = linked.instantiate(store).await?;
    let mut results = [Val::Bool(false)];
    function.call_async(&mut *store, args.as_slice(), &mut results).await?;
    let [Val::Result(outcome)] = results else { wasmtime::bail!("the tool returned no result") };
    let succeeded = outcome.is_ok();
    let (Ok(value) | Err(value)) = outcome;
    let Some(Val::Resource(handle)) = value.map(|value| *value) else {
        wasmtime::bail!("the tool returned no handle")
    };
    Ok(if succeeded {
        let reply = handle.try_into_resource(&mut *store)?;
        Ok(store.data_mut().table.delete(reply)?)
    } else {
        let failure = handle.try_into_resource(&mut *store)?;
        Err(store.data_mut().table.delete(failure)?)
    })
}

/// Why an instance stopped without returning.
fn stopped(error: &wasmtime::Error, state: &mut State) -> Stop {
    if let Some(stop) = state.stop.take() {
        return stop;
    }
    let tool = &state.call.tool;
    let (cause, hint) = match (error.downcast_ref::<limits::Exceeded>(), error.downcast_ref::<Trap>()) {
        (Some(limit), _) => {
            (limit.to_string(), "Ask for less at once. If the request was small, the plugin is faulty.")
        }
        (_, Some(Trap::StackOverflow)) => {
            ("overflowed its stack".into(), "The input may be nested too deeply.")
        }
        (_, Some(Trap::UnreachableCodeReached)) => {
            ("panicked".into(), "This is a fault in the plugin; tell its author.")
        }
        _ => ("crashed".into(), "This is a fault in the plugin; tell its author."),
    };
    let mut failure =
        Failure::internal(format!("{} {cause} and was stopped", tool.spec.name)).with_hint(hint);
    failure.quoted =
        if cause == "crashed" { Some(error.root_cause().to_string()) } else { state.last_words() };
    failure.into()
}
