//! The journal, `gatehouse changes` and `gatehouse undo`.

mod calendar;
mod checks;
mod commands;
mod docs;
mod drive;
mod further;
mod gmail;
mod hostile;
mod jobs;
mod properties;
mod round_trips;
mod sheets;
mod storage;
mod support;
mod workspace;
mod writes;
