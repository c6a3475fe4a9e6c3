//! Drives the real host binary against the emulator.
