//! A thread for disk work that no call should wait for.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::oneshot;

/// [`Worker::try_run`] refuses a task while this many wait.
const MAX_WAITING: usize = 4096;

/// How long a finished call waits for the tasks, and an ending process for each one.
const PATIENCE: Duration = Duration::from_secs(2);

type Task = Box<dyn FnOnce() + Send>;

/// Runs tasks in order. Its thread starts with the first one.
#[derive(Default)]
pub struct Worker(OnceLock<(Sender<Task>, Arc<AtomicUsize>)>);

impl Worker {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// For a task that must not be dropped. The caller limits how many there can be.
    pub fn run(&self, task: impl FnOnce() + Send + 'static) {
        let (queue, waiting) = self.0.get_or_init(start);
        waiting.fetch_add(1, SeqCst);
        _ = queue.send(Box::new(task));
    }

    /// Says whether there was room for `task`.
    pub fn try_run(&self, task: impl FnOnce() + Send + 'static) -> bool {
        let has_room = self.waiting() < MAX_WAITING;
        if has_room {
            self.run(task);
        }
        has_room
    }

    /// Waits a short while for the tasks so far.
    pub async fn flush(&self) {
        if (1..=MAX_WAITING).contains(&self.waiting()) {
            let (done, reached) = oneshot::channel();
            self.run(move || _ = done.send(()));
            _ = tokio::time::timeout(PATIENCE, reached).await;
        }
    }

    /// Blocks until the tasks so far are done, or one of them is stuck. It is for a process that is ending.
    pub fn finish(&self) {
        if self.waiting() == 0 {
            return;
        }
        let (done, reached) = mpsc::channel();
        self.run(move || _ = done.send(()));
        loop {
            let before = self.waiting();
            if reached.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Timeout) || self.waiting() >= before {
                return;
            }
        }
    }

    fn waiting(&self) -> usize {
        self.0.get().map_or(0, |(_, waiting)| waiting.load(SeqCst))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.finish();
    }
}

fn start() -> (Sender<Task>, Arc<AtomicUsize>) {
    let (queue, tasks) = mpsc::channel::<Task>();
    let waiting = Arc::new(AtomicUsize::new(0));
    let counted = waiting.clone();
    std::thread::spawn(move || {
        for task in tasks {
            task();
            counted.fetch_sub(1, SeqCst);
        }
    });
    (queue, waiting)
}
