//! The emulator's core, as a client meets it on the wire.

mod batches;
mod checks;
mod faults;
mod sign_in;
mod uploads;
mod wire;
