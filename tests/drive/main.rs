//! The Drive tools, through the real binary.

mod discussion;
mod downloading;
mod finding;
mod folders;
mod markdown;
mod organizing;
mod round_trips;
mod sharing;
mod support;
mod sync;
mod uploading;
