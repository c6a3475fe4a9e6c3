use gatehouse_packer::PathKind;
use wasmtime::component::{Resource, Val};
use wasmtime::{Result, Store};

use super::Fallible;
use super::gatehouse::plugin::types::{HostDestination, HostEntry, HostFolder, HostSink, HostSource};
use crate::failure::Failure;
use crate::files::{Destination, Entry, Folder, Sink, Source};
use crate::sandbox::State;

/// The handle for a path argument.
pub fn open(_store: &mut Store<State>, _kind: PathKind, _path: &str) -> Result<Val, Failure> {
    Err(Failure::refused("local file access is off"))
}

impl HostSource for State {
    fn name(&mut self, handle: Resource<Source>) -> Result<String> {
        match *self.table.get(&handle)? {}
    }

    fn size(&mut self, handle: Resource<Source>) -> Result<u64> {
        match *self.table.get(&handle)? {}
    }

    fn modified(&mut self, handle: Resource<Source>) -> Result<i64> {
        match *self.table.get(&handle)? {}
    }

    fn read(&mut self, handle: Resource<Source>, _: u64, _: u32) -> Fallible<Vec<u8>> {
        match *self.table.get(&handle)? {}
    }

    fn md5(&mut self, handle: Resource<Source>) -> Fallible<String> {
        match *self.table.get(&handle)? {}
    }

    fn drop(&mut self, handle: Resource<Source>) -> Result<()> {
        match *self.table.get(&handle)? {}
    }
}

impl HostDestination for State {
    fn create(&mut self, handle: Resource<Destination>, _: String) -> Fallible<Resource<Sink>> {
        match *self.table.get(&handle)? {}
    }

    fn drop(&mut self, handle: Resource<Destination>) -> Result<()> {
        match *self.table.get(&handle)? {}
    }
}

impl HostFolder for State {
    fn name(&mut self, handle: Resource<Folder>) -> Result<String> {
        match *self.table.get(&handle)? {}
    }

    fn entries(&mut self, handle: Resource<Folder>) -> Fallible<Vec<Resource<Entry>>> {
        match *self.table.get(&handle)? {}
    }

    fn open_file(&mut self, handle: Resource<Folder>, _: String) -> Fallible<Resource<Source>> {
        match *self.table.get(&handle)? {}
    }

    fn open_folder(&mut self, handle: Resource<Folder>, _: String, _: bool) -> Fallible<Resource<Folder>> {
        match *self.table.get(&handle)? {}
    }

    fn create_file(&mut self, handle: Resource<Folder>, _: String, _: bool) -> Fallible<Resource<Sink>> {
        match *self.table.get(&handle)? {}
    }

    fn drop(&mut self, handle: Resource<Folder>) -> Result<()> {
        match *self.table.get(&handle)? {}
    }
}

impl HostEntry for State {
    fn name(&mut self, handle: Resource<Entry>) -> Result<String> {
        match *self.table.get(&handle)? {}
    }

    fn is_folder(&mut self, handle: Resource<Entry>) -> Result<bool> {
        match *self.table.get(&handle)? {}
    }

    fn size(&mut self, handle: Resource<Entry>) -> Result<u64> {
        match *self.table.get(&handle)? {}
    }

    fn modified(&mut self, handle: Resource<Entry>) -> Result<i64> {
        match *self.table.get(&handle)? {}
    }

    fn refusal(&mut self, handle: Resource<Entry>) -> Result<Option<String>> {
        match *self.table.get(&handle)? {}
    }

    fn drop(&mut self, handle: Resource<Entry>) -> Result<()> {
        match *self.table.get(&handle)? {}
    }
}

impl HostSink for State {
    fn write(&mut self, handle: Resource<Sink>, _: Vec<u8>) -> Fallible<()> {
        match *self.table.get(&handle)? {}
    }

    fn size(&mut self, handle: Resource<Sink>) -> Result<u64> {
        match *self.table.get(&handle)? {}
    }

    fn set_modified(&mut self, handle: Resource<Sink>, _: i64) -> Result<()> {
        match *self.table.get(&handle)? {}
    }

    fn commit(&mut self, handle: Resource<Sink>) -> Fallible<String> {
        match *self.table.get(&handle)? {}
    }

    fn drop(&mut self, handle: Resource<Sink>) -> Result<()> {
        match *self.table.get(&handle)? {}
    }
}
