//! The Drive tools, through the real binary.

mod auditing;
mod discussion;
mod downloading;
mod finding;
mod folders;
mod keys;
mod markdown;
mod moves;
mod organizing;
mod races;
mod record;
mod resuming;
mod round_trips;
mod sharing;
mod support;
mod survival;
mod sync;
mod uploading;
mod viewing;
