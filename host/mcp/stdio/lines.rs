//! Lines of bounded length.

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

pub const MAX_LINE_BYTES: usize = 64 << 20;

/// How much of an overlong line is kept, to find its id.
const KEPT_BYTES: usize = 4096;

#[derive(Default)]
pub struct Line {
    pub bytes: Vec<u8>,
    /// The line was longer than the limit, and `bytes` is only its beginning.
    pub too_long: bool,
}

pub struct Lines<R> {
    reader: BufReader<R>,
    line: Line,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(64 << 10, reader), line: Line::default() }
    }

    /// The next line, or `None` once the input has ended. Cancel-safe.
    pub async fn next(&mut self) -> Option<Line> {
        loop {
            let available = self.reader.fill_buf().await.unwrap_or_default();
            if available.is_empty() {
                return Some(std::mem::take(&mut self.line)).filter(|line| !line.bytes.is_empty());
            }
            let end = memchr::memchr(b'\n', available);
            let piece = &available[..end.unwrap_or(available.len())];
            self.line.push(piece);
            let used = piece.len() + usize::from(end.is_some());
            self.reader.consume(used);
            if end.is_some() {
                return Some(std::mem::take(&mut self.line));
            }
        }
    }
}

impl Line {
    fn push(&mut self, piece: &[u8]) {
        if self.too_long {
            return;
        }
        self.too_long = self.bytes.len() + piece.len() > MAX_LINE_BYTES;
        if self.too_long {
            self.bytes = self.bytes[..KEPT_BYTES].to_vec()
        } else {
            self.bytes.extend_from_slice(piece)
        }
    }
}
