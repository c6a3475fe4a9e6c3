//! A log, on stderr or in a file, that never makes its writer wait.

use std::io::{self, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use crate::mutex::lock;
use crate::worker::Worker;

/// Each `write` takes one whole line. One that finds no room is dropped, and the file then says how many were.
pub struct LogFile {
    file: Arc<Mutex<dyn Write + Send>>,
    worker: Worker,
    dropped: Arc<AtomicUsize>,
}

impl LogFile {
    pub fn new(file: impl Write + Send + 'static) -> Self {
        Self { file: Arc::new(Mutex::new(file)), worker: Worker::new(), dropped: Arc::default() }
    }

    /// Blocks while the file takes the lines that still wait.
    pub fn finish(&self) {
        self.worker.finish();
    }
}

impl Write for &LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let (file, dropped, copy) = (self.file.clone(), self.dropped.clone(), line.to_vec());
        let write = move || {
            let mut file = lock(&file);
            // A log that cannot be written has nowhere to say so.
            _ = file.write_all(&copy);
            let count = dropped.swap(0, Relaxed);
            if count > 0 {
                _ = file.write_all(
                    format!("{count} lines were dropped, since this log was too slow\n").as_bytes(),
                );
            }
        };
        if !self.worker.try_run(write) {
            self.dropped.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
