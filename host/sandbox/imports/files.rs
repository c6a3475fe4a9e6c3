use std::sync::Arc;

use gatehouse_packer::PathKind;
use jiff::Timestamp;
use wasmtime::component::{Resource, Val};
use wasmtime::{Result, Store};

use super::Fallible;
use super::gatehouse::plugin::types::{HostDestination, HostEntry, HostFolder, HostSink, HostSource};
use crate::call::Stop;
use crate::failure::Failure;
use crate::files::{Destination, Entry, Folder, Scope, Sink, Source};
use crate::sandbox::State;

/// What a new file or folder counts against the bytes that a plugin may hand over: a block of the disk.
const COST_OF_A_NAME: usize = 4096;

/// The most that one `read` returns. A larger file is read in pieces or streamed.
const MAX_READ: u64 = 256 << 20;

/// The handle for a path argument.
pub fn open(store: &mut Store<State>, kind: PathKind, path: &str) -> Result<Val, Failure> {
    fn handle<T: Send + 'static>(store: &mut Store<State>, opened: T) -> Result<Val> {
        let resource = store.data_mut().table.push(opened)?;
        Ok(Val::Resource(resource.try_into_resource_any(store)?))
    }
    let files = store.data_mut().files();
    let handle = match kind {
        PathKind::Source => handle(store, files.source(path)?),
        PathKind::Destination => handle(store, files.destination(path)?),
        PathKind::Folder(access) => handle(store, files.folder(path, access)?),
    };
    handle.map_err(|error| Failure::internal(format!("cannot hand over a file ({error})")))
}

impl State {
    pub(super) fn files(&mut self) -> Arc<Scope> {
        self.files.get_or_insert_with(|| Scope::of(&self.call)).clone()
    }

    /// A dry run ends at its first local write, as it does at its first write to Google.
    pub(super) fn check_dry_run(&self) -> Result<(), Stop> {
        if !self.call.settings().dry_run {
            return Ok(());
        }
        self.call.note("Dry run: stopped before writing a local file");
        Err(Stop::DryRun { would_send: None })
    }

    fn before_creating(&mut self) -> Result<()> {
        self.check_dry_run().map_err(|stop| self.halt(stop))?;
        self.limiter.hand_over(COST_OF_A_NAME)
    }

    /// Gives the plugin a value, or a handle to the failure to get it.
    fn pass<T>(&mut self, outcome: Result<T, Failure>) -> Fallible<T> {
        Ok(match outcome {
            Ok(value) => Ok(value),
            Err(failure) => Err(self.table.push(failure)?),
        })
    }
}

impl HostSource for State {
    fn name(&mut self, source: Resource<Source>) -> Result<String> {
        Ok(self.table.get(&source)?.name().to_owned())
    }

    fn size(&mut self, source: Resource<Source>) -> Result<u64> {
        Ok(self.table.get(&source)?.size())
    }

    fn modified(&mut self, source: Resource<Source>) -> Result<i64> {
        Ok(self.table.get(&source)?.modified().as_millisecond())
    }

    fn read(&mut self, source: Resource<Source>, offset: u64, length: u32) -> Fallible<Vec<u8>> {
        let source = self.table.get(&source)?;
        let read = match source.size().saturating_sub(offset).min(length.into()) {
            length @ ..=MAX_READ => source.read(offset, length),
            _ => Err(Failure::usage(format!("one read takes at most {} MiB of a file", MAX_READ >> 20))),
        };
        self.copy(read.as_ref().map_or(0, Vec::len))?;
        self.pass(read)
    }

    async fn md5(&mut self, source: Resource<Source>) -> Fallible<String> {
        let (call, source) = (self.call.clone(), self.table.get(&source)?.clone());
        // A third party could stop the clock for good by asking again and again.
        let _paused = (!call.tool.is_third_party()).then(|| call.deadline.pause());
        let digest = source.md5().await;
        self.pass(digest)
    }

    fn drop(&mut self, source: Resource<Source>) -> Result<()> {
        self.release(source)
    }
}

impl HostDestination for State {
    fn create(&mut self, destination: Resource<Destination>, name: String) -> Fallible<Resource<Sink>> {
        let name = self.keep(name)?;
        self.before_creating()?;
        let sink = self.table.get_mut(&destination)?.create(&name);
        self.offer(sink)
    }

    fn drop(&mut self, destination: Resource<Destination>) -> Result<()> {
        self.release(destination)
    }
}

impl HostFolder for State {
    fn name(&mut self, folder: Resource<Folder>) -> Result<String> {
        Ok(self.table.get(&folder)?.name())
    }

    fn entries(&mut self, folder: Resource<Folder>) -> Fallible<Vec<Resource<Entry>>> {
        match self.table.get(&folder)?.entries() {
            Ok(entries) => {
                self.copy((entries.len() + 1) * COST_OF_A_NAME)?;
                Ok(Ok(entries.into_iter().map(|entry| self.table.push(entry)).collect::<Result<_, _>>()?))
            }
            Err(failure) => self.pass(Err(failure)),
        }
    }

    fn open_file(&mut self, folder: Resource<Folder>, name: String) -> Fallible<Resource<Source>> {
        let name = self.keep(name)?;
        let source = self.table.get(&folder)?.open_file(&name);
        self.offer(source)
    }

    fn open_folder(
        &mut self,
        folder: Resource<Folder>,
        name: String,
        create: bool,
    ) -> Fallible<Resource<Folder>> {
        self.limiter.hand_over(name.len() + if create { COST_OF_A_NAME } else { 0 })?;
        let inner = self.table.get_mut(&folder)?.open_folder(&name, create);
        self.offer(inner)
    }

    fn create_file(
        &mut self,
        folder: Resource<Folder>,
        name: String,
        replace: bool,
    ) -> Fallible<Resource<Sink>> {
        let name = self.keep(name)?;
        self.before_creating()?;
        let sink = self.table.get_mut(&folder)?.create_file(&name, replace);
        self.offer(sink)
    }

    fn drop(&mut self, folder: Resource<Folder>) -> Result<()> {
        self.release(folder)
    }
}

impl HostEntry for State {
    fn name(&mut self, entry: Resource<Entry>) -> Result<String> {
        Ok(self.table.get(&entry)?.name.clone())
    }

    fn is_folder(&mut self, entry: Resource<Entry>) -> Result<bool> {
        Ok(self.table.get(&entry)?.is_folder)
    }

    fn size(&mut self, entry: Resource<Entry>) -> Result<u64> {
        Ok(self.table.get(&entry)?.size)
    }

    fn modified(&mut self, entry: Resource<Entry>) -> Result<i64> {
        Ok(self.table.get(&entry)?.modified.as_millisecond())
    }

    fn refusal(&mut self, entry: Resource<Entry>) -> Result<Option<String>> {
        Ok(self.table.get(&entry)?.refusal.clone())
    }

    fn drop(&mut self, entry: Resource<Entry>) -> Result<()> {
        self.release(entry)
    }
}

impl HostSink for State {
    fn write(&mut self, sink: Resource<Sink>, bytes: Vec<u8>) -> Fallible<()> {
        self.limiter.hand_over(bytes.len())?;
        let written = self.table.get(&sink)?.write(&bytes);
        self.pass(written)
    }

    fn size(&mut self, sink: Resource<Sink>) -> Result<u64> {
        Ok(self.table.get(&sink)?.size())
    }

    fn set_modified(&mut self, sink: Resource<Sink>, time: i64) -> Result<()> {
        self.table.get(&sink)?.set_modified(Timestamp::from_millisecond(time).ok());
        Ok(())
    }

    async fn commit(&mut self, sink: Resource<Sink>) -> Fallible<String> {
        // The wait for the disk is not the call's time, so the number of waits is limited.
        self.limiter.hand_over(COST_OF_A_NAME)?;
        let (call, sink) = (self.call.clone(), self.table.get(&sink)?.clone());
        let _paused = call.deadline.pause();
        let name = sink.commit().await;
        self.pass(name)
    }

    fn drop(&mut self, sink: Resource<Sink>) -> Result<()> {
        self.release(sink)
    }
}
